/** The table of levers. Their effects on one event are combined, and if two conflict, the earlier lever's wins. */
import type { Lever, StateFile } from "../core/lever.ts";
import type { LedgerLever } from "../ledger/capabilities.ts";
import { SHARED_STATE_FILES } from "../store/state.ts";
import { cacheTtl } from "./cache-ttl/lever.ts";
import { coldNotice } from "./cold-notice/lever.ts";
import { contextWindow } from "./context-window/lever.ts";
import { effort } from "./effort/lever.ts";
import { keepWarm } from "./keep-warm/lever.ts";
import { limitNotice } from "./limit-notice/lever.ts";
import { model } from "./model/lever.ts";

import { prefix } from "./prefix/lever.ts";

import { readGate } from "./read-gate/lever.ts";
import { router } from "./router/lever.ts";
import { serviceTier } from "./service-tier/lever.ts";
import { sideRequests } from "./side-requests/lever.ts";
import { statusLine } from "./status-line/lever.ts";
import { subagentModel } from "./subagent-model/lever.ts";
import { teamExport } from "./team-export/lever.ts";
import { turnCompaction } from "./turn-compaction/lever.ts";

const TABLE = [
  readGate,
  router,
  subagentModel,
  effort,
  model,
  prefix,
  sideRequests,
  serviceTier,
  contextWindow,
  cacheTtl,
  keepWarm,
  turnCompaction,
  coldNotice,
  limitNotice,
  statusLine,
  teamExport,
];

/** The whole config: the shared keys and every lever's own. */
export type Config = (typeof TABLE)[number] extends Lever<infer All> ? All : never;

export const LEVERS: LedgerLever<Config>[] = TABLE;

/** Every kind of file that the state folder can hold. */
export function listStateFiles(): StateFile[] {
  return [...SHARED_STATE_FILES, ...LEVERS.flatMap(({ stateFiles = [] }) => stateFiles)];
}
