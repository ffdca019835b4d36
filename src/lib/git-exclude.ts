import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { attempt } from "./errors.ts";
import { readText, realTarget } from "./files.ts";
import { findCheckout } from "./git.ts";
import { appendToFile } from "./write.ts";

const MAX_BYTES = 1024 * 1024;

/** Keeps files of this name out of git, by the clone's own `info/exclude`, so that no tracked file changes. */
export function excludeFromGit(path: string): void {
  const checkout = findCheckout(dirname(path));
  // In a linked worktree or a submodule, `.git` is a file that names the real folder.
  const named = attempt(() => readText(join(checkout, ".git"), MAX_BYTES));
  const own = resolve(checkout, named?.replace("gitdir:", "").trim() ?? ".git");
  const common = resolve(own, attempt(() => readText(join(own, "commondir"), MAX_BYTES))?.trim() ?? ".");
  if (!existsSync(join(common, "HEAD"))) return;
  const file = join(realTarget(common), "info", "exclude");
  const text = readText(file, MAX_BYTES) ?? "";
  if (text.split(/\r?\n/).includes(basename(path))) return;
  appendToFile(file, `${text === "" || text.endsWith("\n") ? "" : "\n"}${basename(path)}\n`);
}
