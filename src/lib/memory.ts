/** The runtime lets garbage grow to several times what is in use. A command that makes much of it calls this as it goes. */

const USUAL_LIMIT_BYTES = 140e6;
const LEAST_GARBAGE_BYTES = 40e6;

let bytesAfterCollection = 0;

/** Collects garbage if the process is over `limitBytes`, and has grown enough since the last time to be worth it. */
export function collectIfLarge(limitBytes = USUAL_LIMIT_BYTES): void {
  if (process.memoryUsage.rss() < Math.max(limitBytes, bytesAfterCollection + LEAST_GARBAGE_BYTES)) return;
  Bun.gc(true);
  bytesAfterCollection = process.memoryUsage.rss();
}
