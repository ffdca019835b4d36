import { uncapped } from "../../clients/conventions.ts";
import type { Project } from "../../config/project.ts";
import type { Mode } from "../../config/schema.ts";
import type { Adapter, Call, Delivery } from "../../core/client.ts";
import { measure, NO_LIMITS } from "../../lib/stream/measure.ts";
import { literal } from "../../lib/stream/stream.ts";
import type { Env } from "../../lib/values.ts";
import { classify, type SizedReading } from "./classify.ts";
import { costGate, type History } from "./cost-gate.ts";
import { type Decision, decide, type Facts, isCatch } from "./decide.ts";
import { historyOf } from "./history.ts";
import { findOutlineObstacle } from "./outline-obstacle.ts";

export interface Assessment extends Facts, Decision {
  call: Call;
  /** Set once the read has been before the cost gate. */
  history?: History;
  /** Why a read that outline mode would outline is redirected. */
  outlineObstacle?: string;
}

interface Conditions {
  mode: Mode;
  /** The client's. */
  version: string | undefined;
  env: Env;
}

/** Gathers the facts about a call and decides by the thresholds. It writes nothing; the hook and `explain` both start here. */
export async function assess(
  call: Call,
  client: Adapter,
  project: Project,
  conditions: Conditions,
): Promise<Assessment> {
  const { mode, version, env } = conditions;
  const { config, root } = project;
  const reading = await classify(call, config, env);
  const delivery = reading.sized ? deliveryOf(call, reading, client, env) : undefined;
  const facts = { mode, config, root, call, reading, delivery };
  const assessment = { ...facts, ...decide(facts) };
  if (assessment.decision !== "outline") return assessment;

  const kind = call.request.kind === "file" ? "file" : "shell";
  const outlineObstacle = await findOutlineObstacle(client, version, { root, cwd: call.cwd, env, kinds: [kind] });
  if (!outlineObstacle) return assessment;
  const redirecting = { ...facts, mode: "redirect", config: { ...config, mode: "redirect" } } as const;
  return { ...redirecting, ...decide(redirecting), outlineObstacle };
}

/** Puts a read that would be held back before the cost gate. `contextTokens` stands in for the transcript's figure. */
export function weigh(assessment: Assessment, client: Adapter, project: Project, contextTokens?: number): Assessment {
  const { call, reading, delivery, config } = assessment;
  if (!config.cost_gate || !isCatch(assessment) || !reading.sized || !delivery) return assessment;
  const history = historyOf({ call, reading, delivery }, client, project, contextTokens);
  return { ...assessment, history, ...costGate(history, config) };
}

function deliveryOf(call: Call, reading: SizedReading, client: Adapter, env: Env): Delivery {
  const { result } = call;
  if (!result) return client.deliver(call, reading, env);
  return uncapped(measure(literal(result.text + (result.tail ?? "")), NO_LIMITS));
}
