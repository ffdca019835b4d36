/** What the router needs to know about a client. */
import type { Effort, Pair, Tier } from "../levers/router/terms.ts";
import type { Finished } from "../lib/scratch.ts";
import type { Env, Fields } from "../lib/values.ts";
import type { Adapter } from "./client.ts";
import type { Tokens } from "./prices.ts";

/** The models that a child can be given, the client's favourite first, each with its efforts. */
export type Catalogue = Record<string, Effort[]>;

export interface Router {
  id: "claude" | "codex";
  adapter: Adapter;
  families: Record<Tier, string>;
  /** As of the version that the tests run. */
  knownCatalogue: Catalogue;
  /** For a client whose catalogue must be asked for. Throws a UserError if it cannot be had. */
  fetchCatalogue?(env: Env): Promise<Catalogue>;
  /** Why a child would not get the model that it is given, if it would not. */
  obstacle?(env: Env): string | undefined;
  aliasOf?(id: string): string | undefined;

  /** The payload's key for the id of the user's turn. */
  turnKey: string;
  /** The model and effort that a transcript's row shows the main conversation to run on. */
  running: { mark: string; of(row: Fields): Running | undefined };
  howToSwitch(pair: Pair): string;

  /** What a child's first request holds before its task. */
  childStartTokens: number;
  /** Tells the model where a task name goes. */
  spawnHint: string;
  /** Undefined for a call that starts no child. */
  spawnIn(tool: string, input: Fields): Spawn | undefined;
  /** The reply that starts the child on this pair. */
  assign(input: Fields, pair: Pair): Fields;
  classifier(): Promise<ClassifierClient>;
}

export interface Running {
  model: string;
  effort: string | undefined;
}

export interface Spawn {
  /** The text that starts with its task name, if it has one. */
  label: string;
  message: string;
  /** An argument that would override the routed model. */
  conflict?: string;
}

export interface Question {
  pair: Pair;
  instructions: string;
  schema: Fields;
  /** An empty folder, for files that the call needs. */
  folder: string;
  transcript: string | undefined;
  env: Env;
}

/** How to put one question to a model through the client, with no hooks, tools or saved history. */
export interface ClassifierClient {
  executable: string;
  /** The prompt comes on stdin. */
  args(question: Question): Promise<string[]>;
  read(finished: Finished): { answer: string | undefined; model?: string; tokens: Tokens | undefined };
}
