/** Requests that a client sends by itself between turns, each with the whole context. */

import type { ClientSetting, Setting } from "../../core/desired.ts";
import type { ModelRequest } from "../../core/driver.ts";
import type { Aside } from "../../core/ledger.ts";
import type { Env } from "../../lib/values.ts";

declare module "../../core/client.ts" {
  interface Capabilities {
    sideRequests: SideRequests;
    titles: Titles;
  }
}

export interface SideRequest {
  /** The kind's name in the config, in the plural. */
  id: string;
  /** What the user no longer gets once this kind is off. */
  loss: string;
  /** The request can be sent once a turn has been over for this long. */
  delayMilliseconds: number;
  /** The value in the user's settings that switches this kind off. */
  setting: Pick<Setting, "path" | "value">;
  /** The variables that switch this kind off for one conversation, if there are any. */
  variables?: Record<string, string>;
  /**
   * The arguments that make the client send this kind without a terminal, and a text that only such a request holds.
   */
  trial?: { args: string[]; mark: string };
}

export interface SideRequests {
  kinds: SideRequest[];
  findUserSettings(env: Env): string;
  /**
   * Whether the user's present settings switch a kind on or off, and where. Undefined if the client's default holds.
   */
  findChoice(kind: SideRequest, env: Env): SideChoice | undefined;
}

export interface SideChoice {
  isOn: boolean;
  source: string;
  isUserSetting: boolean;
}

/** The request for a conversation's title. Unlike the others it is sent once, and without the context. */
export interface Titles {
  /** What a forecast of title requests cannot know. */
  assumption?: string;
  isLogged(aside: Aside): boolean;
  isRequest(request: ModelRequest): boolean;
  /** Undefined where the client's default holds, which is to send them. */
  findChoice(env: Env): SideChoice | undefined;
  declareOff(env: Env): ClientSetting;
}
