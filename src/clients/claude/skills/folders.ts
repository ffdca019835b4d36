/** The layouts that the client loads from: a folder of skill folders, a tree of command files, and instruction files. */
import { lstatSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { attempt } from "../../../lib/errors.ts";
import { listNamesIn, statPath, walkFiles } from "../../../lib/walk.ts";
import type { Skill, Skipped } from "../../../skills/capability.ts";
import { isSkillFile, type SkillCandidate } from "./entry.ts";

export const MANIFEST = ".claude-plugin/plugin.json";
const INSTRUCTION_FILE = /\/((claude|agents)(\.\w+)?|copilot-instructions)\.md$/i;
/** Claude Code's rules, and Copilot's. */
const RULE_FILE = /\/\.claude\/rules\/.+\.md$|\.instructions\.md$/i;
const COMMAND_FILE = /\/\.claude\/commands\/|\/commands\/[^/]+$/;

/** What kind of always-on text a file is, going by its path. Undefined for any other, such as a skill or a command. */
export function classifyInstructions(file: string, home: string): "instructions" | "rule" | undefined {
  const path = file.replace(home + sep, `${sep}.claude${sep}`).replaceAll(sep, "/");
  if (RULE_FILE.test(path)) return "rule";
  // A command may be called agents.md, while a folder of source code named commands may have an AGENTS.md.
  const isCommand = COMMAND_FILE.test(path) && !/\/(CLAUDE|AGENTS)[^/]+$/.test(path);
  return INSTRUCTION_FILE.test(path) && !isCommand ? "instructions" : undefined;
}

export function findSkillFolders(folder: string, source: Skill["source"], skipped: Skipped[]): SkillCandidate[] {
  return listNamesIn(folder).flatMap((name): SkillCandidate[] => {
    const [own, path] = [join(folder, name), join(folder, name, "SKILL.md")];
    if (attempt(() => lstatSync(path))) return [{ name, kind: "skill", source, path }];
    const why = explainNoSkill(own);
    if (why) skipped.push({ path: own, why });
    return [];
  });
}

/** Finds the commands in a folder. A subfolder with a SKILL.md is one command, and its other files are not commands. */
export function findCommandFiles(folder: string, source: Skill["source"]): SkillCandidate[] {
  const files = [...walkFiles(folder)].filter((path) => path.endsWith(".md"));
  const taken = new Set(files.filter(isSkillFile).map(dirname));
  return files
    .filter((path) => isSkillFile(path) || !taken.has(dirname(path)))
    .map((path) => {
      const name = relative(folder, isSkillFile(path) ? dirname(path) : path.slice(0, -".md".length));
      return { name: name.replaceAll(sep, ":") || "commands", kind: "command", source, path };
    });
}

/** Says why something that looks meant as a skill is not loaded. */
function explainNoSkill(path: string): string | undefined {
  const stats = statPath(path);
  if (!stats) return "it is a link that leads nowhere";
  if (stats.isFile()) return /(?<!readme)\.md$/i.test(path) ? "a skill must be NAME/SKILL.md" : undefined;
  const names = listNamesIn(path);
  if (names.some(isSkillFile)) return "its file must be named SKILL.md, in that letter case";
  const nests = names.some((name) => statPath(join(path, name, "SKILL.md")));
  return nests ? "skills in nested folders are not loaded" : undefined;
}
