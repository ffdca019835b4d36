/** Claude Code's transcripts: one file a conversation, and one for each subagent. */
import { join, sep } from "node:path";
import { homeOf } from "../../lib/home.ts";
import { digestSources } from "../../lib/source-digest.ts" with { type: "macro" };
import { defineJsonLogs, findLogFiles } from "../shared/logs/json-logs.ts";
import { claudeHome } from "./home.ts";
import { listAppFolders, listHomes } from "./logs/apps.ts";
import { TranscriptReader, type TranscriptState } from "./logs/reader.ts";
import { TRANSCRIPT_SHAPE } from "./logs/shape.ts";

export const claudeLogs = defineJsonLogs<TranscriptState>({
  identifyReader: () => digestSources("clients/claude/logs/reader.ts", "clients/claude/logs/shape.ts"),
  folders: (env) =>
    env[claudeHome.variable]
      ? claudeHome.list(env)
      : [claudeHome(env), join(env.XDG_CONFIG_HOME || join(homeOf(env), ".config"), "claude")],
  appFolders: listAppFolders,
  list: (folder, skip) =>
    listHomes(folder, skip).flatMap((home) => findLogFiles(join(home, "projects"), /\.jsonl$/, skip)),
  shape: TRANSCRIPT_SHAPE,
  open: (path, saved) => new TranscriptReader(path, saved),
  findGroup: (path) => path.replace(/([\\/]subagents[\\/].*|\.jsonl)$/, ""),
  // Windows spells one folder with either case of its drive letter.
  isFiledUnder: (path, root) =>
    path
      .toLowerCase()
      .split(sep)
      .includes(root.replace(/[^a-z\d]/gi, "-").toLowerCase()),
});
