/** Logs a conversation's side of the holdout, so that `report` knows it even where no lever ever acts. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Group } from "../core/config.ts";
import type { HookContext } from "../core/lever.ts";
import { attempt } from "../lib/errors.ts";
import { appendLog } from "../store/log.ts";
import { overwriteState, SIDE_FILE } from "../store/state.ts";

/** A conversation is logged again only if it changes sides, or once its marker file has expired. */
export function logSide({ event: { conversation }, client, project }: HookContext, group: Group): void {
  const mark = project.stateDir && join(project.stateDir, `${conversation}.${group}`);
  if (mark && existsSync(mark)) return;
  appendLog(project, { group, client: client.id, conversation }, { outcome: "assigned", rule: "holdout_percent" });
  if (mark) attempt(() => overwriteState(mark, "\n", SIDE_FILE));
}
