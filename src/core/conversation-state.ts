/** What a running client tells a status line or a mod about its conversation. Unknown values are left out. */
import type { LimitReading } from "./limits.ts";
import type { BillingTerms } from "./prices.ts";

export interface ConversationState {
  model?: string;
  terms?: BillingTerms;
  /** What the client says that the conversation has cost. */
  costUsd?: number;
  /** The tokens that the next request will send again. */
  contextTokens?: number;
  /** The size of context at which the client compacts. */
  compactsAt?: number;
  /** Absent where nothing has been cached. */
  cache?: CacheState;
  limits: PlanLimit[];
}

/** How long a cache keeps text after it was last read. */
export type Lifetime = "5m" | "1h";

export const LIFETIME_MILLISECONDS: Record<Lifetime, number> = { "5m": 300_000, "1h": 3_600_000 };

export interface CacheState {
  lifetime: Lifetime;
  /** When the cache expires, in milliseconds since the epoch. A time in the past means that the cache is cold. */
  expiresAt?: number;
}

/** How much of one of a plan's allowances is used. */
export interface PlanLimit extends Pick<LimitReading, "minutes" | "scope" | "resetsAt"> {
  /** The client's name for it, such as `five_hour`. */
  name: string;
  usedPercent: number;
}
