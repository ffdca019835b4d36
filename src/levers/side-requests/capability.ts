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
  /** Its name in the config, in the plural. */
  id: string;
  /** What the user no longer gets once it is off. */
  loss: string;
  /** It can be sent once a turn has been over for this long. */
  delayMilliseconds: number;
  /** What switches it off in the user's settings. */
  setting: Pick<Setting, "path" | "value">;
  /** What switches it off for one conversation, where anything does. */
  variables?: Record<string, string>;
  /** The arguments that make the client send it without a terminal, and a text that only its request holds. */
  trial?: { args: string[]; mark: string };
}

export interface SideRequests {
  kinds: SideRequest[];
  findUserSettings(env: Env): string;
  /** Whether the user's present settings switch it on or off, and where. Undefined where the client's default holds. */
  findChoice(kind: SideRequest, env: Env): SideChoice | undefined;
}

export interface SideChoice {
  isOn: boolean;
  source: string;
  isUserSetting: boolean;
}

/** The request for a conversation's title. Unlike the others it is sent once, and without the context. */
export interface Titles {
  /** What a forecast of them cannot know. */
  assumption?: string;
  isLogged(aside: Aside): boolean;
  isRequest(request: ModelRequest): boolean;
  /** Undefined where the client's default holds, which is to send them. */
  findChoice(env: Env): SideChoice | undefined;
  declareOff(env: Env): ClientSetting;
}
