import { type LocatedProblem, locateProblems } from "../../../config/problems.ts";
import type { HookClient } from "../../../core/client.ts";
import type { Call } from "../../../core/event.ts";
import type { Project } from "../../../core/project.ts";
import { firstError } from "../../../core/project.ts";
import { attempt } from "../../../lib/errors.ts";
import { readText } from "../../../lib/files.ts";
import { Budget } from "../../../lib/stream/budget.ts";
import { NO_LIMITS, type Size } from "../../../lib/stream/measure.ts";
import { sortLargestFirst } from "../../../lib/stream/source.ts";
import type { Env } from "../../../lib/values.ts";
import { findOutputSpan, MAX_SPAN_FILE_BYTES } from "../../../shell/span.ts";
import { applyCostGate, assessRead, type ReadAssessment } from "../assess.ts";
import { classify } from "../classify.ts";
import type { GateConfig } from "../config.ts";
import type { GateDecision } from "../decide.ts";
import { wordDenial } from "../denial.ts";
import type { Mode } from "../mode.ts";
import { type EffectiveMode, findEffectiveMode, withOutlineObstacle } from "../mode.ts";
import { declineOutline, type Outlined, outlineExcerpts, outlineResult } from "../outlined.ts";
import { resolveWorkerModel } from "../worker.ts";
import { adviseOnDecision } from "./advice.ts";
import { type Arithmetic, describeArithmetic } from "./arithmetic.ts";

/** The hook's verdict on a call's first attempt, with everything that went into it. Unknown values are null. */
export interface ReadExplanation extends Pick<GateDecision, "decision" | "rule"> {
  client: string;
  path: string | null;
  classification: "pass" | "oversized";
  gate: "max_lines" | "max_bytes" | null;
  total_lines: number | null;
  requested_lines: number | null;
  requested_bytes: number | null;
  /** The requested figures are a lower bound: part of a command could not be sized. */
  at_least: boolean;
  /** The requested bytes are an estimate: a command rewrites its lines. */
  bytes_estimated: boolean;
  whole_file: boolean | null;
  delivered_bytes: number | null;
  /** The client's own limit, if it applies. `delivered_bytes` is then an estimate. */
  client_cap: string | null;
  configured_mode: Mode;
  effective_mode: Mode;
  mode_override: EffectiveMode["override"] | null;
  worker_model: string;
  degraded: boolean;
  problems: LocatedProblem[];
  config: GateConfig;
  cost: Arithmetic | null;
  /** What the model would be told: the denial or the outline. */
  reason: string | null;
  advice: string[];
}

interface CallCircumstances {
  /** The client's version. */
  version: string | undefined;
  /** The size of the context, which replaces the transcript's figure. */
  contextTokens: number | undefined;
  env: Env;
}

/** `explain` gets this many times the hook's budget for measuring, since a person can wait for exact figures. */
const BUDGET_SCALE = 32;

export async function explain(
  call: Call | undefined,
  client: HookClient,
  project: Project<GateConfig>,
  setting: CallCircumstances,
): Promise<ReadExplanation> {
  const { version, env } = setting;
  const { config } = project;
  const usual = findEffectiveMode(project, client, version, env, call?.conversation);
  const assessment = call && (await simulateHook(call, client, project, usual.mode, setting));
  const { mode, override } = withOutlineObstacle(usual, assessment?.outlineObstacle);
  const reading = assessment?.reading.sized ? assessment.reading : undefined;
  const path = reading
    ? sortLargestFirst(reading.sources)[0]?.path
    : call?.request.kind === "file"
      ? call.request.path
      : null;

  const size = call && reading && ((await measureExactly(call, config, env)) ?? reading.size);
  const single = call && path && reading?.sources.length === 1;
  const whole = { kind: "file", path: path ?? "", window: { first: 1, count: Infinity } } as const;
  const total = single ? await measureExactly({ ...call, request: whole, result: undefined }, config, env) : undefined;
  const rule = mode === "off" && override ? override.rule : (assessment?.rule ?? "not_a_read");

  return {
    client: client.id,
    path: path ?? null,
    classification: reading?.gate ? "oversized" : "pass",
    decision: assessment?.decision ?? "pass",
    rule,
    gate: reading?.gate ?? null,
    total_lines: total?.lines ?? null,
    requested_lines: size?.lines ?? null,
    requested_bytes: size?.bytes ?? null,
    at_least: Boolean(size?.moreLines),
    bytes_estimated: Boolean(reading?.rough),
    whole_file: size && total ? Math.floor((100 * size.lines) / (total.lines || 1)) > config.max_range_ratio : null,
    delivered_bytes: assessment?.delivery
      ? assessment.delivery.cap
        ? assessment.delivery.bytes
        : (size?.bytes ?? null)
      : null,
    client_cap: assessment?.delivery?.cap ?? null,
    configured_mode: config.mode,
    effective_mode: mode,
    mode_override: override ?? null,
    worker_model: resolveWorkerModel(client, config),
    degraded: Boolean(firstError(project)),
    problems: locateProblems(project),
    config,
    cost: (assessment && describeArithmetic(assessment)) ?? null,
    reason: assessment?.text ?? null,
    advice: adviseOnDecision({ rule, override, assessment, size }, project),
  };
}

/** Does all that the hook would do for a call, but records nothing. */
async function simulateHook(
  call: Call,
  client: HookClient,
  project: Project<GateConfig>,
  mode: Mode,
  { env, version, contextTokens }: CallCircumstances,
): Promise<ReadAssessment & Outlined> {
  const assessment = applyCostGate(
    await assessRead(call, client, project, { mode, version, env }),
    client,
    project,
    contextTokens,
  );
  const { decision, reading, config } = assessment;
  if (decision === "outline") return { ...assessment, ...(await previewOutline(assessment, client)) };
  const denies = decision === "redirect" && reading.sized;
  return { ...assessment, text: denies ? wordDenial(call, reading, client, config) : undefined };
}

async function measureExactly(call: Call, config: GateConfig, env: Env): Promise<Size | undefined> {
  const reading = await classify(call, { ...config, ...NO_LIMITS }, env, new Budget(BUDGET_SCALE));
  return reading.sized ? reading.size : undefined;
}

/** Makes the outline that a call would get, with the file on disk standing in for its result. */
async function previewOutline(assessment: ReadAssessment, client: HookClient): Promise<Outlined> {
  const { call, reading, delivery, config } = assessment;
  if (call.result) return outlineResult(assessment, call.result, client);
  const source = reading.sized ? reading.sources[0] : undefined;
  if (!reading.sized || !source || !delivery) throw new Error("an outline needs a file");

  const firstLine = call.request.kind === "file" ? call.request.window?.first : findOutputSpan(reading)?.first;
  if (!firstLine) return declineOutline("lines_unknown");
  const lines = attempt(() => readText(source.real, MAX_SPAN_FILE_BYTES))?.split("\n");
  if (!lines) return declineOutline("too_large");
  const text = lines.slice(firstLine - 1, firstLine - 1 + delivery.lines).join("\n");
  return outlineExcerpts(
    { source, reading, delivery, excerpts: [{ path: source.path, text, firstLine }] },
    client,
    config,
  );
}
