/** The installed client: the defaults that its settings schema states, and a listing captured from it offline. */

import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { homeOf } from "../../../lib/home.ts";
import { type Scratch, withScratch } from "../../../lib/scratch.ts";
import { filesIn } from "../../../lib/settings-files.ts";
import type { Env } from "../../../lib/values.ts";
import { writeScratchFile } from "../../../lib/write.ts";
import type { ClientInstall, ListingDefaults, Recording, Skill } from "../../../skills/capability.ts";
import { detect, versionIn } from "../../shared/detect.ts";
import { playSession } from "../../shared/session.ts";
import { claude } from "../client.ts";
import { claudeDriver } from "../driver.ts";

import { readSkillHistory } from "./history.ts";

/** A phrase from each setting's help text, after which that text states the default. */
const LANDMARKS: [keyof ListingDefaults, string][] = [
  ["max_desc_chars", "character cap in the skill listing"],
  ["budget_fraction", "reserved for the skill listing"],
];
const REACH = 200;
const EXTENSION_SCHEMAS = "anthropic.claude-code-*/claude-code-settings.schema.json";

export async function findInstall(env: Env): Promise<ClientInstall | undefined> {
  const detected = await detect(claude, env);
  if (detected) return { ...detected, runnable: true, defaults: await readStatedDefaults(detected.path) };
  const path = filesIn("/", join(homeOf(env), ".vscode/extensions"), EXTENSION_SCHEMAS)
    .sort((a, b) => a.localeCompare(b, "en", { numeric: true }))
    .at(-1);
  if (!path) return undefined;
  const version = versionIn(path.slice(path.lastIndexOf("anthropic.")))?.split("-")[0];
  return { path, runnable: false, version, defaults: await readStatedDefaults(path) };
}

/** The client gets copies of the Markdown files and nothing else, so no hook, server or script of theirs can run. */
export function captureListing(
  { path }: ClientInstall,
  skills: Skill[],
  maxDescChars: number,
  env: Env,
): Promise<Recording | undefined> {
  return withScratch(async (scratch) => {
    const plugins = copySkills(skills, scratch).flatMap((folder) => ["--plugin-dir", folder]);
    mkdirSync(join(scratch.repo, ".git"));
    writeScratchFile(
      join(scratch.folder, "settings.json"),
      JSON.stringify({ skillListingMaxDescChars: maxDescChars, disableAllHooks: true }),
    );
    await playSession({
      driver: claudeDriver,
      executable: path,
      scratch,
      prompt: ["-p", "Hello.", "--settings", join(scratch.folder, "settings.json"), ...plugins],
      script: { main: [], worker: [] },
      env: { PATH: env.PATH, SLASH_COMMAND_TOOL_CHAR_BUDGET: "100000000" },
    });
    return readSkillHistory({ HOME: scratch.home }, 0).recordings[0];
  });
}

/** Copies the skills into the scratch folder, and returns the folders of the plugins that it made for them. */
function copySkills(skills: Skill[], { folder, repo }: Scratch): string[] {
  const plugins = new Set<string>();
  for (const { name, kind, source, path } of skills) {
    const [plugin = "", ...rest] = name.split(":");
    const root =
      source === "plugin" ? join(folder, "plugins", plugin.replace(/^\.|[/\\]/g, "-")) : join(repo, ".claude");
    const leaf = source === "plugin" ? rest.join(":").replace(/[/\\]/g, "-") : name;
    const copy = kind === "skill" ? join(root, "skills", leaf, "SKILL.md") : join(root, "commands", `${leaf}.md`);
    writeScratchFile(copy, readFileSync(path));
    if (source === "plugin") plugins.add(root);
  }
  return [...plugins];
}

async function readStatedDefaults(path: string): Promise<ClientInstall["defaults"]> {
  const defaults: ClientInstall["defaults"] = {};
  let window = Buffer.alloc(0);
  for await (const chunk of Bun.file(path).stream()) {
    window = Buffer.concat([window.subarray(-REACH), chunk]);
    for (const [key, landmark] of LANDMARKS) {
      const at = window.indexOf(landmark);
      const stated =
        at < 0 ? undefined : /\(default: ([\d.]+)[ )]/.exec(window.toString("latin1", at, at + REACH))?.[1];
      if (Number(stated) > 0) defaults[key] = Number(stated);
    }
    if (Object.keys(defaults).length === LANDMARKS.length) break;
  }
  return defaults;
}
