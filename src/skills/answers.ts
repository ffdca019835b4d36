/** What `skills setup` and `skills calibrate` save: figures and names, and never an address, a key or a command. */
import { join } from "node:path";
import { type Static, Type } from "@sinclair/typebox";
import { CLIENTS } from "../clients/table.ts";
import type { JsonFormat } from "../lib/versioned-json.ts";

/** The clients whose listing of skills we can reproduce. */
export const SKILL_CLIENTS = CLIENTS.filter(({ load }) => load.skills);
export const HARNESSES = [...SKILL_CLIENTS.map(({ id }) => id), "other"];
export const CACHE_TTLS = ["5m", "1h"] as const;
export const FACTOR_RANGE = { minimum: 0.2, maximum: 5 };

const Count = Type.Number({ minimum: 0, maximum: 1e9 });
const Fraction = Type.Number({ exclusiveMinimum: 0, maximum: 1 });
/** "none" is for a harness that has no such limit. */
const Limit = Type.Union([Type.Integer({ minimum: 1 }), Type.Literal("none")]);

const Answers = Type.Partial(
  Type.Object({
    harness: Type.Union(HARNESSES.map((name) => Type.Literal(name))),
    client_version: Type.String(),
    /** These limits were read from the install, so any answer of the user's wins over them. */
    defaults: Type.Partial(Type.Object({ max_desc_chars: Type.Integer({ minimum: 1 }), budget_fraction: Fraction })),
    model: Type.String({ minLength: 1 }),
    sessions: Count,
    requests: Type.Number({ minimum: 1, maximum: 1e9 }),
    invocations: Count,
    cache_ttl: Type.Union(CACHE_TTLS.map((ttl) => Type.Literal(ttl))),
    max_desc_chars: Limit,
    budget_fraction: Fraction,
    budget_chars: Limit,
    builtins: Type.Array(Type.Object({ name: Type.String(), chars: Count, width: Type.Optional(Count) })),
    measured: Type.Object({
      at: Type.String(),
      days: Count,
      conversations: Count,
      invocations: Type.Record(Type.String(), Count),
    }),
    calibration: Type.Record(Type.String(), Type.Number(FACTOR_RANGE)),
  }),
);
export type Answers = Static<typeof Answers>;

export const ANSWERS: JsonFormat<typeof Answers> = {
  identity: { name: "token-optimizer skills settings", writtenBy: "skills setup" },
  schema: Answers,
  remedy: "delete it and run skills setup, or pass --no-config",
};

export function locateAnswers(root: string, clientHome: string): { user: string; project: string } {
  return {
    user: join(clientHome, "token-optimizer-skills.json"),
    project: join(root, ".token-optimizer-skills.json"),
  };
}
