/** The keys under `routing`. */
import { type Static, type TObject, type TOptional, type TString, type TUnsafe, Type } from "@sinclair/typebox";
import { count, flag, identifier, oneOf } from "../../config/fields.ts";
import { EFFORTS, type Effort, TIERS, type Tier } from "./terms.ts";

export const RoutingSchema = Type.Object({
  dynamic_agents: flag(true, "Let the classifier's plan authorise children"),
  state_ttl_minutes: count(720, 1, 10_080, "Idle time after which a thread's decision and counters are dropped"),
  smart_classifier: Type.Object({
    enabled: flag(true, "Ask a low-tier model about prompts that the rules leave open"),
    timeout_seconds: count(10, 1, 20, "How long a prompt waits for it"),
    min_prompt_bytes: count(256, 1, 1_000_000, "A shorter prompt is left to the rules"),
    max_prompt_bytes: count(16_384, 256, 1_000_000, "Of a longer prompt, only the start and the end are sent"),
    min_confidence_percent: count(70, 0, 100, "A less confident answer is set aside"),
  }),
  profiles: Type.Object({
    read_only: profile("low", "low", "Read-only or simple creative work"),
    bounded_edit: profile("low", "medium", "A bounded edit"),
    implementation: profile("middle", "medium", "Implementation, and whatever the rules cannot place"),
    complex_coding: profile("middle", "high", "Complex coding"),
    analysis: profile("top", "high", "Analysis"),
    sensitive: profile("top", "high", "Sensitive work. The low tier counts as the middle one"),
    architecture: profile("top", "xhigh", "Architecture"),
    recurring_failure: profile("top", "max", "A failure that recurs"),
    escalated: profile("top", "ultra", "An explicit request for more reasoning"),
  }),
  models: Type.Object({
    claude: tiers("Aliases in place of haiku, sonnet and opus"),
    codex: tiers("Ids in place of the catalogue's first Luna, Terra and Sol"),
  }),
});

export type RoutingConfig = Static<typeof RoutingSchema>;

function profile(
  tier: Tier,
  effort: Effort,
  description: string,
): TObject<{ tier: TUnsafe<Tier>; effort: TUnsafe<Effort> }> {
  return Type.Object({ tier: oneOf(TIERS, tier), effort: oneOf(EFFORTS, effort) }, { description });
}

function tiers(description: string): TObject<Record<Tier, TOptional<TString>>> {
  const model = Type.Optional(identifier());
  return Type.Object({ low: model, middle: model, top: model }, { description });
}
