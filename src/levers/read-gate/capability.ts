/** What the gate needs to know of a client. Every read needs some of it, so it extends what the client already loads. */
import type { Call } from "../../core/event.ts";
import type { Delivery, SizedReading } from "../../core/reading.ts";
import type { Finished, Scratch } from "../../lib/scratch.ts";
import type { Env } from "../../lib/values.ts";

declare module "../../core/hooks.ts" {
  interface Hooks {
    /** The client's read tool numbers the lines. */
    numbersLines?: boolean;
    /** Why no read can be held back on this version, if it cannot. */
    redirectObstacle?(version: string | undefined): string | undefined;
    /** Why a result cannot be outlined on this version, if it cannot. */
    outlineObstacle?(version: string | undefined): string | undefined;
    /** Finds another hook that sees a read's result. This is slow, so it is called only for oversized reads. */
    findOtherHook?(search: HookSearch): Promise<string | undefined>;
    /** What the model would get of a read, after the client's own limits. */
    deliver(call: Call, reading: SizedReading, env: Env): Delivery;
    /** Spells out a ranged read for the model, with the client's own tool names. */
    rangedCall(path: string, first: number, count: number): string;
    /** Spells out a call that runs a PowerShell command. */
    powerShellCall?(command: string): string;
    /** Spells out a call to the worker. */
    workerCall(agent: string, prompt: string, taskName: string): string;
  }
}

declare module "../../core/client-setup.ts" {
  interface ClientSettings {
    /** The client's own limit on a read, in words. */
    readLimit: string;
  }

  interface Agents {
    /** The user can choose an agent for the main conversation. */
    hasMainAgents?: boolean;
    /** Writes the definition of a subagent that can only read. */
    defineReader(agent: { name: string; description: string; model: ModelValue }, instructions: string): string;
    /** How a definition names a model, where the id alone is not enough. */
    spellModel?(model: string): ModelValue;
    /** The worker's default model on a version that lacks the usual one. */
    olderDefaultModel?(version: string): string | undefined;
    /** Cheap models to offer. */
    models: string[];
    /** Matches other clients' names for models, which this client would send to its provider unresolved. */
    foreignModels: RegExp;
  }
}

declare module "../../core/driver.ts" {
  interface Driver {
    /** The extra arguments for a run with the user's own account. That run must not be able to change a file. */
    liveArgs(scratch: Scratch): string[];
    /** Reads the model that the client recorded for the worker's answers in a run with the user's account. */
    recordedModel(finished: Finished, scratch: Scratch, env: Env): string | undefined;
    /** Where `recordedModel` finds the model, in words. */
    recordedModelSource: string;
  }
}
