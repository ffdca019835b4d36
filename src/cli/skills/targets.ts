import { UserError } from "../../lib/errors.ts";
import { statPath } from "../../lib/walk.ts";
import { type AuditContext, type Survey, surveySkills } from "../../skills/context.ts";
import type { ListingEntry } from "../../skills/listing.ts";
import { suggestNearest } from "../suggestion.ts";

export interface SkillTarget {
  found: Survey;
  entries: ListingEntry[];
}

/**
 * Finds the skills that an argument means: an installed skill by name, or else those at that path. With no argument it
 * means all skills. The path of an instruction file has none.
 */
export function findEntries(context: AuditContext, word: string | undefined): SkillTarget {
  if (word === undefined || !word.includes("/", 1)) {
    const found = surveySkills(context, []);
    const entries =
      word === undefined ? found.listing.entries : matchByName(found.listing.entries, word.replace(/^\//, ""));
    if (word === undefined || entries.length > 0) return { found, entries };
    if (!statPath(word)) {
      const skipped = found.skipped.find(({ path }) => path.split(/[/\\]/).slice(-2).includes(word));
      if (skipped) throw new UserError(`${skipped.path} is not loaded: ${skipped.why}`);
      const names = found.listing.entries.map(({ skill }) => skill.name);
      throw new UserError(`no skill is named ${word}, and there is no such path.${suggestNearest(word, names)}`);
    }
  }
  const found = surveySkills(context, [word]);
  const isInstructions = context.launch.listAlwaysOnText([word]).length > 0;
  if (found.listing.entries.length > 0 || isInstructions) return { found, entries: found.listing.entries };
  const skipped = found.skipped.at(-1);
  throw new UserError(
    skipped ? `${skipped.path} is not loaded: ${skipped.why}` : `there is no SKILL.md in or under ${word}`,
  );
}

/**
 * Matches a skill by its exact name or, failing that, in any letter case, by its alias, or without its plugin's name.
 */
function matchByName(entries: ListingEntry[], word: string): ListingEntry[] {
  const exact = entries.filter(({ skill }) => skill.name === word);
  const loosely = ({ skill: { name, alias } }: ListingEntry): boolean =>
    [name, alias, name.split(":").at(-1)].some((one) => one?.toLowerCase() === word.toLowerCase());
  return exact.length > 0 ? exact : entries.filter(loosely);
}
