/** One question to a low-tier model, through the user's own client. */
import { type TUnsafe, Type } from "@sinclair/typebox";
import { Value } from "@sinclair/typebox/value";
import instructions from "../../../assets/routing/classifier.md" with { type: "text" };
import { modelId } from "../../core/client.ts";
import type { LogLine } from "../../core/lever.ts";
import { plainId, type Tokens } from "../../core/prices.ts";
import { attempt } from "../../lib/errors.ts";
import { selectFirstProfile } from "../../lib/home.ts";
import { run, withScratch } from "../../lib/scratch.ts";
import { fill } from "../../lib/text.ts";
import type { Env } from "../../lib/values.ts";
import type { RoutingFacts } from "./decide.ts";
import { chooseTierModel } from "./models.ts";
import { type Classification, type Fallback, ROLES, type Role } from "./plan.ts";
import { WORKS, type WorkKind } from "./terms.ts";

export interface Consultation {
  verdict: Classification | Fallback;
  model: string;
  /** Undefined if the client gave no figures, as after a timeout. */
  tokens: Tokens | undefined;
}

/**
 * The kinds that the classifier can choose. Only the user can ask for escalation, and sensitivity is a separate field.
 */
const KINDS = WORKS.filter((work) => work !== "escalated" && work !== "sensitive");
const STRICT = { additionalProperties: false };

const VerdictSchema = Type.Object(
  {
    work: declareChoice<WorkKind>(KINDS),
    sensitive: Type.Boolean(),
    confidence: Type.Number({ minimum: 0, maximum: 1 }),
    assignments: Type.Array(
      Type.Object(
        {
          id: Type.String({ pattern: "^[a-z][a-z0-9_]{0,23}$" }),
          role: declareChoice(Object.keys(ROLES) as Role[]),
          work: declareChoice<WorkKind>(KINDS),
        },
        STRICT,
      ),
      { maxItems: 4 },
    ),
  },
  STRICT,
);

/** Asks the classifier. It never throws: any fault is returned as a fallback. */
export async function consultClassifier(
  prompt: string,
  facts: RoutingFacts,
  transcript: string | undefined,
  env: Env,
): Promise<Consultation> {
  const { router } = facts.models;
  const { timeout_seconds: timeoutSeconds, min_confidence_percent: least } = facts.config.smart_classifier;
  const pair = chooseTierModel("low", "low", facts.models);
  const asked = modelId(router, pair.model);
  const client = await router.routing.classifier();
  const roles = Object.entries(ROLES).map(([role, works]) => `- ${role}: ${works.join(", ")}`);
  const text = fill(instructions, { roles: roles.join("\n"), schema: JSON.stringify(VerdictSchema) });

  const finished = await withScratch(async ({ repo: folder }) => {
    const args = await client.args({ pair, instructions: text, schema: VerdictSchema, folder, transcript, env });
    // An empty folder keeps the repository's instructions and settings out of the call.
    const options = {
      cwd: folder,
      env: { ...selectFirstProfile(router.home, env), PWD: folder, TOKEN_OPTIMIZER_MODE: "off" },
      timeoutSeconds,
    };
    return run([client.executable, ...args], { ...options, stdin: composeQuestion(prompt, facts) });
  }).catch(() => undefined);
  if (!finished) return { verdict: "failed", model: asked, tokens: undefined };

  const { answer, model = asked, tokens } = client.read(finished);
  const parsed = attempt(() => JSON.parse(`${answer}`.trim().replace(/^```\w*|```$/g, "")));
  const used = { model, tokens };
  if (finished.exitCode === null) return { verdict: "timeout", ...used };
  if (finished.exitCode !== 0 || answer === undefined) return { verdict: "failed", ...used };
  if (!Value.Check(VerdictSchema, parsed)) return { verdict: "off_schema", ...used };
  return { verdict: parsed.confidence < least / 100 ? "low_confidence" : parsed, ...used };
}

/** The call leaves no transcript, so this line is where `report` finds its usage. */
export function buildLogLine({ verdict, model, tokens }: Consultation): LogLine {
  const counts = tokens && [tokens.input, tokens.cacheWrite, tokens.cacheWrite1h, tokens.cacheRead, tokens.output];
  const line = { details: { model: plainId(model), tokens: counts?.join(",") ?? "unavailable" } };
  return typeof verdict === "string"
    ? { ...line, outcome: "classifier_fallback", rule: verdict }
    : { ...line, outcome: "classifier", rule: "answered" };
}

/**
 * The question is JSON, so that the model takes the prompt as data, and the client sees no slash command or `@file`.
 */
function composeQuestion(prompt: string, { signals, config, retryEscalations }: RoutingFacts): string {
  const half = Math.floor(config.smart_classifier.max_prompt_bytes / 2);
  const bytes = Buffer.from(prompt);
  const cut = bytes.length > 2 * half;
  const digest = {
    bytes: signals.bytes,
    cut,
    has_pasted_text: signals.pasted,
    rules_guess: signals.work ?? "unknown",
    retry_escalations: retryEscalations,
  };
  const shown = cut ? `${bytes.subarray(0, half)}\n[...]\n${bytes.subarray(-half)}` : prompt;
  return JSON.stringify({ signals: digest, prompt: shown }).replaceAll("@", "\\u0040").replaceAll("$", "\\u0024");
}

/** Declares a choice that is validated as a union, but serialised as the plain `enum` that structured output needs. */
function declareChoice<T extends string>(values: T[]): TUnsafe<T> {
  const union = Type.Union(values.map((value) => Type.Literal(value)));
  return Type.Unsafe<T>({ ...union, toJSON: () => ({ type: "string", enum: values }) });
}
