/** Which skills the client has when it starts in a folder, and in which order it lists them. */
import { basename, dirname, join, resolve } from "node:path";
import type { Found, Skill, Skipped } from "../../../core/skills.ts";
import { UserError } from "../../../lib/errors.ts";
import { homeOf } from "../../../lib/home.ts";
import { ancestors } from "../../../lib/links.ts";
import { byName, filesUnder, realPath, statsOf } from "../../../lib/walk.ts";
import { MANAGED_FOLDER } from "../precedence.ts";
import { BUILTINS } from "./builtins.ts";
import { type Candidate, isSkillFile, readSkill } from "./entry.ts";
import { commandsIn, MANIFEST, skillsIn } from "./folders.ts";
import { enabledPlugins, pluginSkills } from "./plugins.ts";
import { overrideOf, type Settings } from "./settings.ts";

const NOT_SEARCHED = ["node_modules", ".git"];

export function discover(settings: Settings): Found {
  const skipped: Skipped[] = [];
  const roots = rootsOf(settings);
  const own = [
    ...roots.flatMap(({ folder, source }) => skillsIn(join(folder, "skills"), source, skipped)),
    ...roots
      .flatMap(({ folder, source }) => commandsIn(join(folder, "commands"), source))
      .sort((a, b) => byName(a.name, b.name)),
  ];
  const skills = [...readAll(own, settings, skipped), ...pluginSkills(enabledPlugins(settings, skipped), skipped)];
  return { skills: withFreeAliases(unshadowed(skills, skipped)), skipped };
}

/** Nothing shadows here: two collections may well hold the same name. */
export function collect(settings: Settings, paths: string[]): Found {
  const skipped: Skipped[] = [];
  const candidates = paths.flatMap((given) => {
    const path = resolve(settings.cwd, given);
    if (!statsOf(path)) throw new UserError(`${given} does not exist`);
    return statsOf(path)?.isDirectory() ? candidatesUnder(path) : [candidateAt(path)];
  });
  return { skills: withFreeAliases(readAll(candidates, settings, skipped)), skipped };
}

/** The folders that hold `skills/`, `commands/` and `agents/`. The first wins a clash of names. */
export function rootsOf({ cwd, env, home }: Settings): { folder: string; source: Skill["source"] }[] {
  const above = ancestors(cwd);
  const userHome = realPath(homeOf(env));
  const top = above.findIndex((folder) => folder === userHome || statsOf(join(folder, ".git")));
  const projects = (top < 0 ? above : above.slice(0, top + 1)).filter((folder) => folder !== userHome);
  return [
    { folder: join(MANAGED_FOLDER, ".claude"), source: "managed" },
    { folder: home, source: "user" },
    ...projects.map((folder) => ({ folder: join(folder, ".claude"), source: "project" as const })),
  ];
}

function candidatesUnder(top: string): Candidate[] {
  if (basename(top) === "commands") return commandsIn(top, "path");
  const commands: Candidate[] = [];
  const enters = (folder: string): boolean => {
    const holder = dirname(folder);
    if (basename(folder) === "commands" && (basename(holder) === ".claude" || statsOf(join(holder, MANIFEST)))) {
      commands.push(...commandsIn(folder, "path"));
      return false;
    }
    return !NOT_SEARCHED.includes(basename(folder));
  };
  return [...[...filesUnder(top, enters)].filter(isSkillFile).map(candidateAt), ...commands];
}

function candidateAt(path: string): Candidate {
  return isSkillFile(path)
    ? { name: basename(dirname(path)), kind: "skill", source: "path", path }
    : { name: basename(path).replace(/\.md$/i, ""), kind: "command", source: "path", path };
}

/** A file that several links lead to is loaded once, under its first name. */
function readAll(candidates: Candidate[], settings: Settings, skipped: Skipped[]): Skill[] {
  const firsts = new Map<string, string>();
  return candidates.flatMap((candidate) => {
    const real = realPath(candidate.path);
    const first = firsts.get(real);
    if (first) {
      if (first !== candidate.path) skipped.push({ path: candidate.path, why: `it is the same file as ${first}` });
      return [];
    }
    firsts.set(real, candidate.path);
    const skill = readSkill(candidate, skipped);
    return skill ? [overridden(skill, settings)] : [];
  });
}

function overridden(skill: Skill, settings: Settings): Skill {
  const override = overrideOf(settings, skill.name);
  if (!override || override.value === "on") return skill;
  if (override.value === "name-only") return { ...skill, nameOnly: override };
  return { ...skill, hidden: override, disabled: override.value === "off" };
}

/** A hidden skill does not take its name from a later one. */
function unshadowed(skills: Skill[], skipped: Skipped[]): Skill[] {
  const winners = new Map<string, Skill>();
  return skills.filter((skill) => {
    const winner = winners.get(skill.name);
    if (winner)
      skipped.push({ path: skill.path, why: `it is shadowed by the ${winner.source} ${winner.kind} ${winner.path}` });
    else if (!skill.hidden) winners.set(skill.name, skill);
    return !winner;
  });
}

function withFreeAliases(skills: Skill[]): Skill[] {
  const taken = new Set([...skills, ...BUILTINS].map(({ name }) => name));
  return skills.map((skill) => {
    if (!skill.alias || taken.has(skill.alias)) return { ...skill, alias: undefined };
    taken.add(skill.alias);
    return skill;
  });
}
