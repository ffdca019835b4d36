import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { USUAL_FOLDERS } from "../../src/lib/find-binary.ts";

export const SCRATCH = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "token-optimizer-test-")));
/** The variable puts a release binary under test. */
export const BINARY = process.env.TOKEN_OPTIMIZER_BINARY ?? join(import.meta.dir, "../../dist/token-optimizer");
export const CONFIG = ".token-optimizer.yaml";
export const LOG = ".token-optimizer/decisions.log";

/** The registered command would find this copy too, so it cannot be tested without a binary. */
export const INSTALLED_GLOBALLY = USUAL_FOLDERS.some((folder) => fs.existsSync(join(folder, "token-optimizer")));

/** `count` lines of `width` bytes each. */
export const lines = (count, width = 40) => `${"x".repeat(width - 1)}\n`.repeat(count);

/** Python, in which function N starts at line 20 N + 1 and has 18 lines. Only the file has "body of". */
export const program = (functions, name = "step") =>
  Array.from(
    { length: functions },
    (_, index) => `def ${name}_${index}(order):\n${`    order.note("body of ${index}, at length")\n`.repeat(17)}\n\n`,
  ).join("");

/** A repository and a home of its own, in which the binary is installed and no client is. */
export class Repo {
  folder = fs.mkdtempSync(join(SCRATCH, "case-"));
  home = join(this.folder, "home");
  bin = join(this.home, ".local/bin");
  root;
  env;
  calls = 0;

  constructor(files = {}, name = "repo") {
    this.root = join(this.folder, name);
    // On macOS the temporary folder is named through a link, and so it is here.
    const TMPDIR = join(tmpdir(), basename(SCRATCH), basename(this.folder));
    this.env = { HOME: this.home, PATH: this.bin, TMPDIR };
    this.write({ ".git/HEAD": "ref: refs/heads/main\n", ".git/objects/.keep": "", ".git/refs/.keep": "", ...files });
    fs.mkdirSync(this.bin, { recursive: true });
    fs.symlinkSync(BINARY, join(this.bin, "token-optimizer"));
  }

  path = (name) => join(this.root, name);
  read = (name) => fs.readFileSync(this.path(name), "utf8");
  json = (name) => JSON.parse(this.read(name));
  has = (name) => fs.existsSync(this.path(name));
  edit = (name, change) => this.write({ [name]: change(this.read(name)) });

  /** A name that ends in a slash is a folder; one that starts with `~/` is in the home. */
  write(files) {
    for (const [name, content] of Object.entries(files)) {
      const path = name.startsWith("~/") ? join(this.home, name.slice(2)) : this.path(name);
      fs.mkdirSync(name.endsWith("/") ? path : dirname(path), { recursive: true });
      if (!name.endsWith("/")) fs.writeFileSync(path, content);
    }
    return this;
  }

  link(name, target) {
    fs.mkdirSync(dirname(this.path(name)), { recursive: true });
    fs.rmSync(this.path(name), { force: true, recursive: true });
    fs.symlinkSync(target, this.path(name));
    return this;
  }

  /** A program on PATH that only prints a version. */
  fakeClient(name, version) {
    fs.writeFileSync(join(this.bin, name), `#!/bin/sh\necho '${version}'\n`, { mode: 0o755 });
    return this;
  }

  git(...args) {
    const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
    const env = { HOME: this.home, PATH: process.env.PATH };
    return Bun.spawnSync(["git", ...identity, ...args], { cwd: this.root, env }).stdout.toString();
  }

  run(args, { stdin = "", env = {}, cwd = this.root } = {}) {
    const argv = typeof args === "string" ? args.split(" ") : args;
    const done = Bun.spawnSync([BINARY, ...argv], { cwd, env: { ...this.env, ...env }, stdin: Buffer.from(stdin) });
    return { code: done.exitCode, out: done.stdout.toString(), err: done.stderr.toString() };
  }

  runJson = (args, options) => JSON.parse(this.run(`${args} --json`, options).out);

  payload(tool, input, extra = {}) {
    const call = { session_id: "session", tool_use_id: `call-${++this.calls}`, cwd: this.root };
    return { hook_event_name: "PreToolUse", ...call, tool_name: tool, tool_input: input, ...extra };
  }

  /** Runs the compiled hook, which must exit 0 and write no error. Returns its reply, if any. */
  reply(payload, { platform = "claude", ...options } = {}) {
    const { code, out, err } = this.run(["hook", `--platform=${platform}`], {
      stdin: JSON.stringify(payload),
      ...options,
    });
    if (code !== 0 || err) throw new Error(`the hook exited with ${code}: ${err}`);
    return out ? JSON.parse(out) : undefined;
  }

  /** The reason of the hook's denial, if it denies. */
  hook = (payload, options) => this.reply(payload, options)?.hookSpecificOutput.permissionDecisionReason;

  readFile = (name, input = {}, extra = {}) =>
    this.hook(this.payload("Read", { file_path: this.path(name), ...input }, extra));
  bash = (command, extra = {}) => this.hook(this.payload("Bash", { command }, extra));

  log = (name = LOG) => (this.has(name) ? this.read(name).trimEnd().split("\n") : []).map((line) => line.split("\t"));
  outcomes = () => this.log().map(([, outcome, rule]) => `${outcome} ${rule}`);

  /** Every file, folder and link of the repository and the home, with modes and bytes. */
  snapshot() {
    const entries = {};
    const visit = (path) => {
      const stats = fs.lstatSync(path);
      const content = stats.isFile()
        ? fs.readFileSync(path, "latin1")
        : stats.isSymbolicLink()
          ? fs.readlinkSync(path)
          : "";
      entries[path.slice(this.folder.length)] = `${stats.mode.toString(8)} ${content}`;
      if (stats.isDirectory()) for (const name of fs.readdirSync(path)) visit(join(path, name));
    };
    for (const top of [this.root, this.home]) visit(top);
    return entries;
  }
}

/** A repository with a config and the data folder, as a fresh clone has them. */
export function gated(config = "mode: redirect\n", files = {}) {
  const sizes = { "small.txt": lines(40), "big.txt": lines(600), "huge.txt": lines(10_000) };
  return new Repo({ [CONFIG]: config, ".token-optimizer/": "", ...sizes, ...files });
}
