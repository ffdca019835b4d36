import type { HookEntry } from "../../core/client-setup.ts";
import { findCheckout } from "../../lib/git.ts";
import { homeOf } from "../../lib/home.ts";
import type { Env } from "../../lib/values.ts";
import { findHookFlag } from "../shared/other-hooks.ts";
import { isSameRepository, listOwnEntries } from "../shared/repository-hooks.ts";

/**
 * Claude Code runs no hook at all in a folder that the user has declined, so what counts is which files it loads: the
 * launch folder's settings and the root's local ones, unless it was told to load only some sources.
 */
export function listTrustedEntries(root: string, env: Env): HookEntry[] {
  const launched = env.CLAUDE_PROJECT_DIR ?? root;
  // In the home folder, these settings are the user's own.
  if (findCheckout(launched) === findCheckout(homeOf(env)) || !isSameRepository(launched, root)) return [];
  const entries = [
    ...listOwnEntries(launched, [".claude/settings.json", ".claude/settings.local.json"]),
    ...listOwnEntries(root, [".claude/settings.local.json"]),
  ];
  return entries.length > 0 && findHookFlag(/^--setting-sources(?==|$)/) ? [] : entries;
}
