/** The plugin that carries the mod. Claude Code loads it from among the user's skills, with no marketplace or setting. */
import { join } from "node:path";
import { MARKER } from "../../changes/ownership.ts";
import { areOwnUserFiles } from "../../changes/user-manifest.ts";
import { MOD_MODULE } from "../../core/mod.ts";
import { attempt } from "../../lib/errors.ts";
import { readText } from "../../lib/files.ts";
import { MAX_SETTINGS_BYTES } from "../../lib/settings-files.ts";
import { toJson } from "../../lib/text.ts";
import type { Env } from "../../lib/values.ts";
import { PLUGIN_NAME } from "./managed.ts";
import { packMod } from "./mod/pack.ts" with { type: "macro" };

export const MOD_TEXT = `// ${MARKER}\n${packMod()}`;

/** Renders the plugin's files, by path. The manifest comes last, so that the client never finds half a plugin. */
export function renderPlugin(claudeFolder: string, parent = "skills"): Record<string, string> {
  const folder = join(claudeFolder, parent, PLUGIN_NAME);
  const description = `The part of token-optimizer that runs inside Claude Code. ${MARKER}`;
  return {
    ...renderModFiles(folder),
    [join(folder, ".claude-plugin", "plugin.json")]: `${toJson({ name: PLUGIN_NAME, description }, 2)}\n`,
  };
}

/**
 * Finds the files of a plugin that are our own mod, which sees no tool's result. A name proves nothing, so each must
 * match this release byte for byte, or be what an earlier setup wrote for the user.
 */
export function findOwnModFiles(folder: string, env: Env): string[] {
  const files = renderModFiles(folder);
  const paths = Object.keys(files);
  const isCurrent = paths.every((path) => attempt(() => readText(path, MAX_SETTINGS_BYTES)) === files[path]);
  return isCurrent || areOwnUserFiles(paths, env) ? paths : [];
}

function renderModFiles(folder: string): Record<string, string> {
  return {
    [join(folder, "hooks", MOD_MODULE)]: MOD_TEXT,
    [join(folder, "hooks", "hooks.json")]: `${toJson({ description: MARKER, modules: [MOD_MODULE] }, 2)}\n`,
  };
}
