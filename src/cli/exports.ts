/** The exports and the telemetry, and the folders of them, that follow `--merge`. */
import { basename, dirname, extname, join, relative } from "node:path";
import type { Reporters } from "../analysis/report/summary.ts";
import { buildSkippedNote } from "../analysis/report/usage-sections.ts";
import { Collection } from "../analysis/team/collection.ts";
import { readExport } from "../analysis/team/export-file.ts";
import { mergeExports } from "../analysis/team/merge.ts";
import type { MergedExports } from "../analysis/team/report.ts";
import { collectTelemetry, type TelemetryRequest } from "../analysis/team/telemetry.ts";
import { type NamedPlace, surveyPlace } from "../clients/shared/telemetry/places.ts";
import type { Project } from "../core/project.ts";
import type { Config } from "../levers/table.ts";
import { messageOf, UserError, usageError } from "../lib/errors.ts";
import { plural } from "../lib/text.ts";
import { messages, withMeter } from "./output.ts";
import { parseScope } from "./scope.ts";

interface MergeArgs {
  _: string[];
  merge?: boolean;
  since?: string;
  until?: string;
  "all-projects"?: boolean;
  history?: boolean;
}

export function checkMergeFlags(command: string, args: MergeArgs): void {
  const [stray] = args._;
  if (args.merge && !stray)
    throw usageError(`name the exports to add up, or their folder: ${command} --merge a.json b.json`);
  if (!args.merge && stray) throw usageError(`Unexpected argument '${stray}'. To add up exports, pass --merge`);
  if (args.merge && args["all-projects"]) {
    throw usageError("--merge cannot take --all-projects, since each export has its own scope; pass it with --export");
  }
}

/**
 * Merges the exports for `--since` and `--until`, at the project's prices. `detail` says how much to compute for
 * telemetry.
 */
export async function mergeGiven(
  args: MergeArgs,
  project: Project<Config>,
  reporters: Reporters,
  detail: TelemetryRequest["detail"] = "plans",
): Promise<MergedExports> {
  const { words, ...period } = parseScope(args, "");
  const { since, until } = period;
  const collection = new Collection();
  const places = args._.map(surveyPlace);
  const hasTelemetry = places.some(({ telemetry }) => telemetry.length > 0);
  collectExports(collection, places, reporters);
  const exports = collection.entries.length;
  if (hasTelemetry) {
    const request = { places, project, scope: period, detail };
    const unread = await withMeter("Reading the telemetry", (progress) =>
      collectTelemetry(collection, { ...request, progress }),
    );
    const note = buildSkippedNote(unread);
    if (note) messages.warn(note.text);
  }
  if (collection.entries.length === 0) {
    throw new UserError(
      `there is no export${hasTelemetry ? ", and no request in the telemetry," : ""} to merge in ${args._.join(", ")}`,
    );
  }
  const terms = { since, until, prices: project.config.prices };
  const merged = mergeExports(collection, reporters, terms);
  for (const warning of merged.warnings) messages.warn(warning);
  const { entries, skipped } = collection;
  const senders = entries.length - exports;
  const kinds = [
    exports > 0 && plural(exports, "export"),
    senders > 0 && `the telemetry of ${plural(senders, "sender")}`,
  ];
  const scope = [
    `${kinds.filter(Boolean).join(" and ")}, added up`,
    words,
    skipped[0] && `${plural(skipped.length, "file")} left out`,
  ];
  return { ...merged, collection, terms, scope: scope.filter(Boolean).join(", ") };
}

/** A file that is named must be an export or telemetry. In a folder, any other is named in a warning, and left out. */
function collectExports(collection: Collection, places: NamedPlace[], reporters: Reporters): void {
  const namesakes = Map.groupBy(new Set(places.map(({ given }) => given)), (path) => basename(path));
  const add = (path: string, name: string): void => {
    const twins = readExport(path, reporters).map((source) => collection.add(name, source));
    if (twins.every(Boolean)) messages.warn(`${path} is the same as ${twins[0]?.name}, and is counted once.`);
  };
  const leaveOut = (path: string, reason: string): void => {
    collection.skipped.push({ path, reason });
    messages.warn(`Left out: ${reason}`);
  };
  for (const { given, isFolder, otherFiles, unreadableFolders } of places) {
    for (const folder of unreadableFolders) leaveOut(folder, `the folder ${folder} cannot be read`);
    for (const path of otherFiles) {
      if (!isFolder) {
        add(path, namesakes.get(basename(path))?.length === 1 ? basename(path) : nameWithFolder(path));
        continue;
      }
      try {
        if (extname(path).toLowerCase() !== ".json") throw new UserError(`${path} is not a .json file`);
        add(path, places.length > 1 ? nameWithFolder(path) : relative(given, path));
      } catch (error) {
        leaveOut(path, error instanceof UserError ? error.message : `${path} cannot be read: ${messageOf(error)}`);
      }
    }
  }
}

/** Names a file by its last folder and its own name. Names appear on a statement, so a whole path is never used. */
function nameWithFolder(path: string): string {
  return join(basename(dirname(path)), basename(path));
}
