import type { Adapter } from "../core/client.ts";
import type { Fields } from "../lib/values.ts";
import { claude } from "./claude/hooks.ts";
import { codex } from "./codex/hooks.ts";
import { uncapped } from "./conventions.ts";
import { copilot } from "./copilot/hooks.ts";
import { vscode } from "./vscode/hooks.ts";

const ADAPTERS = [claude, copilot, vscode, codex];

/** `--platform=none`: the plain rules, with no client's caps. The hook keeps no log or state under it. */
export const NO_CLIENT: Adapter = {
  ...claude,
  id: "none",
  name: "no client",
  platform: "none",
  modelKey: "worker_model",
  projectVariable: undefined,
  runningVersion: undefined,
  outlineObstacle: undefined,
  findOtherHook: undefined,
  deliver: (_call, { size }) => uncapped(size),
};

const UNKNOWN_CLIENT: Adapter = {
  ...NO_CLIENT,
  id: "unknown",
  redirectObstacle: () => "this client's replies and subagents are unknown",
};

export function adapterNamed(name: string): Adapter | undefined {
  const wanted = name.toLowerCase();
  if (wanted === NO_CLIENT.id) return NO_CLIENT;
  return ADAPTERS.find(({ id, platform }) => id === wanted || platform === wanted);
}

/** The id that a client makes of a model's name. */
export function modelId({ aliases = {} }: Adapter, name: string): string {
  return Object.hasOwn(aliases, name) ? (aliases[name] ?? name) : name;
}

/** Copilot CLI and VS Code also run entries that were written for other clients, so the payload has the last word. */
export function adapterFor(platform: string, payload: Fields): Adapter {
  const registered = adapterNamed(platform) ?? UNKNOWN_CLIENT;
  if (registered === NO_CLIENT) return registered;
  return ADAPTERS.find((adapter) => adapter.recognises?.(payload)) ?? registered;
}
