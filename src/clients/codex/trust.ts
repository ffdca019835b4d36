/** How Codex records that a folder and a hook may run. */
import { resolve } from "node:path";
import type { HookEntry } from "../../core/client-setup.ts";
import { findMainCheckout } from "../../lib/git.ts";
import { sha256 } from "../../lib/text.ts";
import type { Env } from "../../lib/values.ts";
import { asFields, dig } from "../../lib/values.ts";
import { isSameRepository, listOwnEntries } from "../shared/repository-hooks.ts";
import { isFolderTrusted, readCodexConfig } from "./config.ts";

export const HOOK_FILE = ".codex/hooks.json";

export function spellTrustSetting(repo: string): string {
  return `projects = { ${JSON.stringify(repo)} = { trust_level = "trusted" } }`;
}

/** The repository's entries for our hook that Codex runs. The hook runs in the session's folder. */
export function listTrustedEntries(root: string, env: Env): HookEntry[] {
  const config = readCodexConfig(env);
  const main = findMainCheckout(root);
  if (!isSameRepository(process.cwd(), root) || !isFolderTrusted(config, root)) return [];
  return listOwnEntries(main, [HOOK_FILE]).filter((entry) => {
    const state = asFields(dig(config, "hooks", "state", buildTrustKey(main, entry)));
    return state.trusted_hash === computeTrustHash(entry) && state.enabled !== false;
  });
}

export function buildTrustKey(root: string, { event, group, index }: HookEntry, file = HOOK_FILE): string {
  return [resolve(root, file), toSnakeCase(event), group, index].join(":");
}

/**
 * Computes the hash under which Codex stores its trust in a hook. An end-to-end test compares it with the client's own.
 */
export function computeTrustHash({ event, matcher, handler }: HookEntry): string {
  const { command, timeout = 600, statusMessage, async: background = false } = asFields(handler);
  const hooks = [{ async: background, command, statusMessage, timeout, type: "command" }];
  return `sha256:${sha256(JSON.stringify({ event_name: toSnakeCase(event), hooks, matcher }))}`;
}

function toSnakeCase(event: string): string {
  return event.replace(/\B[A-Z]/g, "_$&").toLowerCase();
}
