/** Which skills the client has when it starts in a folder, and in which order it lists them. */
import { basename, dirname, join, resolve } from "node:path";
import { UserError } from "../../../lib/errors.ts";
import { ancestors } from "../../../lib/files.ts";
import { homeOf } from "../../../lib/home.ts";
import { byName, realPath, statPath, walkFiles } from "../../../lib/walk.ts";
import type { FoundSkills, Skill, Skipped } from "../../../skills/capability.ts";
import { MANAGED_FOLDER } from "../managed.ts";
import { BUILTINS } from "./builtins.ts";
import { isSkillFile, readSkill, type SkillCandidate } from "./entry.ts";
import { classifyInstructions, findCommandFiles, findSkillFolders, MANIFEST } from "./folders.ts";
import { listEnabledPlugins, readPluginSkills } from "./plugins.ts";
import { findSkillOverride, type ListingSettings } from "./settings.ts";

const NOT_SEARCHED = ["node_modules", ".git"];

export function discoverSkills(settings: ListingSettings): FoundSkills {
  const skipped: Skipped[] = [];
  const roots = listSkillRoots(settings);
  const own = [
    ...roots.flatMap(({ folder, source }) => findSkillFolders(join(folder, "skills"), source, skipped)),
    ...roots
      .flatMap(({ folder, source }) => findCommandFiles(join(folder, "commands"), source))
      .sort((a, b) => byName(a.name, b.name)),
  ];
  const skills = [
    ...readSkills(own, settings, skipped),
    ...readPluginSkills(listEnabledPlugins(settings, skipped), skipped),
  ];
  return { skills: dropTakenAliases(dropShadowed(skills, skipped)), skipped };
}

/** Collects the skills under these paths. None shadows another, since two collections may well hold the same name. */
export function collectSkills(settings: ListingSettings, paths: string[]): FoundSkills {
  const skipped: Skipped[] = [];
  const candidates = paths.flatMap((given) => {
    const path = resolve(settings.cwd, given);
    if (!statPath(path)) throw new UserError(`${given} does not exist`);
    if (statPath(path)?.isDirectory()) return findCandidates(path);
    return classifyInstructions(path, settings.home) ? [] : [describeCandidate(path)];
  });
  return { skills: dropTakenAliases(readSkills(candidates, settings, skipped)), skipped };
}

/** The folders that hold `skills/`, `commands/` and `agents/`. The first wins a clash of names. */
export function listSkillRoots({ cwd, env, home }: ListingSettings): { folder: string; source: Skill["source"] }[] {
  const above = ancestors(cwd);
  const userHome = realPath(homeOf(env));
  const top = above.findIndex((folder) => folder === userHome || statPath(join(folder, ".git")));
  const projects = (top < 0 ? above : above.slice(0, top + 1)).filter((folder) => folder !== userHome);
  return [
    { folder: join(MANAGED_FOLDER, ".claude"), source: "managed" },
    { folder: home, source: "user" },
    ...projects.map((folder) => ({ folder: join(folder, ".claude"), source: "project" as const })),
  ];
}

function findCandidates(top: string): SkillCandidate[] {
  if (basename(top) === "commands") return findCommandFiles(top, "path");
  const commands: SkillCandidate[] = [];
  const enters = (folder: string): boolean => {
    const holder = dirname(folder);
    if (basename(folder) === "commands" && (basename(holder) === ".claude" || statPath(join(holder, MANIFEST)))) {
      commands.push(...findCommandFiles(folder, "path"));
      return false;
    }
    return !NOT_SEARCHED.includes(basename(folder));
  };
  return [...[...walkFiles(top, enters)].filter(isSkillFile).map(describeCandidate), ...commands];
}

function describeCandidate(path: string): SkillCandidate {
  return isSkillFile(path)
    ? { name: basename(dirname(path)), kind: "skill", source: "path", path }
    : { name: basename(path).replace(/\.md$/i, ""), kind: "command", source: "path", path };
}

/** A file that several links lead to is loaded once, under its first name. */
function readSkills(candidates: SkillCandidate[], settings: ListingSettings, skipped: Skipped[]): Skill[] {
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
    return skill ? [applyOverride(skill, settings)] : [];
  });
}

function applyOverride(skill: Skill, settings: ListingSettings): Skill {
  const override = findSkillOverride(settings, skill.name);
  if (!override || override.value === "on") return skill;
  if (override.value === "name-only") return { ...skill, nameOnly: override };
  return { ...skill, hidden: override, disabled: override.value === "off" };
}

/** Drops each skill whose name an earlier one has. A hidden skill does not shadow a later one. */
function dropShadowed(skills: Skill[], skipped: Skipped[]): Skill[] {
  const winners = new Map<string, Skill>();
  return skills.filter((skill) => {
    const winner = winners.get(skill.name);
    if (winner)
      skipped.push({ path: skill.path, why: `it is shadowed by the ${winner.source} ${winner.kind} ${winner.path}` });
    else if (!skill.hidden) winners.set(skill.name, skill);
    return !winner;
  });
}

function dropTakenAliases(skills: Skill[]): Skill[] {
  const taken = new Set([...skills, ...BUILTINS].map(({ name }) => name));
  return skills.map((skill) => {
    if (!skill.alias || taken.has(skill.alias)) return { ...skill, alias: undefined };
    taken.add(skill.alias);
    return skill;
  });
}
