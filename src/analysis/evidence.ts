/** The evidence that levers report from: the conversations of a period, and our own logs of them. */
import { CLIENTS } from "../clients/table.ts";
import type { Project } from "../core/project.ts";
import type { Evidence, OwnSpendRow, Reporter } from "../ledger/capabilities.ts";
import { loadOnDemand } from "../ledger/listing.ts";
import type { LogScope } from "../ledger/read.ts";
import { cutToPeriod, type TimeLimits } from "../ledger/threads.ts";
import type { Config } from "../levers/table.ts";
import { openUser } from "../project/user.ts";
import { keepRepositoryLines, readDecisionLog } from "../store/log-reader.ts";
import type { OpenLedger } from "./ledger.ts";

/** Gathers the evidence, and takes the notes that the reporters ask for. `reporters` is keyed by lever id. */
export async function gatherEvidence(
  { conversations, projectAt, pricesAt, takeNotes }: OpenLedger,
  project: Project<Config>,
  scope: LogScope & TimeLimits,
  reporters: Record<string, Reporter<Config>>,
  by?: string,
): Promise<{ evidence: Evidence<Config>; ownRows: OwnSpendRow[] }> {
  const folders = new Map<string | undefined, string | undefined>(conversations.map(({ id, cwd }) => [id, cwd]));
  const projects = [project, openUser(Bun.env), ...Array.from(new Set(folders.values()), projectAt)];
  const whole = readDecisionLog(
    [...new Set(projects.flatMap(({ logPath }) => logPath ?? []))],
    scope.since,
    scope.until,
  );
  const evidence: Evidence<Config> = {
    ledger: loadOnDemand(
      conversations.map((one) => ({ ...one, loadThreads: () => cutToPeriod(one.loadThreads(), scope) })),
    ),
    log: scope.root ? keepRepositoryLines(whole, scope.root, new Set(folders.keys())) : whole,
    by,
    clients: CLIENTS,
    configOf: ({ cwd }) => projectAt(cwd).config,
    pricesOf: (conversation) => pricesAt(folders.get(conversation)),
  };
  for (const [lever, { chooseNoted }] of Object.entries(reporters))
    await takeNotes([lever], chooseNoted?.(evidence) ?? []);
  return { evidence, ownRows: Object.values(reporters).flatMap(({ listOwnSpend }) => listOwnSpend?.(evidence) ?? []) };
}
