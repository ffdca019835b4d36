/** Matches files against `exempt_paths`. The hook loads this only for an oversized read. */
import { posix, relative, sep } from "node:path";
import picomatch from "picomatch";

const OPTIONS = { nocase: true, dot: true, posix: true, nonegate: true, strictSlashes: true, windows: false };
/** The compiled globs are cached, since a forecast uses the same ones for every conversation. */
const matchers = new Map<string, (path: string) => boolean>();

/** A glob with no slash matches a file's name at any depth, and a final slash means a whole folder. */
export function compileExemptPaths(globs: string[], root: string): (path: string) => boolean {
  const patterns = globs.map((glob) => {
    const anchored = glob.includes("/") ? posix.join("/", glob).slice(1) : `**/${glob}`;
    // picomatch gives these characters a meaning, but folders have names such as `(auth)`.
    const escaped = anchored.replace(/\\.|[()|"+]/g, (found) => (found.length > 1 ? found : `\\${found}`));
    // picomatch treats braces with one choice, as in `*.{md}`, as plain text, so they are removed.
    return escaped.replace(/(?<!\\)\{([^{},]*)\}/g, "$1") + (glob.endsWith("/") ? "**" : "");
  });
  const isMatch = matchers.getOrInsertComputed(patterns.join("\n"), () => picomatch(patterns.filter(Boolean), OPTIONS));
  return (path) => {
    // `**` never matches `..`, which would leave out the instruction files above the root.
    const names = relative(root, path)
      .split(sep)
      .map((name) => (name === ".." ? "..." : name));
    return isMatch(names.join("/"));
  };
}
