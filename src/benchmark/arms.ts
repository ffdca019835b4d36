/** The ways in which a task is run. Each has the same task and evidence, and differs in an install or an instruction. */
import type { Config } from "../levers/table.ts";

export interface Arm {
  /** The config of the arm's install. Without one, nothing of ours is in the workspace. */
  settings?: Partial<Config>;
  /** `{{agent}}` is the client's own discovery agent. An arm that names it is skipped on a client with none. */
  instruction?: string;
}

export const ARMS = {
  baseline: {},
  concise: {
    instruction: "Read only what you need: search first, then read ranges. Keep your replies short. Start no subagent.",
  },
  delegated: { settings: { mode: "redirect", cost_gate: true } },
  native: { instruction: "Leave reading large files to the built-in {{agent}} subagent, and wait for its answer." },
  outline: { settings: { mode: "outline", cost_gate: true } },
} satisfies Record<string, Arm>;

export type ArmId = keyof typeof ARMS;
export const ARM_IDS = Object.keys(ARMS) as ArmId[];
export const CACHE_STATES = ["cold", "warm", "unknown"] as const;
export type CacheCondition = (typeof CACHE_STATES)[number];
