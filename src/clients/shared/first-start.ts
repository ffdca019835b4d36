/** A run of a real client must not take our own slow start for a fault of the client's. */
import { MOD_WAIT_MILLISECONDS } from "../../core/mod.ts";
import { messageOf } from "../../lib/errors.ts";
import { cleanEnv, run, type Scratch } from "../../lib/scratch.ts";
import type { Env } from "../../lib/values.ts";

const TIMEOUT_SECONDS = 60;

/**
 * Starts the binary on `env`'s PATH, so that a virus scanner has seen it before the client needs it. Returns why no
 * client could use it: it does not start, or its second start is still slower than a client waits.
 */
export async function warmUpBinary(
  scratch: Scratch,
  env: Env,
  waitMilliseconds = MOD_WAIT_MILLISECONDS,
): Promise<string | undefined> {
  const options = { cwd: scratch.home, env: cleanEnv(scratch, env), timeoutSeconds: TIMEOUT_SECONDS };
  const start = () => run(["token-optimizer", "--version"], options);
  try {
    const first = await start();
    const { exitCode, milliseconds } = first.milliseconds > waitMilliseconds ? await start() : first;
    if (milliseconds > waitMilliseconds) {
      const seconds = Math.ceil(milliseconds / 1000);
      return `token-optimizer needed ${seconds} s to start, longer than a client waits. Is a virus scanner holding it up?`;
    }
    return exitCode === 0 ? undefined : `token-optimizer does not start from ${scratch.folder}`;
  } catch (error) {
    return `token-optimizer does not start from ${scratch.folder}: ${messageOf(error)}`;
  }
}
