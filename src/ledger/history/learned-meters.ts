/** The meters that commands have learned, kept in the history for a hook, which has no time to learn them. */
import { Database } from "bun:sqlite";
import type { Meter } from "../../core/meters.ts";
import { attempt } from "../../lib/errors.ts";
import type { Env } from "../../lib/values.ts";
import { historyPath } from "./database.ts";
import { Memos } from "./memos.ts";

export interface LearnedMeter {
  client: string;
  home: string | undefined;
  /** Undefined while the meter is not known. */
  meter: Meter | undefined;
}

const KEY = "meters";

/** Lists the known meters without their evidence, which keeps growing. */
export function listKnownMeters(verdicts: LearnedMeter[]): LearnedMeter[] {
  return verdicts.flatMap(({ client, home, meter }) => (meter ? { client, home, meter } : []));
}

export function storeLearnedMeters(memos: Memos, verdicts: LearnedMeter[]): void {
  const known = listKnownMeters(verdicts);
  if (!Bun.deepEquals(memos.read(KEY) ?? [], known)) memos.write(KEY, known);
}

export function readLearnedMeter(client: string, home: string, env: Env): Meter | undefined {
  const known = attempt(() => {
    using database = new Database(historyPath(env), { readonly: true });
    return new Memos(database).read<LearnedMeter[]>(KEY);
  });
  return known?.find((one) => one.client === client && one.home === home)?.meter;
}
