/** pi's sessions: one file a conversation, and one for each subagent that an extension runs with a log. */
import { basename, isAbsolute, join, sep } from "node:path";
import type { Log } from "../../core/logs.ts";
import { hashTable } from "../../core/price-list.ts";
import { listFolder } from "../../lib/folders.ts";
import { expandHome } from "../../lib/home.ts";
import { digestSources } from "../../lib/source-digest.ts" with { type: "macro" };
import { asText, type Env } from "../../lib/values.ts";
import { defineJsonLogs, findLogFiles } from "../shared/logs/json-logs.ts";
import { piHome } from "./home.ts";
import { parseSessionName } from "./logs/names.ts";
import { SessionReader, type SessionState } from "./logs/reader.ts";
import { RESULT_MARK, RESULT_SHAPE } from "./logs/shape.ts";
import { readUserSettings } from "./settings.ts";

const JSON_LINES = /\.jsonl$/;

export const piLogs = defineJsonLogs<SessionState>({
  identifyReader: () => `${digestSources("clients/pi/logs/reader.ts", "clients/pi/logs/shape.ts")} ${hashTable()}`,
  folders: (env) => [piHome(env), ...listSessionFolders(env)],
  list: (folder, skip) =>
    [...findLogFiles(join(folder, "sessions"), JSON_LINES, skip), ...listLooseLogs(folder, skip)].map(dateByName),
  shape: RESULT_SHAPE,
  shapeMark: RESULT_MARK,
  open: (path, saved) => new SessionReader(path, saved),
  isFiledUnder: (path, root) => path.split(sep).includes(`--${root.replace(/^[/\\]/, "").replace(/[/\\:]/g, "-")}--`),
});

/**
 * Lists the folders to which the user has moved the logs. A relative one is left out, since it is in each project,
 * where a cloned repository could supply false logs.
 */
function listSessionFolders(env: Env): string[] {
  const chosen = [env.PI_CODING_AGENT_SESSION_DIR, readUserSettings(env).sessionDir];
  return chosen.map((folder) => expandHome(asText(folder) ?? "", env)).filter(isAbsolute);
}

/** A folder that the user chose holds the logs themselves, among whatever else is there. */
function listLooseLogs(folder: string, skip: (path: string) => void): Log[] {
  const ofSubagents = listFolder(folder, skip).filter((entry) => entry.isDirectory() && parseSessionName(entry.name));
  return [
    ...findLogFiles(folder, JSON_LINES, skip, 1).filter(({ path }) => parseSessionName(basename(path))),
    ...ofSubagents.flatMap(({ name }) => findLogFiles(join(folder, name), JSON_LINES, skip)),
  ];
}

/** A fork must sort after its parent, even once a copy or a restore has given both files new dates. */
function dateByName(log: Log): Log {
  return { ...log, born: parseSessionName(basename(log.path))?.time || log.born };
}
