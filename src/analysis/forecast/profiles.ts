/** Divides a history among the clients' profiles, each of which gets a plan, and loads the sample that each plan replays. */
import { detect } from "../../clients/shared/detect.ts";
import { CLIENTS } from "../../clients/table.ts";
import { findBilling } from "../../core/billing.ts";
import type { Conversation } from "../../core/ledger.ts";
import type { ClientSetup } from "../../core/logs.ts";
import type { Project } from "../../core/project.ts";
import { AppliedRecord } from "../../install/applied-record.ts";
import { openInstallation } from "../../install/installation.ts";
import { isInProfile } from "../../install/profiles.ts";
import type { AdvisorInput } from "../../ledger/advisor.ts";
import { type LearnedMeter, listKnownMeters } from "../../ledger/history/learned-meters.ts";
import { type ListedConversation, loadConversation } from "../../ledger/listing.ts";
import { cutToPeriod, type TimeLimits } from "../../ledger/threads.ts";
import type { Summary } from "../../ledger/totals.ts";
import { type Config, LEVERS } from "../../levers/table.ts";
import { memoized } from "../../lib/memoize.ts";
import { collectIfLarge } from "../../lib/memory.ts";
import { sum } from "../../lib/statistics.ts";
import type { Env } from "../../lib/values.ts";
import { openUser } from "../../project/user.ts";
import type { OpenLedger } from "../ledger.ts";
import { learnMeters } from "../meter/learn.ts";
import {
  assessLever,
  isNamed,
  isWorthwhile,
  type LeverAssessment,
  type LeverSelection,
  skipLever,
} from "./client-plan.ts";
import { loadAdvisedLevers } from "./levers.ts";
import { countSteps, type Draw, drawAll, drawSample, sumCost } from "./sample.ts";
import { MEMORY_LIMIT_BYTES } from "./simulator.ts";
import { type LoadedDraw, Study } from "./study.ts";

export const BILLINGS = ["api", "subscription"] as const;
export type Billing = (typeof BILLINGS)[number];

/** A history of which nothing is loaded yet. */
export interface PlanSource {
  summaries: Summary[];
  /** The profiles whose subscriptions' meters are known. */
  meters: LearnedMeter[];
  load(summary: Summary): Conversation;
  /** The conversations that are loaded afterwards have these levers' notes. */
  takeNotes(levers: string[], summaries: Summary[]): Promise<void>;
}

export interface PlanRequest {
  config: Config;
  env: Env;
  selection: LeverSelection;
  /** The billing that the user stated, which overrides what the logs suggest. */
  billing?: Billing;
  /** Takes a lever's notes for the whole sample even if it will not pay, so that its own figures are complete. */
  isDetailed?: boolean;
  /** The clients' versions, by id, so that no client has to be started to ask. */
  versions?: Map<string, string | undefined>;
  /** The plan will be made with this very selection, so its search may begin while another thread takes notes. */
  mayBeginSearch?: boolean;
}

export interface ProfileSample {
  input: AdvisorInput<Config> & { summaries: Summary[] };
  /** The client's folder, where the environment names several. */
  folder?: string;
  /** The profile's values go into its own config file, so they need not agree with those of other plans. */
  isSeparate?: boolean;
  billingSource: "flag" | "logs" | "assumed";
  sample: LoadedDraw[];
  /** The conversations that have levers' notes: the sample, or a smaller one. */
  noted: LoadedDraw[];
  /** The levers that were judged without the whole sample's notes, and stay out of the search. */
  screened: LeverAssessment[];
  /** The search on `sample`, if it has been begun with the request's selection. */
  study?: Study;
}

type UnloadedProfile = Pick<ProfileSample, "input" | "folder" | "isSeparate">;

/**
 * A sample's size in steps. A history of up to `whole` is used whole. In a longer one the profiles share `steps`, and
 * each gets at least `least`.
 */
interface SampleBudget {
  whole: number;
  steps: number;
  least: number;
}

const REPLAY_BUDGET: SampleBudget = { whole: 12_000, steps: 5000, least: 1000 };
/** The sample for notes is small, since taking them reads a log's text again, which costs far more than a replay. */
const NOTES_BUDGET: SampleBudget = { whole: 4000, steps: 800, least: 200 };

export function openPlanSource(
  ledger: OpenLedger,
  limits: TimeLimits,
  meters = listKnownMeters(learnMeters(ledger)),
): PlanSource {
  const { conversations, totals, takeNotes } = ledger;
  const listings = new Map<Summary, ListedConversation>();
  // None of our settings applies to a conversation in another app.
  const reachable = conversations.filter(({ isInApp }) => !isInApp);
  for (const [listed, own] of totals.listWithin(reachable, limits)) {
    const { loadThreads, revision, ...facts } = listed;
    if (own.rows.length > 0) listings.set({ ...facts, totals: own }, listed);
  }
  return {
    summaries: [...listings.keys()],
    meters,
    load(summary) {
      const conversation = loadConversation(listings.get(summary) as ListedConversation);
      return { ...conversation, threads: cutToPeriod(conversation.threads, limits) };
    },
    takeNotes,
  };
}

/** Loads the profiles, the dearest first, so that it decides the keys that clients share. */
export async function loadProfiles(source: PlanSource, request: PlanRequest): Promise<ProfileSample[]> {
  const found = await listProfiles(source.summaries, request, request.versions);
  const [steps, bill] = [countSteps(source.summaries), sum(source.summaries.map(sumCost))];
  const drawn = found.map((profile) => {
    const all = drawAll(profile.input.summaries);
    const draw = (budget: SampleBudget): Draw[] =>
      steps <= budget.whole
        ? all
        : drawSample(all, Math.max(budget.least, (budget.steps * sumBill(profile.input)) / (bill || 1)));
    return { ...profile, large: draw(REPLAY_BUDGET), small: draw(NOTES_BUDGET) };
  });
  const trials = drawn.flatMap(({ large, small }) => (small.length < large.length ? small : []));
  // A first reading of a long history leaves much garbage, and taking notes starts another thread.
  collectIfLarge(MEMORY_LIMIT_BYTES);
  const profiles: ProfileSample[] = [];
  for (const { input, large, small, ...place } of drawn) {
    const { billing, billingSource } = chooseBilling(source, input.summaries, request.billing);
    const meter = source.meters.find(({ client, home }) =>
      input.summaries.some((one) => one.client === client && one.home === home),
    )?.meter;
    const billed = { ...input, billing, meter };
    const loaded = await loadSample(source, billed, request, { large, small, trials });
    profiles.push({ ...place, input: billed, billingSource, ...loaded });
  }
  return profiles;
}

/**
 * Loads a profile's samples. A lever that needs notes is first tried on the small sample, and gets the large sample's
 * notes only if it may pay. One that trades quality is never recommended, so it gets none unless it is named or on.
 * `trials` are every profile's small samples, whose notes are taken in one reading.
 */
async function loadSample(
  source: PlanSource,
  input: AdvisorInput<Config>,
  { selection, env, isDetailed, mayBeginSearch }: PlanRequest,
  { large, small, trials }: Record<"large" | "small" | "trials", Draw[]>,
): Promise<Pick<ProfileSample, "sample" | "noted" | "screened" | "study">> {
  const load = (draws: Draw[]): LoadedDraw[] =>
    draws.map((draw) => ({ ...draw, conversation: source.load(draw.summary) }));
  const loadWithNotes = async (draws: Draw[], ids: string[], noted = draws): Promise<LoadedDraw[]> => {
    await source.takeNotes(
      ids,
      noted.map(({ summary }) => summary),
    );
    return load(draws);
  };
  const levers = await loadAdvisedLevers(selection);
  const project: Project<Config> = { ...openUser(env), config: input.config };
  const needing = levers.filter(({ id }) => LEVERS.some((one) => one.id === id && one.load.notes));
  const {
    asked = [],
    unasked = [],
    doubtful = [],
  } = Object.groupBy(needing, ({ id, risk }) => {
    if (isNamed(id, selection)) return "asked";
    if (risk === "quality") return LEVERS.find((one) => one.id === id)?.isOn?.(project) ? "asked" : "unasked";
    return small.length < large.length ? "doubtful" : "asked";
  });
  const terms = { ...selection, settled: {} };
  // A doubtful lever seldom pays, so the search usually needs no notes, and this work is not wasted.
  const beginSearch = async (): Promise<{ sample: LoadedDraw[]; study: Study }> => {
    const sample = load(large);
    const study = new Study(sample, levers, input);
    for (const lever of levers) if (!needing.includes(lever)) assessLever(study, lever, terms);
    return { sample, study };
  };
  const doubtfulIds = doubtful.map(({ id }) => id);
  const [trial, begun] = await Promise.all([
    doubtful.length > 0 ? loadWithNotes(small, doubtfulIds, trials) : [],
    mayBeginSearch && doubtful.length > 0 && asked.length === 0 && !isDetailed ? beginSearch() : undefined,
  ]);
  const trialStudy = new Study(trial, levers, input);
  const rejected = doubtful
    .map((lever) => assessLever(trialStudy, lever, terms))
    .filter(({ alone, risk }) => !isWorthwhile(alone, risk));
  const wanted = [...asked, ...doubtful]
    .map(({ id }) => id)
    .filter((id) => isDetailed || !rejected.some(({ lever }) => lever.id === id));
  const { sample, study } =
    begun && wanted.length === 0 ? begun : { sample: await loadWithNotes(large, wanted), study: undefined };
  return {
    sample,
    study,
    noted: rejected.length > 0 && !isDetailed ? trial : sample,
    screened: [...rejected, ...unasked.map(skipLever)],
  };
}

/**
 * Chooses the billing: as given, or that of the latest conversation, or else of the latest that shows how it was
 * billed.
 */
function chooseBilling(
  source: PlanSource,
  summaries: Summary[],
  given: Billing | undefined,
): { billing: ClientSetup["billing"]; billingSource: ProfileSample["billingSource"] } {
  if (given) return { billing: given === "api" ? "key" : given, billingSource: "flag" };
  const latestFirst = summaries.toSorted((a, b) => (b.totals.end ?? 0) - (a.totals.end ?? 0));
  const billing =
    (latestFirst[0] && findBilling(source.load(latestFirst[0]))) ??
    latestFirst.find(({ setup }) => setup.billing)?.setup.billing;
  return { billing, billingSource: billing ? "logs" : "assumed" };
}

/**
 * Lists each profile that has conversations and, if a lever is named, every other profile on this machine. `versions`,
 * by client, avoids starting each client to ask for its version.
 */
export async function listProfiles(
  all: Summary[],
  { config, env, selection }: PlanRequest,
  versions?: Map<string, string | undefined>,
): Promise<UnloadedProfile[]> {
  const addsInstalled = Boolean(selection.only?.length || selection.with?.length);
  const installation = await openInstallation(openUser(env, []), env);
  const record = new AppliedRecord(installation);
  const found = await Promise.all(
    CLIENTS.map(async (client): Promise<UnloadedProfile[]> => {
      const summaries = all.filter((one) => one.client === client.id);
      const installed = !versions && (summaries.length > 0 || addsInstalled) ? await detect(client, env) : undefined;
      const whole = { client, version: versions?.get(client.id) ?? installed?.version, summaries, config, env };
      const named = installation.configurable.filter(({ id, profile }) => id === client.id && profile?.isNamed);
      const parts = named.flatMap((one) => {
        const { folder, env: narrowed } = one.profile ?? {};
        if (!folder || !narrowed) return [];
        const isIn = memoized((home: string | undefined) => isInProfile({ home }, one, folder, env));
        const own = summaries.filter(({ home }) => isIn(home));
        return {
          input: { ...whole, summaries: own, config: record.readProfileConfig(one, config), env: narrowed },
          folder: named.length > 1 ? folder : undefined,
          isSeparate: record.isSeparate(one),
        };
      });
      return (named.length > 0 ? parts : [{ input: whole }]).filter(
        ({ input }) => input.summaries.length > 0 || (installed && addsInstalled),
      );
    }),
  );
  return found.flat().sort((a, b) => sumBill(b.input) - sumBill(a.input));
}

function sumBill({ summaries }: ProfileSample["input"]): number {
  return sum(summaries.map(sumCost));
}
