/** Divides a history among the clients' profiles, each of which gets a plan. */
import { detect } from "../../clients/shared/detect.ts";
import { CLIENTS } from "../../clients/table.ts";
import { findBilling } from "../../core/billing.ts";
import type { Conversation } from "../../core/ledger.ts";
import type { ClientSetup } from "../../core/logs.ts";
import { AppliedRecord } from "../../install/applied-record.ts";
import { openInstallation } from "../../install/installation.ts";
import { isInProfile } from "../../install/profiles.ts";
import { type LearnedMeter, listKnownMeters } from "../../ledger/history/learned-meters.ts";
import { type ListedConversation, loadConversation } from "../../ledger/listing.ts";
import { cutToPeriod, type TimeLimits } from "../../ledger/threads.ts";
import type { Summary } from "../../ledger/totals.ts";
import type { Config } from "../../levers/table.ts";
import { memoized } from "../../lib/memoize.ts";
import type { Env } from "../../lib/values.ts";
import { openUser } from "../../project/user.ts";
import type { OpenLedger } from "../ledger.ts";
import { learnMeters } from "../meter/learn.ts";
import type { LeverSelection } from "./client-plan.ts";
import { type LoadedSamples, loadSamples, type ProfileInput } from "./load-samples.ts";
import { sumCosts } from "./sample.ts";

export const BILLINGS = ["api", "subscription"] as const;
export type Billing = (typeof BILLINGS)[number];

/** A history of which nothing is loaded yet. */
export interface PlanSource {
  /** Their totals hold only the causes that are in the prefix. */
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

export interface ProfileSample extends LoadedSamples {
  input: ProfileInput;
  /** The client's folder, where the environment names several. */
  folder?: string;
  /** The profile's values go into its own config file, so they need not agree with those of other plans. */
  isSeparate?: boolean;
  billingSource: "flag" | "logs" | "assumed";
}

type UnloadedProfile = Pick<ProfileSample, "input" | "folder" | "isSeparate">;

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
    // A plan needs only the prefix's causes. The others name every file that was read, and would double its memory.
    const causes = { ...own.causes, parts: own.causes.parts.filter(([cause]) => cause === "prefix") };
    if (own.rows.length > 0) listings.set({ ...facts, totals: { ...own, causes } }, listed);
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
  const profiles = found.map(({ input, ...place }) => {
    const { billing, billingSource } = chooseBilling(source, input.summaries, request.billing);
    const meter = source.meters.find(({ client, home }) =>
      input.summaries.some((one) => one.client === client && one.home === home),
    )?.meter;
    return { ...place, input: { ...input, billing, meter }, billingSource };
  });
  const samples = await loadSamples(
    source,
    profiles.map(({ input }) => input),
    request,
  );
  return profiles.map((profile, index) => ({ ...profile, ...(samples[index] as LoadedSamples) }));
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
  return found.flat().sort((a, b) => sumCosts(b.input.summaries) - sumCosts(a.input.summaries));
}
