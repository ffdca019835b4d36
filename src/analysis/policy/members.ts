/** Turns merged exports into what a policy is chosen from. */
import { findMonthlyFactor } from "../forecast/plan.ts";
import type { Person } from "../team/merged.ts";
import type { TeamMember } from "./choose.ts";

/** Lists everybody who has used a client, even without priced offers, since a policy would reach them too. */
export function listMembers(people: Pick<Person, "name" | "plans" | "spend">[]): TeamMember[] {
  return people.flatMap(({ name, plans, spend }) => {
    const known = plans.flatMap(({ offers, baseline_usd, days = 0 }) =>
      (offers ?? []).map((priced) => {
        const monthlyUsd = baseline_usd * findMonthlyFactor(days) * priced.share;
        return { name, client: priced.client, monthlyUsd, priced };
      }),
    );
    const hasGap = plans.some(({ offers }) => !offers);
    const unknown = [...new Set(spend.map(({ client }) => client))]
      .filter((client) => hasGap || !known.some((one) => one.client === client))
      .map((client) => ({ name, client, monthlyUsd: 0, priced: undefined }));
    return [...known, ...unknown];
  });
}
