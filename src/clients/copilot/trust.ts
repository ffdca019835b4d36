/** Copilot CLI runs a repository's hooks only in a trusted folder. */
import { join } from "node:path";
import type { HookEntry } from "../../core/client-setup.ts";
import { attempt } from "../../lib/errors.ts";
import { isAtOrUnder, realTarget } from "../../lib/files.ts";
import { findCheckout } from "../../lib/git.ts";
import { filesIn, readSettings } from "../../lib/settings-files.ts";
import { asList, type Env } from "../../lib/values.ts";
import { findHookFlag } from "../shared/other-hooks.ts";
import { isSameRepository, listOwnEntries } from "../shared/repository-hooks.ts";
import { copilotHome } from "./home.ts";

/**
 * Lists the entries that run. Trust that was given for one session at the prompt leaves no record, so it does not
 * count.
 */
export function listTrustedEntries(root: string, env: Env): HookEntry[] {
  const launched = findCheckout(env.COPILOT_PROJECT_DIR ?? root);
  const files = [...filesIn(launched, ".github/hooks", "**/*.json"), ".claude/settings.json"];
  const entries = isSameRepository(launched, root) ? listOwnEntries(launched, files) : [];
  if (entries.length === 0 || env.COPILOT_ALLOW_ALL === "true" || isRememberedAsTrusted(launched, env)) return entries;
  return findHookFlag(/^--trust-folder$/) ? entries : [];
}

export function isRememberedAsTrusted(root: string, env: Env): boolean {
  const { trustedFolders } = readSettings(root, join(copilotHome(env), "config.json"));
  const folders = asList(trustedFolders).map(String);
  const holdsRoot = (folder: string): boolean => attempt(() => isAtOrUnder(realTarget(folder), root)) === true;
  // Resolving each folder's links is slow, so the folders whose written paths contain the root are tried first.
  return folders.filter((folder) => root.startsWith(folder)).some(holdsRoot) || folders.some(holdsRoot);
}
