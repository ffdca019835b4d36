/** The plugin that carries the mod. Claude Code loads it from among the user's skills, with no marketplace or setting. */
import { join } from "node:path";
import { MARKER } from "../../changes/ownership.ts";
import { toJson } from "../../lib/text.ts";
import type { Env } from "../../lib/values.ts";
import { claudeHome } from "./home.ts";

const NAME = "token-optimizer-mod";

export function findPluginFiles(env: Env): Record<"module" | "hooks" | "manifest", string> {
  const folder = join(claudeHome(env), "skills", NAME);
  return {
    module: join(folder, "hooks", "register.js"),
    hooks: join(folder, "hooks", "hooks.json"),
    manifest: join(folder, ".claude-plugin", "plugin.json"),
  };
}

/** The manifest comes last, so that the client never finds half a plugin. */
export function renderPlugin(modText: string, env: Env): Record<string, string> {
  const { module, hooks, manifest } = findPluginFiles(env);
  const description = `The part of token-optimizer that runs inside Claude Code. ${MARKER}`;
  return {
    [module]: `// ${MARKER}\n${modText}`,
    [hooks]: `${toJson({ description: MARKER, modules: ["./register.js"] }, 2)}\n`,
    [manifest]: `${toJson({ name: NAME, description }, 2)}\n`,
  };
}
