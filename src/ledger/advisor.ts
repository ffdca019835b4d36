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
import type { Outlook } from "./capabilities.ts";
import type { Policy } from "./replay/policy.ts";
import type { Summary } from "./totals.ts";

/** Every ledger that an advisor is given holds one client's conversations, or a sample of them. */
export interface Advisor<Config> {
  stage: Stage;
  /** The past as it would go on the installed client, with the user's present settings. Savings count from there. */
  modernise?(ledger: Ledger, situation: Situation<Config>): Ledger;
  /** The settings that are worth trying, fitted to this history alone. None where the lever does not apply. */
  propose(history: Ledger, situation: Situation<Config>): Proposal<Config>[];
  /**
   * The same conversations, in order, as they would have gone with a proposal's values, which the situation's config
   * now has. It uses the live decision, with only the facts that the live hook has, and charges all that it adds.
   */
  simulate?(ledger: Ledger, situation: Situation<Config>, outlook: Outlook): Ledger;
  /**
   * In place of `modernise` and `simulate`, for a lever that acts on the cache or on compaction: its decisions under the
   * situation's config, for the replay engine. With the user's present config they are the baseline, and include what
   * the installed client does by itself. `proposal` is given when the config holds its values, and what it names as an
   * obstacle is then left out of account.
   */
  decide?(situation: Situation<Config>, proposal?: Proposal<Config>): Policy;
  /** What only the user can change, such as an unused MCP server. */
  listFindings?(ledger: Ledger, situation: Situation<Config>): Finding[];
  /** A finding's text, with what it quotes from its file as that is now. */
  detailFinding?(finding: Pick<Finding, "text" | "path">): string;
  /**
   * What the lever has saved, only where the logs show its effect, and against what this user had before. Conversations
   * that go as they did before save nothing. Undefined while there is nothing to go on.
   */
  realise?(observed: Observed, situation: Situation<Config>): Realised | undefined;
  appendix?: Appendix<Config>;
}

/** A lever's own fields and sections at the end of a forecast, and its advice for `setup`. They cover every client. */
export interface Appendix<Config, Fields = object> {
  /** `bill` is in USD, and null if nothing is priced. In a sample, a conversation stands for `countOf` it. */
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
  /** Only with "pays". */
  command?: string;
  /** The flags of that command. */
  setup?: { client?: string; mode?: string } & Record<string, string | number | undefined>;
}

/** Simulations run in this order, since each changes what the later ones see. */
export const STAGES = ["content", "compaction", "requests", "lifetime", "pings"] as const;
export type Stage = (typeof STAGES)[number];

export interface Situation<Config> {
  client: Client;
  /** The installed version. Undefined if none is installed, where the newest known one stands in. */
  version: string | undefined;
  config: Config;
  /** For reading the user's present settings. */
  env: Env;
  /** How the user pays now, as they say or as their latest logged conversation shows. */
  billing?: ClientSetup["billing"];
  /** How their subscription counts tokens, once their own percentages have shown that. */
  meter?: Meter;
  /** In a plan: every conversation of the history, of which the ledger may be a sample. */
  summaries?: Summary[];
}

export interface Proposal<Config> {
  /** Top-level keys of the user's config. */
  values: Partial<Config>;
  /** The change, in the user's words: "Keep the cache for an hour". */
  change: string;
  /** Where it differs from the lever's own. */
  risk?: Risk;
  /** What the user gives up or should know, such as that it sends billed requests. */
  caveat?: string;
  /** What the simulation assumes and cannot know. */
  assumption?: string;
  /** Where only a flag or a variable works: what the user must run or set. `optimize` prints it, and applies nothing. */
  manualStep?: string;
  /** It extends the lever to more, such as a model that the user has begun to use, so it is taken although that is applied. */
  isAddition?: boolean;
  /** It is taken only when the user names the lever, as when it undoes a value that they chose. */
  needsConsent?: boolean;
  /** Why it cannot be applied, such as a managed setting or a value that the user chose. */
  obstacle?: string;
  /** The obstacle is the user's own value in the setting that the lever writes, so `--with` or `--set` lifts it. */
  isReplaceable?: boolean;
}

export interface Finding {
  /** It is stored with the plan, so it quotes no file. */
  text: string;
  /** The file that `detailFinding` quotes. */
  path?: string;
  /** What the user can run to change it. */
  command?: string;
  /** What it cost over the whole history. Undefined if that cannot be priced. */
  usd: number | undefined;
}

/** What happened around the time at which a lever was applied. */
export interface Observed {
  before: Ledger;
  /** The conversations since, without those in the holdout. A long history comes in batches, whose savings are added up. */
  after: Ledger;
  log: DecisionLog;
  /** What the user's config had for the lever's keys, where it had anything. */
  formerValues?: Fields;
  /** The client's settings that the lever wrote, each with the user's former value if there was one. */
  written?: { path: string[]; former: unknown }[];
  /** Every deciding lever's present policy, for the rules that would still hold without this lever. */
  standing?: Policy[];
  /** Its settings, hook or mod are gone, and it is not known since when. */
  isLost?: boolean;
}

export interface Realised {
  /** Net of all that the lever added, so it can be negative. */
  usd: number;
  /** The saving if all that is assumed were in the lever's favour. The default is `usd`. */
  bestUsd?: number;
  /** In how many conversations it acted. The default is those that `without` changes. */
  conversations?: number;
  /** What was observed: "41 of 44 requests after a pause found the cache". */
  evidence: string;
  /** `after` as it would have gone without the lever. Earlier stages are judged on that, so that the savings add up. */
  without?: Ledger;
}
