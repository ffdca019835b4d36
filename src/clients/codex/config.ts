/** Which of Codex's config files there are, and which wins. */

import { join } from "node:path";
import { memoizedInWatch } from "../../lib/files.ts";
import { findCheckout, findMainCheckout } from "../../lib/git.ts";
import { findByFolder } from "../../lib/paths.ts";
import { readSettings } from "../../lib/settings-files.ts";
import { asFields, asText, dig, type Env, type Fields } from "../../lib/values.ts";
import { codexHome } from "./home.ts";
import { listManagedLayers, listRequirements } from "./managed.ts";

export interface ConfigLayer {
  scope: "managed" | "project" | "profile" | "user" | "system";
  path: string;
  values: Fields;
}

/** The value in effect, and where it is set. */
export interface ChosenValue extends Omit<ConfigLayer, "values"> {
  value: unknown;
  /** A value in the user's own file would override this one. */
  isReplaceable: boolean;
}

export function findUserConfig(env: Env): string {
  return join(codexHome(env), "config.toml");
}

export function readCodexConfig(env: Env): Fields {
  return readSettings(codexHome(env), "config.toml");
}

/**
 * Reads the layers that apply when Codex starts in `cwd`, highest precedence first. Without `cwd`, project files are
 * left out.
 */
export const readConfigChain = memoizedInWatch((cwd, env): ConfigLayer[] => {
  const [user, path, root] = [readCodexConfig(env), findUserConfig(env), cwd && findCheckout(cwd)];
  const project = root && isFolderTrusted(user, root) && join(root, ".codex", "config.toml");
  const managed = listManagedLayers(env);
  return [
    ...listRequirements(env).map(
      ({ path, values: { features } }): ConfigLayer => ({ scope: "managed", path, values: { features } }),
    ),
    ...managed.filter(({ scope }) => scope === "managed"),
    ...(project && project !== path
      ? [{ scope: "project" as const, path: project, values: readSettings("/", project) }]
      : []),
    { scope: "profile", path, values: asFields(dig(user, "profiles", `${user.profile}`)) },
    { scope: "user", path, values: user },
    ...managed.filter(({ scope }) => scope === "system"),
  ];
});

export function findValue(chain: ConfigLayer[], ...keys: string[]): ChosenValue | undefined {
  const layer = chain.find(({ values }) => dig(values, ...keys) !== undefined);
  if (!layer) return undefined;
  const { scope, path, values } = layer;
  return { scope, path, value: dig(values, ...keys), isReplaceable: scope === "user" || scope === "system" };
}

export function isFolderTrusted(config: Fields, root: string): boolean {
  return [root, findMainCheckout(root)].some(
    (folder) => dig(findByFolder(config.projects, folder), "trust_level") === "trusted",
  );
}

/** The provider's address, if anybody has set one. */
export function findEndpoint(env: Env): string | undefined {
  const chain = readConfigChain(undefined, env);
  const own = findValue(chain, "model_providers", `${findValue(chain, "model_provider")?.value}`, "base_url");
  return asText((own ?? findValue(chain, "openai_base_url"))?.value) ?? env.OPENAI_BASE_URL;
}
