import type { Lifecycle } from "../core/lifecycle.ts";
import { usageError } from "../lib/errors.ts";
import { claudeLifecycle } from "./claude/lifecycle.ts";
import { codexLifecycle } from "./codex/lifecycle.ts";
import { copilotLifecycle } from "./copilot/lifecycle.ts";
import { findHookClient } from "./table.ts";
import { vscodeLifecycle } from "./vscode/lifecycle.ts";

export const LIFECYCLES: [Lifecycle, ...Lifecycle[]] = [
  claudeLifecycle,
  copilotLifecycle,
  vscodeLifecycle,
  codexLifecycle,
];
export const CLIENT_IDS = LIFECYCLES.map(({ adapter }) => adapter.id);

export function lifecycleNamed(name: string): Lifecycle {
  const wanted = findHookClient(name);
  const client = LIFECYCLES.find(({ adapter }) => adapter === wanted);
  if (!client) throw usageError(`unknown client ${name}; use one of ${CLIENT_IDS.join(", ")}`);
  return client;
}
