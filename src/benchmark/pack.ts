import { readFileSync } from "node:fs";
import { join, sep } from "node:path";

const SUITE = join(import.meta.dir, "..", "..", "assets", "benchmark");

/** Runs as a macro, at build time. The paths are sorted so that every build embeds the same thing. */
export function packSuite(): Record<string, string> {
  const paths = [...new Bun.Glob("**").scanSync({ cwd: SUITE, dot: true })].sort();
  return Object.fromEntries(paths.map((path) => [path.replaceAll(sep, "/"), readFileSync(join(SUITE, path), "utf8")]));
}
