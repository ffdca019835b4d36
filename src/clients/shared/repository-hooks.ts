/** A repository's own entries for our hook. Its config is fully trusted only if the client runs one of them. */
import { listHookEntries } from "../../changes/hook-entries.ts";
import type { HookEntry } from "../../core/client-setup.ts";
import { findCheckout, findMainCheckout } from "../../lib/git.ts";
import { readSettings } from "../../lib/settings-files.ts";

export function listOwnEntries(folder: string, files: string[]): HookEntry[] {
  return files
    .flatMap((file) => listHookEntries(readSettings(folder, file)))
    .filter(({ kind }) => kind === "ours" || kind === "custom");
}

/** A session's trust covers the repository that it was started in and its worktrees, but no clone that it enters. */
export function isSameRepository(launched: string, root: string): boolean {
  return findMainCheckout(findCheckout(launched)) === findMainCheckout(findCheckout(root));
}
