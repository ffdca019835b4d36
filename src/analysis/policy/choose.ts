/** Chooses, from everybody's priced offers, the values that a team can share and how each is delivered. */
import type { Installable } from "../../core/client.ts";
import type { Risk } from "../../core/lever.ts";
import { withPolicyView } from "../../core/organisation.ts";
import type { ManagedSetting, Rollout } from "../../core/rollout.ts";
import type { LeverInstaller } from "../../install/installation.ts";
import type { PolicyLever } from "../../install/policy.ts";
import type { EstimateRange } from "../../ledger/capabilities.ts";
import { type Config, LEVERS } from "../../levers/table.ts";
import { sum } from "../../lib/statistics.ts";
import type { Fields } from "../../lib/values.ts";
import { defaultConfig } from "../../project/repository.ts";
import type { AppliedLever } from "../../store/applied.ts";
import type { Obstacle, PricedOffers } from "../forecast/exported-plan.ts";
import { findMonthlyFactor } from "../forecast/plan.ts";
import { addRanges, NOTHING, scaleRange, WORTHWHILE_SHARE } from "../forecast/range.ts";
import type { Person } from "../team/merged.ts";
import { includesOffer, joinValues, nameOffer } from "./offers.ts";

/** One person's use of one client, on one machine. */
export interface TeamMember {
  name: string;
  client: string;
  monthlyUsd: number;
  /** Undefined where their export has no priced offers, so that nothing is known of their machine. */
  priced: PricedOffers | undefined;
}

export interface PolicyTerms {
  clients: Installable[];
  installers: LeverInstaller[];
  rollouts: Record<string, Rollout>;
  with: string[];
  without: string[];
  holdout: number;
  /**
   * The levers of the policy that this one replaces. They are kept, since the exports' baselines already include their
   * saving.
   */
  standing: AppliedLever[];
  now: Date;
  /** Returns the conflict, if any, between these settings and the administrator's own files. */
  findConflict(client: Installable, settings: ManagedSetting[]): string | undefined;
}

export interface LeftOut {
  lever: string;
  client: string;
  why: string;
}

export interface TeamChoice {
  levers: PolicyLever[];
  leftOut: LeftOut[];
  monthlyUsd: number;
}

interface TeamLeverCase {
  lever: string;
  risk: Risk;
  client: Installable;
  members: TeamMember[];
  terms: PolicyTerms;
}

type DeliveryChoice = Pick<PolicyLever, "delivery" | "settings">;

/** `why` says what rules the values out. */
interface Judgement extends DeliveryChoice {
  values: Fields;
  saving: EstimateRange;
  /** The share of each member's bill that the values are expected to save. */
  shares: number[];
  why?: string;
}

/**
 * A member counts as losing money if, under any meter, they are expected to lose more than this share of their bill.
 */
const TOLERATED_LOSS = 0.005;
const NAMED_PEOPLE = 3;
const NO_CHANGE: Judgement = { values: {}, delivery: "default", settings: [], saving: NOTHING, shares: [] };

/**
 * The obstacles that each kind of delivery tolerates. The mod checks each conversation's settings and provider, and a
 * default gives way to a person's own value.
 */
const TOLERATED: Record<DeliveryChoice["delivery"], (Obstacle | "unknown")[]> = {
  enforced: [],
  default: ["own_choice"],
  plugin: ["own_choice", "unsupported", "unproven", "unknown"],
};
const OBSTACLE_WORDS: Record<Obstacle | "unknown", string> = {
  own_choice: "it would replace a choice of",
  unsupported: "the client's version, provider or settings rule it out for",
  unproven: "it is not known to suit the providers and settings of",
  unsafe: "it does not suit the work or the settings of",
  unknown: "no export says whether it suits",
};

export function chooseForTeam(everybody: TeamMember[], terms: PolicyTerms): TeamChoice {
  const choice: TeamChoice = { levers: [], leftOut: [], monthlyUsd: sum(everybody.map((one) => one.monthlyUsd)) };
  for (const client of terms.clients) {
    let members = everybody.filter((one) => one.client === client.id);
    const bill = sum(members.map(({ monthlyUsd }) => monthlyUsd));
    for (const { id: lever, risk } of LEVERS) {
      const offers = terms.rollouts[lever]?.listOffers(client) ?? [];
      const standing = terms.standing.find((one) => one.lever === lever && one.client === client.id);
      if (offers.length === 0 || (members.length === 0 && !standing)) continue;
      const { values, saving, shares, why, ...route } = chooseValues(
        { lever, risk, client, members, terms },
        offers,
        standing,
      );
      if (why) {
        choice.leftOut.push({ lever, client: client.id, why });
        continue;
      }
      const entry = standing ?? {
        lever,
        client: client.id,
        change: terms.rollouts[lever]?.describe(values, client) ?? lever,
        values,
        former: {},
        applied_utc: terms.now.toISOString(),
        predicted: { usd_per_month: saving, share_of_bill: scaleRange(saving, 1 / (bill || 1)) },
      };
      choice.levers.push({ entry, ...route });
      // Each lever was priced alone, so the next one saves its share of what this one leaves.
      members = members.map((one, place) => ({ ...one, monthlyUsd: one.monthlyUsd * (1 - (shares[place] ?? 0)) }));
    }
  }
  return choice;
}

function chooseValues(one: TeamLeverCase, offers: Fields[], standing: AppliedLever | undefined): Judgement {
  const { lever, risk, members, terms } = one;
  const refuse = (why: string): Judgement => ({ ...NO_CHANGE, why });
  if (terms.without.includes(lever)) return refuse("you left it out");
  if (standing)
    return judgeOffers(
      one,
      offers.filter((offer) => includesOffer(standing.values, offer)),
    );
  const isNamed = terms.with.includes(lever);
  if (risk === "quality" && !isNamed) return refuse(`it can lower quality, so it takes --with ${lever}`);

  const least = isNamed ? Number.MIN_VALUE : WORTHWHILE_SHARE[risk] * sum(members.map(({ monthlyUsd }) => monthlyUsd));
  const judged = offers.map((offer) => judgeOffers(one, [offer]));
  const best = judged.toSorted((a, b) => b.saving.expected - a.saving.expected);
  const sound = (risk === "quality" ? judged : best).filter(({ why, saving }) => !why && saving.expected > 0);
  // For a single value the first sound offer is taken. For a list, each item is taken if the whole list stays sound.
  const taken: Fields[] = [];
  for (const { values } of sound) {
    const isSettled = Object.entries(values).some(([key, value]) => !Array.isArray(value) && key in joinValues(taken));
    if (!isSettled && !judgeOffers(one, [...taken, values]).why) taken.push(values);
  }
  const whole = judgeOffers(
    one,
    offers.filter((offer) => taken.some((values) => includesOffer(values, offer))),
  );
  if (taken.length > 0 && whole.saving.expected >= least) {
    const couldLose = !isNamed && whole.saving.low < -TOLERATED_LOSS * sum(members.map((member) => member.monthlyUsd));
    return couldLose ? { ...whole, why: "it could lose the team money" } : whole;
  }
  const wouldPay = ({ values }: Judgement): boolean =>
    members.some(({ priced }) =>
      priced?.offers.some(
        ({ id, shares }) => id === nameOffer(values) && (shares[0]?.expected ?? 0) >= WORTHWHILE_SHARE[risk],
      ),
    );
  return refuse(best.find((offer) => offer.why && wouldPay(offer))?.why ?? "it would save the team too little");
}

/** Chooses the first kind of delivery under which the offers, together, are safe for everybody. */
function judgeOffers(one: TeamLeverCase, offers: Fields[]): Judgement {
  const values = joinValues(offers);
  const judged = listRoutes(one, values).map((route) => ({ ...route, values, ...judgeRoute(one, offers, route) }));
  const chosen = judged.find(({ why }) => !why) ?? (judged.at(-1) as Judgement);
  // The mod gives way to the administrator's own value too.
  const standIns = one.terms.rollouts[one.lever]?.listStandIns?.(values, one.client) ?? [];
  return { ...chosen, why: one.terms.findConflict(one.client, [...chosen.settings, ...standIns]) ?? chosen.why };
}

function judgeRoute(
  { members }: TeamLeverCase,
  offers: Fields[],
  route: DeliveryChoice,
): Omit<Judgement, "values" | keyof DeliveryChoice> {
  const effects = members.map((member) => {
    const found = offers.map((offer) => member.priced?.offers.find(({ id }) => id === nameOffer(offer)));
    const obstacles = found.flatMap((offer) => (offer ? (offer.obstacle ?? []) : ("unknown" as const)));
    const reaching = found.flatMap((offer) => (offer && (offer.obstacle ?? "unproven") === "unproven" ? offer : []));
    const meters = (reaching[0]?.shares ?? []).map((_, meter) =>
      addRanges(reaching.map(({ shares }) => shares[meter] ?? NOTHING)),
    );
    const [share = NOTHING] = meters;
    const blocker = obstacles.find((obstacle) => !TOLERATED[route.delivery].includes(obstacle));
    return { ...member, share, blocker, loses: meters.some(({ expected }) => expected < -TOLERATED_LOSS) };
  });
  const blocker = effects.find((effect) => effect.blocker)?.blocker;
  const losers = effects.filter(({ loses }) => loses);
  const why =
    (blocker && `${OBSTACLE_WORDS[blocker]} ${namePeople(effects.filter((effect) => effect.blocker === blocker))}`) ??
    (losers.length > 0 ? `it would cost ${namePeople(losers)} more` : undefined);
  return {
    saving: addRanges(effects.map(({ share, monthlyUsd }) => scaleRange(share, monthlyUsd))),
    shares: effects.map(({ share }) => share.expected),
    why,
  };
}

/**
 * Lists the ways to deliver values, settings first, as they need nothing else on a machine. With a holdout no setting
 * replaces the mod, since a setting would affect the holdout too.
 */
function listRoutes({ lever, client, terms }: TeamLeverCase, values: Fields): DeliveryChoice[] {
  const installer = terms.installers.find((one) => one.lever === lever);
  const config: Config = { ...defaultConfig(), ...values, holdout_percent: terms.holdout };
  // The settings of the machine on which the policy is made must not affect it.
  const env = withPolicyView({ HOME: "/nonexistent", PATH: "" }, { hidden: [], hasPlugin: true });
  const settings = (installer?.settings?.({ client, config, env, installScope: "user" }) ?? [])
    .filter(({ value }) => value !== undefined)
    .map(({ path, value }) => ({ path, value }));
  const delivery = client.settings.policy?.isEnforced ? "enforced" : "default";
  if (settings.length > 0 || !client.load.mod) return [{ delivery, settings }];
  const standIns = terms.holdout === 0 && terms.rollouts[lever]?.listStandIns?.(values, client);
  return [...(standIns ? [{ delivery, settings: standIns } as const] : []), { delivery: "plugin", settings }];
}

function namePeople(members: TeamMember[]): string {
  const names = [...new Set(members.map(({ name }) => name))];
  const shown =
    names.length > NAMED_PEOPLE + 1
      ? [...names.slice(0, NAMED_PEOPLE), `${names.length - NAMED_PEOPLE} others`]
      : names;
  return new Intl.ListFormat("en-US").format(shown);
}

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
