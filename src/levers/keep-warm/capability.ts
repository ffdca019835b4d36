/** A client that can keep its own cache warm, in a mode that a setting chooses. */

import type { ClientSetting } from "../../core/desired.ts";
import type { ToolInvocation } from "../../core/hooks.ts";
import type { Conversation, Thread } from "../../core/ledger.ts";
import type { PlanAction } from "../../core/pause.ts";
import type { Env } from "../../lib/values.ts";

declare module "../../core/client.ts" {
  interface Capabilities {
    warming: Warming;
  }
}

/** A mode is the value of the client's key in our config. Where a mode is undefined, the client sends no pings. */
export interface Warming {
  /** The modes that the config accepts, and what they mean, for the config's reference. */
  modes: string[];
  meaning: string;
  /** The modes that a plan may recommend, each with the change in the user's words. */
  recommended: Record<string, string>;
  /** The mode where nothing is set. Without a version, the newest is meant. */
  findDefault?(version: string | undefined): string | undefined;
  /** What decides the mode when the client starts in `cwd`, or in no project. Undefined if nothing is set. */
  findChoice(cwd: string | undefined, env: Env): WarmingChoice | undefined;
  /** When the client pings for a thread in a mode. Undefined if it never does. */
  decide(mode: string, thread: Thread, conversation: Conversation): PingRules | undefined;
  listSettings(mode: string, env: Env): ClientSetting[];
  /** Returns the mode that a former value of the setting in `listSettings` stood for. */
  readMode(value: unknown): string | undefined;
  /** The client's logs leave the pings out, so they are inferred from the mode. */
  hidesPings?: boolean;
  /** A mode that pings within seconds, a tool call that lasts long enough, and a text that only a ping holds. */
  trial?: { mode: string; call: ToolInvocation; mark: string };
}

export interface PingRules {
  planPing: PlanAction;
  /** No ping is due sooner after a request than this. The default is half of the lifetime. */
  firstPingMilliseconds?: number;
}

export interface WarmingChoice {
  mode: string | undefined;
  /** The setting, and where it is. */
  source: string;
  /** The choice is in the setting that `listSettings` writes. */
  isUserSetting: boolean;
}
