/**
 * Keeps the plan of a long history, so that a repeated forecast need not search again. It is reused on the same day,
 * while all that it was made from is the same and the history has hardly grown. `optimize` never reuses one.
 */
import { findClient } from "../../clients/shared/detect.ts";
import { CLIENTS } from "../../clients/table.ts";
import { PRICES_DATE } from "../../core/prices.ts";
import { listLastingVariables, stampFile } from "../../ledger/history/fingerprint.ts";
import type { Memos } from "../../ledger/history/memos.ts";
import type { Summary } from "../../ledger/totals.ts";
import { watchReads } from "../../lib/files.ts";
import { dayOf } from "../../lib/local-time.ts";
import { digestSources } from "../../lib/source-digest.ts" with { type: "macro" };
import { countSteps, sumCosts } from "./sample.ts";

interface StoredPlan<Plan> {
  /** The files that were read or looked for while the plan was made. */
  paths: string[];
  fingerprint: bigint | number;
  /** The history's cost and its steps. */
  sizes: number[];
  plan: Plan;
}

const CODE = digestSources("analysis/forecast/forecast.ts");
/** A shorter history is searched every time, which is quick. */
const LEAST_STEPS = 4000;
const TOLERATED_GROWTH = 0.01;

/** There is one plan for each `question`. `settings` are whatever else `make` depends on, apart from files. */
export async function reusePlan<Plan>(
  memos: Memos,
  question: object,
  summaries: Summary[],
  settings: object,
  make: () => Promise<Plan>,
): Promise<Plan> {
  const steps = countSteps(summaries);
  if (steps < LEAST_STEPS) return make();
  const key = `plan ${JSON.stringify(question)}`;
  const sizes = [sumCosts(summaries), steps];
  const variables = listLastingVariables(Bun.env);
  const facts = JSON.stringify([CODE, PRICES_DATE, dayOf(Date.now()), settings, variables, describeHabits(summaries)]);
  const executables = CLIENTS.flatMap((client) => findClient(client, Bun.env) ?? []);
  const takeFingerprint = (paths: string[]): bigint | number =>
    Bun.hash(facts + [...executables, ...paths].map(stampFile).join());

  const stored = memos.read<StoredPlan<Plan>>(key);
  const isAlike = stored?.sizes.every((size, index) => Math.abs((sizes[index] ?? 0) - size) <= TOLERATED_GROWTH * size);
  if (stored && isAlike && stored.fingerprint === takeFingerprint(stored.paths)) return stored.plan;
  const { result: plan, paths } = await watchReads(make);
  memos.write(key, { paths, fingerprint: takeFingerprint(paths), sizes, plan } satisfies StoredPlan<Plan>);
  return plan;
}

/**
 * Lists what one new conversation can change in a plan, however little it cost: how the user pays, and which tools and
 * versions they use.
 */
function describeHabits(summaries: Summary[]): unknown[] {
  const oldestFirst = summaries.toSorted((a, b) => (a.totals.end ?? 0) - (b.totals.end ?? 0));
  const billings = new Map(oldestFirst.map(({ client, home, setup }) => [`${client} ${home}`, setup.billing]));
  const used = new Set(
    summaries.flatMap(({ client, setup, totals }) => [...totals.uses.names, `${client} ${setup.version}`]),
  );
  return [[...billings].sort(), [...used].sort()];
}
