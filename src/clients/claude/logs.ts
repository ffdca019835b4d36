/** Claude Code's transcripts: one file a conversation, and one for each subagent. */
import { join, resolve, sep } from "node:path";
import type { Logs } from "../../core/logs.ts";
import { homeOf } from "../../lib/home.ts";
import { filesIn } from "../../lib/settings-files.ts";
import type { Env } from "../../lib/values.ts";
import { COST_STATE_MARK } from "./logs/cost-states.ts";
import { openTranscript } from "./logs/reader.ts";

/** A user's row is found by its type, since an `api-request-blob` repeats its role and text. */
const MARKS = [
  '"type":"user"',
  '"usage"',
  '"attachment"',
  '"shapeHash"',
  "compact_boundary",
  COST_STATE_MARK,
  '"type": "user"',
];

export const claudeLogs: Logs = {
  folders: homes,
  files: (env) =>
    homes(env).flatMap((home) => filesIn(home, join(home, "projects"), "**/*.jsonl", { followSymlinks: true })),
  marks: MARKS,
  reader: openTranscript,
  // Windows spells one folder with either case of its drive letter.
  isFiledUnder: (path, root) =>
    path
      .toLowerCase()
      .split(sep)
      .includes(root.replace(/[^a-z\d]/gi, "-").toLowerCase()),
};

/** The variable may list several folders, as other usage tools allow. */
function homes(env: Env): string[] {
  const named = env.CLAUDE_CONFIG_DIR?.split(",").map((folder) => folder.trim());
  if (named?.some(Boolean)) return [...new Set(named.filter(Boolean).map((folder) => resolve(folder)))];
  return [join(homeOf(env), ".claude"), join(env.XDG_CONFIG_HOME || join(homeOf(env), ".config"), "claude")];
}
