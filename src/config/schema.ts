import { type Static, type TOptional, type TString, Type } from "@sinclair/typebox";
import { RoutingSchema } from "../levers/router/config.ts";
import { ROUTING_MODES } from "../levers/router/terms.ts";
import { count, flag, identifier, line, oneOf } from "./fields.ts";

export const MODES = ["off", "advisory", "audit", "redirect", "outline"] as const;
export type Mode = (typeof MODES)[number];
/** The modes that hold a read back. */
export type Remedy = Extract<Mode, "redirect" | "outline">;

const LINES = 100_000_000;
const BYTES = 2 ** 30;

const Rate = Type.Number({ minimum: 0, maximum: 100_000 });

/** USD per million tokens. */
const PriceSchema = Type.Object({
  input: Rate,
  output: Rate,
  cache_read: Rate,
  cache_write: Rate,
  cache_write_1h: Type.Optional(Rate),
  long: Type.Optional(Type.Object({ above: Type.Integer({ minimum: 1, maximum: BYTES }), input: Rate, output: Rate })),
});

export type Price = Static<typeof PriceSchema>;

/** The one source of the config's types, defaults, validation and reference page. */
export const ConfigSchema = Type.Object({
  version: count(1, 1, 1, "Format of this file. A higher one needs a newer release"),
  enabled: flag(true, "`false` switches the hook off"),
  mode: oneOf(MODES, "audit", "What happens to an oversized read"),
  worker_agent: identifier({
    default: "platform-bulk-reader",
    description: "The agent that a denial names. With another name, `setup` leaves its definition to you",
  }),
  worker_model: model("The worker's model. Unset, each client uses its own default"),
  worker_model_claude: model("Overrides `worker_model` on Claude Code"),
  worker_model_copilot: model("Overrides `worker_model` on Copilot CLI and VS Code, which share one agent file"),
  worker_model_codex: model("Overrides `worker_model` on Codex"),
  max_lines: count(350, 1, LINES, "A read of more lines is oversized"),
  max_bytes: count(32_768, 1, BYTES, "A read of more bytes is oversized"),
  max_range_ratio: count(80, 1, 100, "`explain` calls a read of a higher percentage a whole file. Decides nothing"),
  default_read_limit: count(0, 0, LINES, "Lines assumed for a read that gives no limit. 0: to the end of the file"),
  summary_words: count(600, 1, 100_000, "Longest answer to ask of the worker"),
  cumulative_lines: count(8000, 1, LINES, "Lines read in one conversation before it is logged. Never denies"),
  cumulative_bytes: count(524_288, 1, BYTES, "The same, in bytes"),
  max_delegations_per_task: count(3, 1, 100, "Stated in the denial. Not enforced"),
  max_worker_retries: count(1, 0, 10, "Stated in the denial. Not enforced"),
  max_worker_seconds: count(120, 1, 3600, "Stated in the denial. Not enforced"),
  exempt_agent_types: Type.Array(identifier(), {
    default: ["platform-bulk-reader"],
    minItems: 1,
    description: "Agents whose reads pass even as the main conversation. Subagents and the worker always pass",
  }),
  exempt_paths: Type.Array(line(), {
    default: [
      "CLAUDE.md",
      "CLAUDE.local.md",
      "AGENTS.md",
      "AGENTS.override.md",
      "GEMINI.md",
      "SKILL.md",
      "copilot-instructions.md",
      "*.instructions.md",
      "**/.claude/rules/**",
    ],
    description: "Globs of files that are never held back. A list of your own replaces the default",
  }),
  route_explore: flag(
    true,
    "In redirect and outline modes, Claude Code's Explore gets the worker's model unless the call names one",
  ),
  cost_gate: flag(true, "Hold a read back only where that is expected to pay"),
  cost_requests_left: count(42, 0, 10_000, "Requests that are assumed to follow a read while it stays in context"),
  cost_extra_requests: count(1, 0, 100, "Requests that holding a read back is assumed to add"),
  cost_redirect_repeat_percent: count(50, 0, 100, "Assumed chance that a denied file is read after all"),
  cost_outline_repeat_percent: count(25, 0, 100, "Assumed chance that an outlined file is read after all"),
  cost_range_percent: count(33, 0, 100, "Assumed share of an outlined file that is then read in ranges"),
  cost_max_repeats: count(3, 1, 1000, "Held-back reads that a conversation repeats before holding back stops"),
  holdout_percent: count(0, 0, 100, "Conversations that stay in audit mode, so that `report` can compare their cost"),
  prices: Type.Optional(
    Type.Record(Type.String(), PriceSchema, { description: "Your own [prices](tokens-and-prices.md#your-own-prices)" }),
  ),
  routing_mode: oneOf(ROUTING_MODES, "off", "The [prompt router](routing.md). Set it with `setup --routing`"),
  routing: RoutingSchema,
  log: line({ default: ".token-optimizer/decisions.log", description: "The decision log, or `/dev/null`" }),
  state_dir: line({ default: ".token-optimizer/state", description: "Where conversations' state is kept" }),
});

export type Config = Static<typeof ConfigSchema>;

function model(description: string): TOptional<TString> {
  return Type.Optional(identifier({ description }));
}
