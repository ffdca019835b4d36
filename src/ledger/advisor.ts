/**
 * A lever's part in the plan. It proposes values for its own keys in the user's config. Its simulation, its installer
 * and its hook all read those keys, so what is forecast is what runs.
 */

import type { Client } from "../core/client.ts";
import type { Conversation, Ledger } from "../core/ledger.ts";
import type { Risk } from "../core/lever.ts";
import type { ClientSetup } from "../core/logs.ts";
import type { Meter } from "../core/meters.ts";
import type { Env, Fields } from "../lib/values.ts";
import type { DecisionLog } from "../store/log-reader.ts";
import type { Section } from "../view/page.ts";
import type { Scenario } from "./capabilities.ts";
import type { Policy } from "./replay/policy.ts";
import type { Summary } from "./totals.ts";

/** Every ledger that an advisor is given holds one client's conversations, or a sample of them. */
export interface Advisor<Config> {
  stage: Stage;
  /**
   * Simulates the past conversations on the installed client with the user's present settings, as the baseline for
   * savings.
   */
  simulateBaseline?(ledger: Ledger, input: AdvisorInput<Config>): Ledger;
  /**
   * Proposes the settings that are worth trying, fitted to this history alone. It is empty if the lever does not apply.
   */
  propose(history: Ledger, input: AdvisorInput<Config>): Proposal<Config>[];
  /**
   * Returns the same conversations, in order, as they would have gone with a proposal's values, which are in the
   * config. It must use the live decision, with only the facts that the live hook has, and charge every cost that it
   * adds.
   */
  simulate?(ledger: Ledger, input: AdvisorInput<Config>, scenario: Scenario): Ledger;
  /**
   * Returns the lever's policy under the config, for the replay engine. A lever that acts on the cache or on compaction
   * has this in place of the two simulations. With the user's present config the policy is the baseline, and includes
   * what the installed client does by itself. `proposal` is given if the config holds its values. Its obstacle is then
   * ignored.
   */
  decide?(input: AdvisorInput<Config>, proposal?: Proposal<Config>): Policy;
  /** Lists what only the user can change, such as an unused MCP server. */
  listFindings?(ledger: Ledger, input: AdvisorInput<Config>): Finding[];
  /** Returns a finding's text, together with a quotation from its file as the file is now. */
  detailFinding?(finding: Pick<Finding, "text" | "path">): string;
  /**
   * Estimates what the lever has saved against this user's earlier settings, counting only effects that the logs show.
   * A conversation that went as it would have before saves nothing. Undefined while there is no evidence.
   */
  estimateSaving?(observed: Observed, input: AdvisorInput<Config>): Realised | undefined;
  appendix?: Appendix<Config>;
}

/** A lever's own fields and sections at the end of a forecast, and its advice for `setup`. They cover every client. */
export interface Appendix<Config, Fields = object> {
  /**
   * `bill` is in USD, and null if nothing is priced. `countOf` says how many conversations a sampled one stands for.
   */
  describe(
    ledger: Ledger,
    context: { config: Config; clients: Client[]; countOf(conversation: Conversation): number },
    bill: number | null,
  ): { fields: Fields; recommendation: Recommendation };
  render(fields: Fields, root: string, isBrief: boolean): Section[];
}

export interface Recommendation {
  verdict: "pays" | "will not pay" | "no data";
  text: string;
  /** The command to run. It is set only if the verdict is "pays". */
  command?: string;
  /** The flags of that command. */
  setup?: { client?: string; mode?: string } & Record<string, string | number | undefined>;
}

/** Simulations run in this order, since each changes what the later ones see. */
export const STAGES = ["content", "compaction", "requests", "lifetime", "pings"] as const;
export type Stage = (typeof STAGES)[number];

export interface AdvisorInput<Config> {
  client: Client;
  /**
   * The installed version. It is undefined if the client is not installed, and the newest known version is then
   * assumed.
   */
  version: string | undefined;
  config: Config;
  /** The environment, for reading the user's present settings. */
  env: Env;
  /** How the user pays now, as they say or as their latest logged conversation shows. */
  billing?: ClientSetup["billing"];
  /** How the user's subscription counts tokens, if their logged percentages have shown that. */
  meter?: Meter;
  /** In a plan: every conversation of the history, of which the ledger may be a sample. */
  summaries?: Summary[];
}

export interface Proposal<Config> {
  /** Top-level keys of the user's config. */
  values: Partial<Config>;
  /** The change, in the user's words: "Keep the cache for an hour". */
  change: string;
  /** The risk of this proposal, if it differs from the lever's. */
  risk?: Risk;
  /** What the user gives up or should know, such as that it sends billed requests. */
  caveat?: string;
  /** What the simulation assumes and cannot know. */
  assumption?: string;
  /** Where only a flag or a variable works: what the user must run or set. `optimize` prints it, and applies nothing. */
  manualStep?: string;
  /** It extends the lever to more, such as a model that the user has begun to use, so it is taken although that is applied. */
  isAddition?: boolean;
  /** The proposal is taken only if the user names the lever, as when it undoes a value that they chose. */
  needsConsent?: boolean;
  /** Why the proposal cannot be applied, such as a managed setting or a value that the user chose. */
  obstacle?: string;
  /** The obstacle is the user's own value in the setting that the lever writes, so `--with` or `--set` lifts it. */
  isReplaceable?: boolean;
}

export interface Finding {
  /** The text is stored with the plan, so it must not quote a file. */
  text: string;
  /** The file that `detailFinding` quotes. */
  path?: string;
  /** What the user can run to change it. */
  command?: string;
  /** What the finding cost over the whole history. Undefined if that cannot be priced. */
  usd: number | undefined;
}

/** What happened around the time at which a lever was applied. */
export interface Observed {
  before: Ledger;
  /**
   * The conversations since the lever was applied, except the holdout. A long history comes in batches, whose savings
   * are added up.
   */
  after: Ledger;
  log: DecisionLog;
  /** What the user's config had for the lever's keys, where it had anything. */
  formerValues?: Fields;
  /** The client's settings that the lever wrote, each with the user's former value if there was one. */
  written?: { path: string[]; former: unknown }[];
  /** The present policy of every lever that has one, which gives the rules that would still hold without this lever. */
  standing?: Policy[];
  /** The lever's settings, hook or mod are gone, and it is not known since when. */
  isLost?: boolean;
}

export interface Realised {
  /** The saving, net of every cost that the lever added, so it can be negative. */
  usd: number;
  /** The saving if all that is assumed were in the lever's favour. The default is `usd`. */
  bestUsd?: number;
  /** In how many conversations the lever acted. The default is the number that `without` changes. */
  conversations?: number;
  /** What was observed: "41 of 44 requests after a pause found the cache". */
  evidence: string;
  /** `after` as it would have gone without the lever. Earlier stages are judged on that, so that the savings add up. */
  without?: Ledger;
}
