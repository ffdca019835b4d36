/** A client's models by tier and effort, and how to put a question to one of them. */

import type { Effort } from "../../core/model-settings.ts";
import type { Tokens } from "../../core/prices.ts";
import type { Finished } from "../../lib/scratch.ts";
import type { Env, Fields } from "../../lib/values.ts";

declare module "../../core/client.ts" {
  interface Capabilities {
    routing: Routing;
  }
}

/** The models that a child can be given, in the client's order of preference, each with its efforts. */
export type Catalogue = Record<string, Effort[]>;

/** A model as the client lists it, before it is checked. */
export type CatalogueEntry = [id: unknown, efforts: unknown];

export interface Routing {
  families: Record<Tier, string>;
  /** The catalogue of the version that the tests run. */
  knownCatalogue: Catalogue;
  /** Asks the client for its catalogue, if that varies. Throws a UserError if the client does not give one. */
  fetchCatalogue?(env: Env): Promise<CatalogueEntry[]>;
  /** Why a child would not get the model that it is given, if it would not. */
  obstacle?(env: Env): string | undefined;
  /** The model and effort that a transcript's row shows the main conversation to run on. */
  running: { mark: string; of(row: Fields): Running | undefined };
  /** Whether the shell command whose result a transcript's row holds has failed. Undefined for any other row. */
  commands: { mark: string; hasFailed(row: Fields): boolean | undefined };
  /** Whether a transcript's row marks a compaction. */
  isCompaction(row: Fields): boolean;
  howToSwitch(pair: Pair): string;
  /** For a client whose mod can set the model and effort of the main thread. */
  mainThread?(): Promise<MainThread>;

  /** The tokens in a child's first request, apart from its task. */
  childStartTokens: number;
  /** Tells the model where a task name goes. */
  spawnHint: string;
  classifier(): Promise<ClassifierClient>;
}

export interface MainThread {
  /** Whether the mod is expected to report `cannotNudge` on this machine. */
  dropsNudges(env: Env): boolean;
  /** Reads the terms for a client that starts in `cwd`. Without `cwd`, only the user's settings count. */
  readTerms(cwd: string | undefined, env: Env): SteeringTerms;
  /** What the user fixed when they started the client that has called this hook. */
  readLaunch(env: Env): { model: boolean; effort: boolean };
}

/** What a client's settings and provider allow. Models are named as in its catalogue. */
export interface SteeringTerms {
  /** Returns the id that the client would send for a name, or undefined if that is not known. */
  findId(name: string): string | undefined;
  allows(name: string): boolean;
  /** Whether the model with this id keeps its cache when its effort changes. */
  keepsCache(model: string): boolean;
  maxEffort: Effort | undefined;
}

export interface Running {
  model: string;
  effort: string | undefined;
}

export interface ClassifierRequest {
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
  /** The arguments for the call. The prompt is passed on stdin. */
  args(question: ClassifierRequest): Promise<string[]>;
  read(finished: Finished): { answer: string | undefined; model?: string; tokens: Tokens | undefined };
}

export type Tier = "low" | "middle" | "top";

/** A model and an effort that the client supports together. */
export interface Pair {
  model: string;
  effort: Effort;
}
