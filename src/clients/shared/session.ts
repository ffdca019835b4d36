import type { Driver } from "../../core/driver.ts";
import { cleanEnv, type Finished, run, type Scratch } from "../../lib/scratch.ts";
import type { Env } from "../../lib/values.ts";
import { type Script, startModel, type Turn } from "./scripted-model.ts";

export interface Session {
  driver: Driver;
  executable: string;
  scratch: Scratch;
  /** A prompt for a run in which nothing needs approval, or all of the arguments. */
  prompt: string | string[];
  script: Script;
  /** Added to the clean environment. It must at least give a PATH. */
  env: Env;
}

const TIMEOUT_SECONDS = 90;

/** Runs a real client for one prompt against the scripted model, with a scratch home and no credentials. */
export async function playSession(session: Session): Promise<Finished & { turns: Turn[] }> {
  const { driver, executable, scratch, prompt, script, env } = session;
  const model = startModel(driver, script);
  try {
    const offline = driver.offline(scratch, model.url);
    // Whatever else the client tries to reach goes to the scripted model as its proxy, and gets nowhere.
    const proxy = { HTTPS_PROXY: model.url, HTTP_PROXY: model.url, NO_PROXY: "127.0.0.1" };
    const args = Array.isArray(prompt) ? prompt : [...driver.promptArgs(prompt), ...offline.args];
    const finished = await run([executable, ...args], {
      cwd: scratch.repo,
      env: { ...cleanEnv(scratch, env), ...env, ...proxy, ...offline.env },
      timeoutSeconds: TIMEOUT_SECONDS,
    });
    return { ...finished, turns: model.turns };
  } finally {
    model.stop();
  }
}
