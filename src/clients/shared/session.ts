/** A real client against the scripted model, on loopback. It serves `probe` and the end-to-end tests alike. */
import { type Answer, type ModelRequest, notFound, type OfflineDriver, type ScriptedUsage } from "../../core/driver.ts";
import { cleanEnv, type Finished, run, type Scratch } from "../../lib/scratch.ts";
import { asFields, asText, type Env } from "../../lib/values.ts";
import { hideKeychain } from "./keychain.ts";

export interface OfflineSession {
  driver: OfflineDriver;
  executable: string;
  scratch: Scratch;
  /** A prompt for a run in which nothing needs approval, or all of the arguments. */
  prompt: string | string[];
  script: Script;
  /** Variables to add to the clean environment. They must include a PATH. */
  env: Env;
}

const TIMEOUT_SECONDS = 90;

/** Runs a real client for one prompt against the scripted model, with a scratch home and no credentials. */
export async function playSession(session: OfflineSession): Promise<Finished & { turns: RequestedTurn[] }> {
  const { driver, executable, scratch, prompt, script, env } = session;
  const model = startModel(driver, script);
  try {
    const offline = pointAtModel(driver, scratch, model, env);
    const args = Array.isArray(prompt) ? prompt : [...driver.promptArgs(prompt), ...offline.args];
    const finished = await run([executable, ...args], {
      cwd: scratch.repo,
      env: offline.env,
      timeoutSeconds: TIMEOUT_SECONDS,
    });
    return { ...finished, turns: model.turns };
  } finally {
    model.stop();
  }
}

/** The arguments and the whole environment with which a client talks to the scripted model and to nothing else. */
export function pointAtModel(
  driver: OfflineDriver,
  scratch: Scratch,
  { url }: ScriptedModel,
  env: Env,
): { args: string[]; env: Env } {
  const offline = driver.offline(scratch, url);
  // Whatever else the client tries to reach goes to the scripted model as its proxy, and gets nowhere.
  const proxy = { HTTPS_PROXY: url, HTTP_PROXY: url, NO_PROXY: "127.0.0.1" };
  const whole = { ...cleanEnv(scratch, env), ...env, ...proxy, ...offline.env };
  return { args: offline.args, env: hideKeychain(scratch.folder, whole) };
}

export interface Script {
  main: Answer[];
  worker: Answer[];
  /** Reports each turn's usage, as a provider with a real cache would. */
  meter?(request: ModelRequest): ScriptedUsage;
}

/** A turn that the client asked for. */
export interface RequestedTurn {
  thread: "main" | "worker";
  model: string | undefined;
  /** The request's body as it was sent: everything that the model would have seen. */
  text: string;
  usage: ScriptedUsage;
}

export interface ScriptedModel {
  url: string;
  turns: RequestedTurn[];
  stop(): void;
}

const OUTPUT_TOKENS = 40;

export function startModel(driver: OfflineDriver, script: Script): ScriptedModel {
  const turns: RequestedTurn[] = [];
  let opening: ModelRequest | undefined;

  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(incoming) {
      if (incoming.method !== "POST") return notFound();
      const text = await incoming.text();
      const request = {
        path: new URL(incoming.url).pathname,
        headers: incoming.headers,
        body: asFields(JSON.parse(text)),
        usage: { input: Math.ceil(text.length / 4), cached: 0, output: OUTPUT_TOKENS },
      };
      const id = crypto.randomUUID().replaceAll("-", "").slice(0, 20);
      const thread = driver.threadOf(request, opening);
      if (!thread) return driver.respond(request, undefined, id);
      opening ??= request;
      const earlier = turns.filter((turn) => turn.thread === thread);
      const cached = Math.min(request.usage.input, earlier.at(-1)?.usage.input ?? 0);
      const usage = script.meter?.(request) ?? { ...request.usage, cached };
      turns.push({ thread, model: asText(request.body.model), text, usage });
      return driver.respond({ ...request, usage }, script[thread][earlier.length] ?? "Done.", id);
    },
    error: () => Response.json({}, { status: 400 }),
  });
  return { url: `http://127.0.0.1:${server.port}`, turns, stop: () => void server.stop(true) };
}

export function exitProblem({ exitCode, stderr, stdout }: Finished): string | undefined {
  if (exitCode === 0) return undefined;
  if (exitCode === null) return "the client did not finish in time";
  const said = (stderr.trim() || stdout.trim()).split("\n").at(-1)?.slice(0, 200);
  return `the client exited with ${exitCode}${said ? `: ${said}` : ""}`;
}
