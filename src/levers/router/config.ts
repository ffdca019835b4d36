import {
  type Static,
  type TObject,
  type TOptional,
  type TProperties,
  type TString,
  type TUnsafe,
  Type,
} from "@sinclair/typebox";
import { type Client, loadCapabilities } from "../../core/client.ts";
import type { SharedConfig } from "../../core/config.ts";
import { count, flag, identifier, oneOf, repositoryMayLower } from "../../core/config-keys.ts";
import { EFFORTS, type Effort } from "../../core/model-settings.ts";
import type { Tier } from "./capability.ts";
import { LEVELS, type Level } from "./main-thread/level.ts";
import { ROUTING_MODES, TIERS } from "./terms.ts";

const RoutingSchema = Type.Object({
  dynamic_agents: repositoryMayLower(flag(true, "Let the classifier's plan authorise children")),
  state_ttl_minutes: count(720, 1, 10_080, "Idle time after which a thread's decision and counters are dropped"),
  smart_classifier: Type.Object({
    enabled: repositoryMayLower(flag(true, "Ask a low-tier model about prompts that the rules leave open")),
    timeout_seconds: count(10, 1, 20, "How long a prompt waits for it"),
    min_prompt_bytes: count(256, 1, 1_000_000, "A shorter prompt is left to the rules"),
    max_prompt_bytes: count(16_384, 256, 1_000_000, "Of a longer prompt, only the start and the end are sent"),
    min_confidence_percent: count(70, 0, 100, "A less confident answer is set aside"),
  }),
  profiles: Type.Object({
    read_only: declareProfile("low", "low", "Read-only or simple creative work"),
    bounded_edit: declareProfile("low", "medium", "A bounded edit"),
    implementation: declareProfile("middle", "medium", "Implementation, and whatever the rules cannot place"),
    complex_coding: declareProfile("middle", "high", "Complex coding"),
    analysis: declareProfile("top", "high", "Analysis"),
    sensitive: declareProfile("top", "high", "Sensitive work. The low tier counts as the middle one"),
    architecture: declareProfile("top", "xhigh", "Architecture"),
    recurring_failure: declareProfile("top", "max", "A failure that recurs"),
    escalated: declareProfile("top", "ultra", "An explicit request for more reasoning"),
  }),
});

/** The keys under `routing`. `models` has each client's own choice of model for a tier, by its id. */
export type RoutingConfig = Static<typeof RoutingSchema> & { models: Record<string, Partial<Record<Tier, string>>> };

export type RouterConfig = SharedConfig & {
  routing_mode: (typeof ROUTING_MODES)[number];
  main_thread: Level;
  routing: RoutingConfig;
};

export async function declareRouterKeys(clients: Client[]): Promise<TProperties> {
  const models = (await loadCapabilities(clients, "routing")).map(({ id, routing }) => [
    id,
    declareTiers(`Models in place of the client's newest ${Object.values(routing.families).join(", ")}`),
  ]);
  return {
    routing_mode: repositoryMayLower(
      oneOf(ROUTING_MODES, "off", "The [prompt router](routing.md). Set it with `setup --routing`"),
    ),
    main_thread: repositoryMayLower(
      oneOf(
        LEVELS,
        "off",
        "What the router may change in the [main thread](routing.md#the-main-thread). No repository can go above the user's value. Set it with `setup --main-thread`",
      ),
    ),
    routing: Type.Object({ ...RoutingSchema.properties, models: Type.Object(Object.fromEntries(models)) }),
  };
}

function declareProfile(
  tier: Tier,
  effort: Effort,
  description: string,
): TObject<{ tier: TUnsafe<Tier>; effort: TUnsafe<Effort> }> {
  return Type.Object({ tier: oneOf(TIERS, tier), effort: oneOf(EFFORTS, effort) }, { description });
}

function declareTiers(description: string): TObject<Record<Tier, TOptional<TString>>> {
  const model = Type.Optional(identifier());
  return Type.Object({ low: model, middle: model, top: model }, { description });
}
