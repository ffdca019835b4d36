/** The outer fail-open boundary: whatever happens below, the process prints a whole reply or nothing, and exits 0. */
import { writeSync } from "node:fs";
import { attempt, UserError } from "../lib/errors.ts";
import { readStdin } from "../lib/stdin.ts";
import type { HookOptions } from "./dispatch.ts";
import { dispatch, logFault } from "./dispatch.ts";

/** A busy client can be slow to write. The shortest timeout of a hook entry is 3 seconds. */
const STDIN_MILLISECONDS = 2500;

export async function runHook(options: HookOptions): Promise<void> {
  try {
    const timer = setTimeout(() => giveUp(new UserError("stdin was not closed in time"), options), STDIN_MILLISECONDS);
    const payload = await readStdin();
    clearTimeout(timer);
    const reply = await dispatch(payload, options, Bun.env);
    if (reply) writeSync(1, `${typeof reply === "string" ? reply : JSON.stringify(reply)}\n`);
  } catch (error) {
    giveUp(error, options);
  }
}

/** Logs the fault and exits at once, because stdin may still be open. */
function giveUp(error: unknown, options: HookOptions): never {
  attempt(() => logFault(error, options, Bun.env));
  process.exit(0);
}
