/** A repository under stress, and the rule that every hook call in it must keep. */
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { MOD_PROTOCOL } from "../../src/core/event.ts";
import { makeRepository } from "../../src/install/trial.ts";
import { cleanEnv, type Finished, run } from "../../src/lib/scratch.ts";
import type { Env, Fields } from "../../src/lib/values.ts";
import { writeUserConfig } from "../sample-calls.ts";

export const LOG = ".token-optimizer/decisions.log";
export const STATE = ".token-optimizer/state";
export const USER_STATE = ".local/state/token-optimizer";
export const USER_LOG = `${USER_STATE}/decisions.log`;
export const BIG = `${"x".repeat(39)}\n`.repeat(600);
/** The clients give a hook five seconds. */
const HOOK_MILLISECONDS = 4000;

export function check(holds: unknown, what: string): asserts holds {
  if (!holds) throw new Error(what);
}

export class Site {
  /** The longest that a hook call has taken. */
  slowest = 0;
  readonly env: Env;
  private calls = 0;

  constructor(
    readonly binary: string,
    readonly root: string,
    readonly home: string,
  ) {
    this.env = cleanEnv({ home }, { PATH: "/usr/bin:/bin" });
  }

  path(name: string): string {
    return join(this.root, name);
  }

  write(name: string, content: string | Uint8Array): void {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), content);
  }

  create(config: string, files: Record<string, string> = {}): void {
    makeRepository(this.root, { ".token-optimizer.yaml": `${config}\n`, "big.txt": BIG, ...files });
    mkdirSync(this.path(".token-optimizer"));
  }

  /** Makes a repository that only the user's own config governs. */
  createUser(config = ""): void {
    writeUserConfig(
      this.home,
      `cost_gate: false\ncumulative_lines: 100000000\ncumulative_bytes: 1073741824\n${config}`,
    );
    makeRepository(this.root, { "big.txt": BIG });
  }

  command(args: string[], stdin?: string): Promise<Finished> {
    return run([this.binary, ...args], { cwd: this.root, env: this.env, stdin, timeoutSeconds: 300 });
  }

  payload(tool: string, input: Fields, extra: Fields = {}): string {
    const call = { session_id: "stress", tool_use_id: `${++this.calls}`, cwd: this.root };
    return JSON.stringify({ hook_event_name: "PreToolUse", ...call, tool_name: tool, tool_input: input, ...extra });
  }

  /** The reply's text, which is whole JSON or nothing. Only the brief for a compaction is plain text. */
  async hook(tool: string, input: Fields, extra?: Fields): Promise<string> {
    const { exitCode, stdout, stderr, milliseconds } = await this.command(
      ["hook", "--platform=claude"],
      this.payload(tool, input, extra),
    );
    this.slowest = Math.max(this.slowest, milliseconds);
    check(exitCode === 0 && !stderr, `the hook exited with ${exitCode}: ${stderr.slice(0, 200)}`);
    check(
      milliseconds < HOOK_MILLISECONDS,
      `the hook took ${milliseconds.toFixed(0)} ms on ${JSON.stringify(input).slice(0, 60)}`,
    );
    if (stdout && extra?.hook_event_name !== "PreCompact") JSON.parse(stdout);
    return stdout;
  }

  sendFromMod(facts: Fields, extra?: Fields): Promise<string> {
    return this.hook("", {}, { hook_event_name: "Mod", protocol: MOD_PROTOCOL, facts, ...extra });
  }

  /** Returns whether the command was still running. */
  async killAfter(milliseconds: number, args: string[], stdin = ""): Promise<boolean> {
    const streams = { stdin: Buffer.from(stdin), stdout: "ignore", stderr: "ignore" } as const;
    const child = Bun.spawn([this.binary, ...args], { cwd: this.root, env: this.env, ...streams });
    await Bun.sleep(milliseconds);
    child.kill("SIGKILL");
    await child.exited;
    return child.signalCode !== null;
  }

  /**
   * Kills the hook at every stage of a denial, and checks that the conversation can go on. Returns how many kills hit a
   * running hook.
   */
  async killHooks(rounds: number): Promise<number> {
    const hook = ["hook", "--platform=claude"];
    const { milliseconds } = await this.command(hook, this.payload("Read", { file_path: "big.txt" }));
    let killed = 0;
    for (let round = 0; round < rounds; round++) {
      const session = { session_id: `killed-${round}` };
      const payload = this.payload("Read", { file_path: "big.txt" }, session);
      killed += Number(await this.killAfter((milliseconds * round) / rounds, hook, payload));
      await this.denies("big.txt", session);
      check(!(await this.denies("big.txt", session)), "a file was denied twice after a kill");
    }
    return killed;
  }

  /** The hook's peak resident memory on a payload, by GNU time. */
  async peakMegabytes(payload: string): Promise<number> {
    const hook = ["/usr/bin/time", "-f", "%M", this.binary, "hook", "--platform=claude"];
    const { exitCode, stderr, milliseconds } = await run(hook, {
      cwd: this.root,
      env: this.env,
      stdin: payload,
      timeoutSeconds: 60,
    });
    this.slowest = Math.max(this.slowest, milliseconds);
    check(exitCode === 0 && Number(stderr) > 0, `the hook exited with ${exitCode}: ${stderr.slice(0, 200)}`);
    return (Number(stderr) * 1024) / 1e6;
  }

  async denies(name: string, extra?: Fields): Promise<boolean> {
    return (await this.hook("Read", { file_path: this.path(name) }, extra)).includes('"deny"');
  }

  /** Reads each log line's fields, after checking that every line is whole. */
  log(path = this.path(LOG)): string[][] {
    const texts = [`${path}.1`, path].map((file) => (Bun.file(file).size ? readFileSync(file, "utf8") : ""));
    const lines = texts
      .join("")
      .split("\n")
      .filter(Boolean)
      .map((line) => line.split("\t"));
    check(
      lines.every((fields) => fields.length === 5 && Date.parse(`${fields[0]}`) > 0),
      "a log line is torn",
    );
    return lines;
  }

  /** The user's files, to compare before and after. */
  userFiles(): string {
    const names = readdirSync(this.root, { recursive: true, encoding: "utf8" }).sort();
    const files = names.filter((name) => !name.startsWith(".token-optimizer/") && statSync(this.path(name)).isFile());
    return files.map((name) => `${name} ${Bun.hash(readFileSync(this.path(name)))}`).join("\n");
  }
}

/** Runs `job` for each index, `width` at a time. */
export async function inParallel(
  count: number,
  width: number,
  job: (index: number) => Promise<unknown>,
): Promise<void> {
  let next = 0;
  const worker = async (): Promise<void> => {
    while (next < count) await job(next++);
  };
  await Promise.all(Array.from({ length: width }, worker));
}
