/** Shows a plan, gets the consent that it needs, and applies it. */
import { isAbsolute } from "node:path";
import { relativeName } from "../changes/draft.ts";
import { applySteps, type FileChange, isEmpty, listFileChanges, type Plan } from "../changes/plan.ts";
import { type BinaryCopy, findNeededCopy } from "../install/binary.ts";
import { UserError } from "../lib/errors.ts";
import { hasConsent } from "../lib/links.ts";
import { plural } from "../lib/text.ts";
import type { Fields } from "../lib/values.ts";
import { confirmCopy, describeCopy, installBinary, noteBinaryProblem } from "./install.ts";
import { printJson, type Style, say } from "./output.ts";
import { confirm, isInteractive } from "./prompt.ts";

export interface PlanFlags {
  "dry-run"?: boolean;
  yes?: boolean;
  "allow-outside"?: string;
  json?: boolean;
}

/** What a command knows of its plan, beside the user's flags. */
export interface PlanOptions extends PlanFlags {
  question?: string;
  /** The plan is applied without a question. Unlike --yes, this does not accept a copy of the binary. */
  isConfirmed?: boolean;
  /** What is installed once the plan is applied runs our binary. */
  callsBinary?: boolean;
}

const LINE_STYLES: Record<string, Style> = { "+": "green", "-": "red", "@": "cyan" };

/**
 * Shows and applies a plan. `summary` is added to the JSON, and `afterwards` adds the notes that depend on the result.
 */
export async function applyWithConsent(
  plan: Plan,
  flags: PlanOptions,
  summary: Fields = {},
  afterwards?: () => string[] | Promise<string[]>,
): Promise<void> {
  const changes = listFileChanges(plan).map((change) => ({ ...change, path: formatPath(plan.root, change.path) }));
  const applies = !flags["dry-run"];
  if (!flags.json) showChanges(plan.root, changes);
  const copy = flags.callsBinary ? findNeededCopy(Bun.env) : undefined;
  const binaryNotes: string[] = [];
  if (applies) {
    for (const path of plan.outside) await allowOutside(path, flags);
    const asks = !isEmpty(plan) && !flags.yes && !flags.isConfirmed && !flags.json && isInteractive();
    if (asks && !(await confirm(flags.question ?? "Apply these changes?")))
      throw new UserError("cancelled; nothing was changed");
    if (copy && (await acceptsCopy(copy, flags))) binaryNotes.push(...installBinary(copy));
    applySteps(plan.steps);
  }
  if (copy && !applies)
    binaryNotes.push(`Hooks need a binary that outlasts this run: --yes would ${describeCopy(copy)}.`);
  else if (flags.callsBinary) binaryNotes.push(...noteBinaryProblem());

  const outside = applies ? [] : plan.outside.map((path) => `A link leads outside the repository, to ${path}.`);
  const notes = [
    ...new Set([...plan.notes, ...binaryNotes, ...outside, ...((applies && (await afterwards?.())) || [])]),
  ];
  if (flags.json) {
    printJson({ ...summary, applied: applies, changes, preserved: plan.preserved, notes });
    return;
  }
  if (changes.length > 0) say();
  for (const { why, path } of plan.preserved) say(`preserved (${why}): ${path}`, "yellow");
  if (isEmpty(plan)) say("Nothing to change.", "bold");
  else
    say(
      applies ? `Changed ${plural(changes.length, "file")} in ${plan.root}.` : "Dry run: nothing was changed.",
      "bold",
    );
  for (const note of notes) say(note);
}

async function acceptsCopy(copy: BinaryCopy, { yes, json }: PlanFlags): Promise<boolean> {
  return yes || (!json && isInteractive() && confirmCopy(copy));
}

/**
 * Gets consent to write through a link. --yes is not enough, as the link may come from a clone: the user must see or
 * name its target.
 */
async function allowOutside(path: string, flags: PlanFlags): Promise<void> {
  if (hasConsent(path, flags["allow-outside"])) return;
  const fact = `a link leads outside the repository, to ${path}`;
  if (isInteractive() && (await confirm(`Careful: ${fact}. Edit that file?`))) return;
  throw new UserError(`${fact}. Nothing was changed. To edit that file, pass --allow-outside with its path`);
}

/**
 * Names the root first, or a bare `.claude/settings.json` in the home folder would be mistaken for the repository's.
 */
function showChanges(root: string, changes: FileChange[]): void {
  if (changes.length > 0 && root !== process.cwd()) say(`In ${root}:`);
  for (const change of changes) showChange(change);
}

function showChange({ action, path, patch }: FileChange): void {
  say(`${action} ${path}`, "bold");
  for (const line of patch?.trimEnd().split(/\r?\n/) ?? []) {
    say(line.replaceAll("\t", "    "), LINE_STYLES[line.charAt(0)]);
  }
}

function formatPath(root: string, path: string): string {
  const name = relativeName(root, path);
  return name.startsWith("../") || isAbsolute(name) ? path : name;
}
