import { lstatSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../lib/errors.ts";
import { run } from "../../lib/scratch.ts";
import { Budget } from "../../lib/stream/budget.ts";
import { measure, NO_LIMITS } from "../../lib/stream/measure.ts";
import { openStream } from "../../lib/stream/source.ts";
import type { Env } from "../../lib/values.ts";

export interface LargeFile {
  path: string;
  bytes: number;
  /** Null for a file too large to count quickly. */
  lines: number | null;
}

const COUNT = 10;

/** The largest tracked text files, by bytes; null where git cannot list them. */
export async function listLargestTrackedFiles(root: string, env: Env): Promise<LargeFile[] | null> {
  const git = Bun.which("git", { PATH: env.PATH ?? "" });
  if (!git) return null;
  // core.fsmonitor is switched off, since a repository's own config could use it to run a command.
  const listed = await run([git, "-c", "core.fsmonitor=false", "ls-files", "-z"], {
    cwd: root,
    env,
    timeoutSeconds: 60,
  });
  if (listed.exitCode !== 0) return null;

  const files = [...new Set(listed.stdout.split("\0"))].flatMap((path) => {
    const stats = attempt(() => lstatSync(join(root, path)));
    return stats?.isFile() ? [{ path, bytes: stats.size }] : [];
  });
  const largest: LargeFile[] = [];
  for (const { path, bytes } of files.sort((a, b) => b.bytes - a.bytes)) {
    const stream = openStream({ path, real: join(root, path), bytes }, new Budget());
    const isText = attempt(() => measure(stream, { max_lines: 0, max_bytes: 0 }));
    if (isText) largest.push({ path, bytes, lines: attempt(() => measure(stream, NO_LIMITS).lines) ?? null });
    if (largest.length === COUNT) break;
  }
  return largest;
}
