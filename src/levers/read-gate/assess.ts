import { uncapped } from "../../clients/shared/conventions.ts";
import type { HookClient } from "../../core/client.ts";
import type { Call } from "../../core/event.ts";
import type { HookSearch } from "../../core/hooks.ts";
import type { Project } from "../../core/project.ts";
import type { Delivery, SizedReading } from "../../core/reading.ts";
import { measure, NO_LIMITS } from "../../lib/stream/measure.ts";
import type { SourceFile } from "../../lib/stream/source.ts";
import { literal } from "../../lib/stream/stream.ts";
import type { Env } from "../../lib/values.ts";
import { classify } from "./classify.ts";
import type { GateConfig } from "./config.ts";
import { type ReadHistory, weighHold } from "./cost-gate.ts";
import { decideByThresholds, type GateDecision, isHoldOutcome, type ReadFacts } from "./decide.ts";
import { gatherReadHistory } from "./history.ts";
import type { Mode } from "./mode.ts";

export interface ReadAssessment extends ReadFacts, GateDecision {
  call: Call;
  /** Set once the cost gate has judged the read. */
  history?: ReadHistory;
  /** Why the read is redirected although the mode is `outline`. */
  outlineObstacle?: string;
}

interface Conditions {
  mode: Mode;
  /** The client's version. */
  version: string | undefined;
  env: Env;
}

/** Gathers the facts about a call and decides by the thresholds. It writes nothing; the hook and `explain` both start here. */
export async function assessRead(
  call: Call,
  client: HookClient,
  project: Project<GateConfig>,
  conditions: Conditions,
): Promise<ReadAssessment> {
  const { mode, version, env } = conditions;
  const { config, root } = project;
  const reading = await classify(call, config, env);
  const delivery = reading.sized ? findDelivery(call, reading, client, env) : undefined;
  const isExempt = reading.sized && reading.gate ? await loadExemptions(reading.sources, config, root) : undefined;
  const facts = { mode, config, isExempt, call, reading, delivery };
  const assessment = { ...facts, ...decideByThresholds(facts) };
  if (assessment.decision !== "outline") return assessment;

  const kind = call.request.kind === "file" ? "file" : "shell";
  const outlineObstacle = await findOutlineObstacle(client, version, { root, cwd: call.cwd, env, kinds: [kind] });
  if (!outlineObstacle) return assessment;
  const redirecting = { ...facts, mode: "redirect", config: { ...config, mode: "redirect" } } as const;
  return { ...redirecting, ...decideByThresholds(redirecting), outlineObstacle };
}

/** Applies the cost gate to a read that would be held back. `contextTokens` replaces the transcript's figure. */
export function applyCostGate(
  assessment: ReadAssessment,
  client: HookClient,
  project: Project<GateConfig>,
  contextTokens?: number,
): ReadAssessment {
  const { call, reading, delivery, config } = assessment;
  if (!config.cost_gate || !isHoldOutcome(assessment) || !reading.sized || !delivery) return assessment;
  const history = gatherReadHistory({ call, reading, delivery }, client, project, contextTokens);
  return { ...assessment, history, ...weighHold(history, config) };
}

/**
 * picomatch adds a tenth to a hook call's time, so it is loaded only if a path contains all the literal text of a glob.
 */
async function loadExemptions(
  files: SourceFile[],
  { exempt_paths: globs }: GateConfig,
  root: string,
): Promise<ReadFacts["isExempt"]> {
  const paths = files.map(({ path, real }) => `${path} ${real}`.toLowerCase());
  const couldMatch = (glob: string): boolean =>
    ["[", "{", "\\", ".."].some((mark) => glob.includes(mark)) ||
    paths.some((path) =>
      glob
        .toLowerCase()
        .replaceAll("*", "/")
        .replaceAll("?", "/")
        .split("/")
        .every((part) => part === "." || path.includes(part)),
    );
  return globs.some(couldMatch) ? (await import("./exempt.ts")).compileExemptPaths(globs, root) : undefined;
}

function findDelivery(call: Call, reading: SizedReading, client: HookClient, env: Env): Delivery {
  const { result } = call;
  if (!result) return client.hooks.deliver(call, reading, env);
  return uncapped(measure(literal(result.text + (result.tail ?? "")), NO_LIMITS));
}

/** Why an outline would not be safe here and now, if it would not. The read is then redirected. */
export async function findOutlineObstacle(
  client: HookClient,
  version: string | undefined,
  search: HookSearch,
): Promise<string | undefined> {
  const byVersion = client.hooks.outlineObstacle?.(version);
  if (byVersion) return byVersion;
  const place = await client.hooks.findOtherHook?.(search);
  return place && `${place} may have a hook that masks what is read, which an outline could bypass`;
}
