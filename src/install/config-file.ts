/** The config as a file that setup writes, changes and takes back. */
import { amend, dropOwned, MARKER, ownershipOf, putOwned } from "../changes/ownership.ts";
import { sourceOf, withSource, yamlSource } from "../config/edit.ts";
import { MODES } from "../core/config.ts";
import { CONFIG_FILE } from "../core/project.ts";
import type { Config } from "../levers/table.ts";
import { defaultConfig } from "../project/open.ts";
import type { Installation } from "./installation.ts";

type Settable =
  | "enabled"
  | "mode"
  | "routing_mode"
  | "cost_gate"
  | "max_lines"
  | "max_bytes"
  | "holdout_percent"
  | Extract<keyof Config, `worker_model${string}`>;
export type Settings = Partial<Pick<Config, Settable>>;

/** A new config leaves these out, so that it follows their defaults from release to release. */
const LEFT_TO_DEFAULTS = /^(exempt_paths|route_explore|cost_\w+|prices|holdout_percent|routing\w*)$/;

/** Creates the config, or changes only the keys that differ. Returns the config as it will be. */
export function putSettings(installation: Installation, settings: Settings): Config {
  const { draft, manifest, receipt, project } = installation;
  const config = { ...project.config, ...settings };
  const ownership = ownershipOf(draft, manifest, CONFIG_FILE);
  if (ownership === "absent") {
    putOwned(draft, manifest, CONFIG_FILE, configText(config, settings));
    return config;
  }
  for (const [key, value] of Object.entries(settings)) {
    if (value === undefined) continue;
    if (value === project.config[key as Settable] && !project.problems.some((problem) => problem.key === key)) continue;
    const now = yamlSource(value);
    amend(draft, manifest, CONFIG_FILE, (text) => {
      const earlier = receipt.config[key];
      const current = sourceOf(text, key);
      if (ownership === "not ours") {
        receipt.config[key] = { was: earlier && earlier.now === current ? earlier.was : current, now };
      }
      return withSource(text, key, now);
    });
  }
  return config;
}

/** Deletes a config that is ours and unedited. In the user's own, undoes the changes of ours that still stand. */
export function dropConfig({ draft, manifest, receipt }: Installation): void {
  for (const [key, { was, now }] of Object.entries(receipt.config)) {
    amend(draft, manifest, CONFIG_FILE, (text) => (sourceOf(text, key) === now ? withSource(text, key, was) : text));
  }
  dropOwned(draft, manifest, CONFIG_FILE);
}

function configText(config: Config, settings: Settings): string {
  const lines = Object.entries({ ...defaultConfig(), ...config }).flatMap(([key, value]) => {
    if (value === undefined || (LEFT_TO_DEFAULTS.test(key) && !(key in settings))) return [];
    if (typeof value === "object") return [`${key}:`, ...Object.values(value).map((item) => `  - ${yamlSource(item)}`)];
    return [...(key === "mode" ? [`# One of ${MODES.join(", ")}.`] : []), `${key}: ${yamlSource(value)}`];
  });
  return `# ${MARKER}\n# To see what a setting does to a read, run: token-optimizer explain PATH\n${lines.join("\n")}\n`;
}
