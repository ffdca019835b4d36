import { type Client, type Configurable, type HookClient, hasHooks } from "../core/client.ts";
import type { Fields } from "../lib/values.ts";
import { claude } from "./claude/client.ts";
import { codex } from "./codex/client.ts";
import { copilot } from "./copilot/client.ts";
import { opencode } from "./opencode/client.ts";
import { pi } from "./pi/client.ts";
import { uncapped } from "./shared/conventions.ts";
import { vscode } from "./vscode/client.ts";

export const CLIENTS: Client[] = [claude, copilot, vscode, codex, opencode, pi];

export const HOOK_CLIENTS: HookClient[] = CLIENTS.filter(hasHooks);

export const CONFIGURABLE_CLIENTS = CLIENTS.filter((client): client is Configurable => client.home !== undefined);

export const CLIENT_IDS = HOOK_CLIENTS.map(({ id }) => id);

/** The client that is assumed where none is named or set up. */
export const DEFAULT_CLIENT = claude;

/** `--platform=none`: the plain rules, with no client's caps. The hook keeps no log or state under it. */
export const NO_CLIENT: HookClient = {
  id: "none",
  name: "no client",
  platform: "none",
  cheapModel: claude.cheapModel,
  aliases: claude.aliases,
  home: claude.home,
  hooks: {
    ...claude.hooks,
    tools: HOOK_CLIENTS.flatMap(({ hooks }) => hooks.tools),
    projectVariable: undefined,
    runningVersion: undefined,
    outlineObstacle: undefined,
    findOtherHook: undefined,
    deliver: (_call, { size }) => uncapped(size),
  },
  load: {},
};

const UNKNOWN_CLIENT: HookClient = {
  ...NO_CLIENT,
  id: "unknown",
  hooks: { ...NO_CLIENT.hooks, redirectObstacle: () => "this client's replies and subagents are unknown" },
};

export function findHookClient(name: string): HookClient | undefined {
  const wanted = name.toLowerCase();
  return [NO_CLIENT, ...HOOK_CLIENTS].find(({ id, platform }) => id === wanted || platform === wanted);
}

/** Identifies the client by its payload, if possible, since Copilot CLI and VS Code also run other clients' entries. */
export function identifyClient(platform: string, payload: Fields): HookClient {
  const registered = findHookClient(platform) ?? UNKNOWN_CLIENT;
  if (registered === NO_CLIENT) return registered;
  // VS Code's payloads also pass Copilot CLI's test, so its own, narrower test is tried first.
  return HOOK_CLIENTS.findLast(({ hooks }) => hooks.recognises?.(payload)) ?? registered;
}
