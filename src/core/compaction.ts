/**
 * How a client compacts a conversation, replacing its history with a summary. A window is the value of the client's own
 * setting. A point is the size of context, in tokens, past which it then compacts.
 */
import type { Env } from "../lib/values.ts";
import type { ClientSetting, Setting } from "./desired.ts";
import type { Conversation } from "./ledger.ts";

export interface Compaction {
  /** The range of windows that the config accepts. A larger window would raise a model's default. */
  minimum: number;
  maximum: number;
  /** The windows that a plan may recommend. */
  recommended: number[];
  /** What a window does, for the config's reference. */
  meaning: string;
  /** The client compacts this many tokens before the context fills the window. */
  reserve: number;
  /** The client's request for a summary cannot read the cache. */
  summarisesCold?: boolean;
  /** The request for a summary has only this many characters of each tool result. */
  summarisedResultLength?: number;
  /** How many of a context's latest tokens the client keeps beside the summary. */
  keptTokens?: number;
  /** Returns the default point, given the largest prompt that a thread sent, or Infinity if it is not known. */
  findDefaultPoint(model: string, largestPrompt: number, conversation: Conversation, env: Env): number;
  /**
   * Lists the settings that move the point for a client that starts in `cwd`, highest precedence first. `model` is the
   * model that the client runs, if that is known.
   */
  listOverrides(cwd: string | undefined, env: Env, model?: string): PointOverride[];
  /** Where the user's window is written. Absent for a client that has no such setting. */
  locateSetting?(env: Env): { file: string; path: string[] };
  /** Replaces `locateSetting` for a client on which each model has a setting of its own. */
  perModel?: ModelWindows;
  /** The client's own setting for compacting when a turn ends. A client with a mod uses the mod instead. */
  turnSetting?: TurnSetting;
  /** Describes the setting, if any, that forbids the client to compact between turns on its own. */
  findOptOut?(cwd: string | undefined, env: Env): string | undefined;
  /** The variable with which the mod gives one conversation a window. */
  variable?: string;
  /** For a client with no window setting: describes how to start it so that these conversations get a window. */
  describeManualStep?(window: number, conversations: Conversation[]): string | undefined;
  /** Whether the user of this run can rewind and then compact before the transcript shows the rewind. */
  mayHideRewind?(env: Env): boolean;
  /** The arguments that start the client on a model whose default point is above the recommended windows. */
  trialArgs?: string[];
  /** What differs in the version that this user has. */
  adapt?(env: Env): Pick<Compaction, "summarisesCold" | "summarisedResultLength" | "keptTokens">;
}

/** A name is a model's with its provider, as the client's settings spell it. */
export interface ModelWindows {
  /** Undefined for a logged model that can be given no window, as when its limit is unknown. */
  nameModel(model: string, conversation: Conversation, env: Env): string | undefined;
  /** Lists the settings that give a model this window, or none if it already compacts that early by default. */
  listSettings(name: string, window: number, env: Env): ClientSetting[];
  /** The point that a model had while the key at `path` had this value. Undefined if that key is not the model's window. */
  readPoint(name: string, path: string[], value: unknown, env: Env): number | undefined;
  /** Finds a project's setting for all models that would stop doing its job once the user's model had this window. */
  findUpsetChoice(name: string, window: number, cwd: string, env: Env): PointOverride | undefined;
  /** The name of the model that a trial starts on. Its limit must be known in a scratch home. */
  trialModel: string;
}

/** A setting whose value is a percentage of each model's context. */
export interface TurnSetting {
  /** The tokens that 100% stands for on a model. `loggedWindow` is the context's size as a log gives it. */
  findFullTokens(model: string, loggedWindow?: number): number;
  /** A model that trials can use on every version of the client that has the setting. */
  trialModel: string;
  declare(env: Env): Pick<Setting, "file" | "path" | "needs">;
  /** Reads the value in effect for a client that starts in `cwd`, and what 100% stands for on its first model. */
  readInEffect(cwd: string | undefined, env: Env): TurnSettingInEffect;
}

export interface TurnSettingInEffect {
  percent: unknown;
  /** The setting and its place, in words. Undefined where nobody has set it. */
  source: string | undefined;
  /** The value is the machine's default, which a value in the user's own file would override. */
  isMachineDefault: boolean;
  fullTokens: number;
}

export interface PointOverride {
  /** Infinity if the client never compacts, or if the setting does not tell when. */
  point: number;
  /** The setting and its place, in words. */
  source: string;
  /** The model that the override applies to, if it applies to only one. */
  model?: string;
  /** The model's name in `perModel`, where the same model on another provider has another setting. */
  name?: string;
  /** The override is the setting that `locateSetting` or `perModel` names. */
  isUserWindow?: boolean;
  /** A short name for a choice that the user can agree to overrule. */
  id?: string;
  /** The override follows from the model on which the client starts. */
  isChosenModel?: boolean;
  /** The point counts only what a context has grown by since its first request. */
  isAfterPrefix?: boolean;
}

/** Something that the user said or did to direct the agent. No text is truncated. */
export type UserInput =
  | UserMessage
  /** A command that the client ran itself, with its arguments. */
  | { kind: "command"; text: string }
  /** The questions that the agent asked with a tool, and their answers. */
  | { kind: "answer"; text: string }
  /** `call` names the tool call, and `text` is the comment that came with the decision. */
  | { kind: "refusal" | "approval"; call: string; text?: string }
  | { kind: "interruption" };

export interface UserMessage {
  kind: "message";
  text: string;
  /** The last paragraph of the agent's previous reply, if that paragraph asked a question. */
  question?: string;
  /** How many images or documents came with the message. */
  attachments?: number;
  /** The message was sent while the agent worked, so it adds to the previous request. */
  isQueued?: boolean;
  /** The client has kept the message in the context. */
  isKept?: boolean;
}

/** What a transcript shows of the main conversation, on the branch that the model is on. Each list is oldest first. */
export interface Recollection {
  /** The user's latest inputs, with no gap between the first of them and now. */
  inputs: UserInput[];
  changedFiles: string[];
  /** The command that ran last, if it failed and the agent is still at work on the same request. */
  failingCommand: string | undefined;
  /** How often the conversation has been compacted. A client that calls our hook before each compaction may omit it. */
  compactions?: number;
}

export type Recall = (transcript: string) => Recollection;

export const QUESTION_MARKS = "?？؟";

/** Whether a reply leaves a question open: its last paragraph asks one, or the paragraph before a closing list does. */
export function endsInQuestion(reply: string): boolean {
  const paragraphs = reply.trim().split(/\n\s*\n/);
  const lastProse = paragraphs.findLastIndex((text) => !/^\s*(?:[-*•]|\w[.)])\s/.test(text));
  return paragraphs.slice(Math.max(0, lastProse)).some((text) => /\?[*_"”')]*(?:\s|$)|[？؟]/.test(text));
}
