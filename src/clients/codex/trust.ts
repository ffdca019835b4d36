/** How Codex records that a folder and a hook may run. */
import { join } from "node:path";
import type { HookEntry } from "../../core/client-setup.ts";
import { sha256 } from "../../lib/text.ts";
import { asFields } from "../../lib/values.ts";

export const HOOK_FILE = ".codex/hooks.json";

export function trustSetting(repo: string): string {
  return `projects = { ${JSON.stringify(repo)} = { trust_level = "trusted" } }`;
}

export function trustKey(root: string, { event, group, index }: HookEntry): string {
  return [join(root, HOOK_FILE), snakeCase(event), group, index].join(":");
}

/** The hash under which Codex stores its trust in a hook. An end-to-end test holds it to the client's own. */
export function trustHash({ event, matcher, handler }: HookEntry): string {
  const { command, timeout = 600, statusMessage, async: background = false } = asFields(handler);
  const hooks = [{ async: background, command, statusMessage, timeout, type: "command" }];
  return `sha256:${sha256(JSON.stringify({ event_name: snakeCase(event), hooks, matcher }))}`;
}

function snakeCase(event: string): string {
  return event.replace(/\B[A-Z]/g, "_$&").toLowerCase();
}
