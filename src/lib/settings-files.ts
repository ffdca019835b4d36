/** Reading a client's own settings, for `inspect` and `doctor`. Nothing here writes. */
import { resolve } from "node:path";
import type { Check } from "../core/lifecycle.ts";
import { attempt } from "./errors.ts";
import { readText } from "./files.ts";
import { asFields, type Fields } from "./values.ts";

export const MAX_SETTINGS_BYTES = 32 * 1024 * 1024;

/** JSON with comments, or TOML. A file that is missing or broken sets nothing. */
export function readSettings(root: string, name: string): Fields {
  const parser = name.endsWith(".toml") ? Bun.TOML : Bun.JSONC;
  return asFields(attempt(() => parser.parse(readText(resolve(root, name), MAX_SETTINGS_BYTES) ?? "")));
}

/** The names in a folder, at the depth that the glob says, in order. */
export function filesIn(root: string, folder: string, glob: string): string[] {
  const names = attempt(() => [...new Bun.Glob(glob).scanSync({ cwd: resolve(root, folder), onlyFiles: false })]) ?? [];
  return names.sort().map((name) => `${folder}/${name}`);
}

/** One line for the settings that can switch hooks off. Each finding is a setting and the file that has it. */
export function switchesCheck(findings: [setting: string, file: string][], lookedFor: string): Check {
  const label = "hooks allowed";
  if (findings.length === 0) return { label, status: "ok", value: `yes (${lookedFor})` };
  const list = findings.map(([setting, file]) => `${setting} in ${file}`).join("; ");
  return {
    label,
    status: "broken",
    value: `no: ${list}`,
    fix: "take that setting out, or ask whoever manages the file to",
  };
}
