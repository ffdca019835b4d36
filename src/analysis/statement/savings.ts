/** What the levers that a team has on were to save in a period, and what they saved. */
import { sum } from "../../lib/statistics.ts";

/** One lever on one of a person's clients. Its amounts are those within the statement's period. */
export interface LeverUse {
  lever: string;
  client: string;
  /** A lever that was undone can still have saved in the period. */
  is_on: boolean;
  by_policy?: boolean;
  predicted_usd?: number;
  /** Undefined if the logs show no evidence of a saving. */
  realised_usd?: number;
}

export interface SavingTotals {
  predicted_usd: number | undefined;
  realised_usd: number | undefined;
}

export interface LeverSaving extends SavingTotals {
  lever: string;
  client: string;
  /** How many people have the lever on. */
  people: number;
  by_policy: number;
  without_evidence: number;
}

export interface StatementSavings extends SavingTotals {
  /** The levers, largest realised saving first. */
  levers: LeverSaving[];
}

/** `uses` has one list for each person. Somebody who has a lever on several machines counts once. */
export function addUpSavings(uses: LeverUse[][]): StatementSavings {
  const all = uses.flatMap((own, person) => own.map((use) => ({ ...use, person })));
  const levers = [...Map.groupBy(all, ({ lever, client }) => `${lever} ${client}`).values()].map((same) => {
    const countPeople = (test: (use: LeverUse) => unknown): number =>
      new Set(same.filter((use) => use.is_on && test(use)).map(({ person }) => person)).size;
    const { lever, client } = same[0] as LeverUse;
    return {
      lever,
      client,
      people: countPeople(() => true),
      by_policy: countPeople((use) => use.by_policy),
      without_evidence: countPeople((use) => use.realised_usd === undefined),
      ...totalSavings(same),
    };
  });
  levers.sort((a, b) => (b.realised_usd ?? 0) - (a.realised_usd ?? 0) || b.people - a.people);
  return { ...totalSavings(levers), levers };
}

/** A total is unknown if all of its parts are. */
export function totalSavings(parts: Partial<SavingTotals>[]): SavingTotals {
  const add = (key: keyof SavingTotals): number | undefined => {
    const known = parts.flatMap((part) => part[key] ?? []);
    return known.length > 0 ? sum(known) : undefined;
  };
  return { predicted_usd: add("predicted_usd"), realised_usd: add("realised_usd") };
}
