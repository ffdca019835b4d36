import type { Adapter, Call } from "../clients/types.ts";
import { type LocatedProblem, locateProblems } from "../config/problems.ts";
import { canUseFolder, firstError, type Project } from "../config/project.ts";
import type { Config, Mode } from "../config/schema.ts";
import { workerModel } from "../config/worker.ts";
import type { Env } from "../values.ts";
import { type Assessment, assess } from "./assess.ts";
import { Budget } from "./budget.ts";
import { classify, type SizedReading } from "./classify.ts";
import type { Decision } from "./decide.ts";
import { NO_LIMITS, type Size } from "./measure.ts";
import { type EffectiveMode, effectiveMode } from "./mode.ts";
import { denialReason } from "./reason.ts";
import { largestFirst } from "./source.ts";

/** The hook's verdict on a call's first attempt, with everything that went into it. An unknown is null. */
export interface Explanation extends Pick<Decision, "decision" | "rule"> {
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
  config: Config;
  /** What the model would be told. */
  reason: string | null;
  advice: string[];
}

/** The hook stops measuring once it knows the answer. A person can wait for the exact figures. */
const PATIENCE = 32;

export async function explain(
  call: Call | undefined,
  client: Adapter,
  project: Project,
  version: string | undefined,
  env: Env,
): Promise<Explanation> {
  const { config } = project;
  const { mode, override } = effectiveMode(project, client, version, env);
  const assessment = call && (await assess(call, client, project, mode, env));
  const reading = assessment?.reading.sized ? assessment.reading : undefined;
  const path = reading
    ? largestFirst(reading.sources)[0]?.path
    : call?.request.kind === "file"
      ? call.request.path
      : null;

  const size = call && reading && ((await exactSize(call, config, env)) ?? reading.size);
  const single = call && path && reading?.sources.length === 1;
  const whole = { kind: "file", path: path ?? "", window: { first: 1, count: Infinity } } as const;
  const total = single ? await exactSize({ ...call, request: whole }, config, env) : undefined;
  const rule = mode === "off" && override ? override.rule : (assessment?.rule ?? "not_a_read");
  const redirects = assessment?.decision === "redirect";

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
    worker_model: workerModel(client, config),
    degraded: Boolean(firstError(project)),
    problems: locateProblems(project),
    config,
    reason: redirects && reading ? denialReason(assessment.call, reading, client, config) : null,
    advice: [
      ADVICE[rule],
      override?.rule === "capped" ? "No setting lifts the client's cap to audit." : undefined,
      ...(assessment && reading && size ? adviceOnSize(assessment, reading, size) : []),
      redirects && !(project.stateDir && canUseFolder(project.root, project.stateDir))
        ? "The state folder is missing, and the hook denies nothing that it cannot record. Run: token-optimizer setup"
        : undefined,
    ].filter((line) => line !== undefined),
  };
}

const ADVICE: Record<string, string> = {
  no_config: "The hook does nothing here until you run: token-optimizer setup",
  env_off: "Unset TOKEN_OPTIMIZER_MODE to switch the hook back on.",
  disabled: "To switch the hook back on, run: token-optimizer enable",
  degraded: "Every read passes until the config is fixed.",
  mode_off: "Set mode to audit or redirect to have reads looked at.",
  mode_advisory: "Set mode to audit to log such reads, or to redirect to hold them back.",
  exempt_path: "To have this file held back, take it out of exempt_paths.",
  exempt_agent: "To have this agent's reads held back, take it out of exempt_agent_types.",
  client_cap: "Nothing: the client already keeps most of this out of the conversation.",
  shell_side_effects: "Nothing: a command that may do more than read is never held back.",
};

async function exactSize(call: Call, config: Config, env: Env): Promise<Size | undefined> {
  const reading = await classify(call, { ...config, ...NO_LIMITS }, env, new Budget(PATIENCE));
  return reading.sized ? reading.size : undefined;
}

function adviceOnSize({ outcome, config }: Assessment, { gate }: SizedReading, size: Size): string[] {
  if (!gate || (outcome !== "redirect" && outcome !== "would_redirect")) return [];
  const raise = [
    ...(size.lines > config.max_lines ? [`max_lines to ${size.lines}`] : []),
    ...(size.bytes > config.max_bytes ? [`max_bytes to ${size.bytes}`] : []),
  ];
  const toPass = `To let it pass, read a smaller range, raise ${raise.join(" and ")}, or add the file to exempt_paths.`;
  return config.mode === "audit" ? [toPass, "To hold it back, run: token-optimizer setup --mode redirect"] : [toPass];
}
