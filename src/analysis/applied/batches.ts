/**
 * Realised savings are worked out for a batch of conversations at a time, so that a long history fits in memory. The
 * results are kept, and a repeated command works out only the batches that have changed.
 */
import { identifyPrices } from "../../core/prices.ts";
import { stampFile } from "../../ledger/history/fingerprint.ts";
import type { Memos } from "../../ledger/history/memos.ts";
import type { ListedConversation } from "../../ledger/listing.ts";
import { watchReads } from "../../lib/files.ts";
import { digestSources } from "../../lib/source-digest.ts" with { type: "macro" };
import { sum } from "../../lib/statistics.ts";

export interface Dated {
  listed: ListedConversation;
  start: number;
  steps: number;
}

interface Stored<Result> {
  /** The settings files that were read or looked for. The fingerprint covers their state and our code. */
  paths: string[];
  fingerprint: string;
  /** The stored results, with the most recently used last. */
  results: Map<string, Result>;
}

const CODE = digestSources("analysis/applied/check.ts");
const MEMO = "realised savings";
const BATCH_STEPS = 8000;
/** What the user had before a lever is read from this many steps, and from at least this many conversations. */
const STEPS_BEFORE = 4000;
const LEAST_BEFORE = 5;
const MOST_STORED = 1000;

/**
 * Splits conversations into batches, oldest first, so that new ones change only the last. A short last batch is merged.
 */
export function splitIntoBatches(all: Dated[]): Dated[][] {
  const batches: Dated[][] = [];
  let [steps, left] = [Infinity, sum(all.map((one) => one.steps))];
  for (const one of all.toSorted((a, b) => a.start - b.start)) {
    if (batches.length === 0 || (steps >= BATCH_STEPS && left >= BATCH_STEPS / 2)) {
      batches.push([]);
      steps = 0;
    }
    batches.at(-1)?.push(one);
    steps += one.steps;
    left -= one.steps;
  }
  return batches;
}

/** The conversations that best show what the user had before a lever, oldest first. */
export function takeLatest(all: Dated[]): Dated[] {
  let steps = 0;
  const latestFirst = all.toSorted((a, b) => b.start - a.start);
  return latestFirst
    .filter((one, place) => {
      steps += one.steps;
      return place < LEAST_BEFORE || steps <= STEPS_BEFORE;
    })
    .reverse();
}

/** A text that changes whenever one of these conversations or its prices do. */
export function identifyBatch(batch: Dated[]): string {
  return hash(batch.map(({ listed }) => [listed.id, listed.revision, identifyPrices(listed.prices)]));
}

/**
 * Runs the jobs whose results are not stored. A job's `facts` are all that its result depends on, apart from settings
 * files. A single job is quick, so its result is not stored.
 */
export async function runBatches<Result>(memos: Memos, jobs: { facts: unknown; run(): Result }[]): Promise<Result[]> {
  if (jobs.length <= 1) return jobs.map(({ run }) => run());
  const takeFingerprint = (paths: string[]): string => hash([CODE, paths.map(stampFile)]);
  const found = memos.read<Stored<Result>>(MEMO);
  const stored = found && found.fingerprint === takeFingerprint(found.paths) ? found : undefined;
  const known = stored?.results ?? new Map<string, Result>();
  let isChanged = false;
  const { result, paths: read } = await watchReads(async () =>
    jobs.map(({ facts, run }) => {
      const key = hash(facts);
      const kept = known.get(key);
      isChanged ||= !kept;
      const made = kept ?? run();
      known.delete(key);
      known.set(key, made);
      return made;
    }),
  );
  if (isChanged) {
    const paths = [...new Set([...(stored?.paths ?? []), ...read])];
    const results = new Map([...known].slice(-MOST_STORED));
    memos.write(MEMO, { paths, fingerprint: takeFingerprint(paths), results } satisfies Stored<Result>);
  }
  return result;
}

function hash(facts: unknown): string {
  return Bun.hash(JSON.stringify(facts)).toString(36);
}
