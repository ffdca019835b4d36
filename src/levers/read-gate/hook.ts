import type { Effect } from "../../core/event.ts";
import type { HookContext } from "../../core/lever.ts";
import type { Project } from "../../core/project.ts";
import { attempt } from "../../lib/errors.ts";
import { shortHash } from "../../lib/text.ts";
import { noteCall } from "../../store/calls.ts";
import { applyCostGate, assessRead, type ReadAssessment } from "./assess.ts";
import type { GateConfig } from "./config.ts";
import { isDelegate, runsAs } from "./decide.ts";
import { wordDenial } from "./denial.ts";
import { type FileRange, isOnlyOutlined, recallPast, resolveFiles } from "./journal.ts";
import { findEffectiveMode, holdsBack } from "./mode.ts";
import { guardOverwrite } from "./overwrite.ts";
import { recordRead } from "./record.ts";
import { resolveWorkerModel } from "./worker.ts";
import { noteWorkerModel } from "./worker-model.ts";

/** The gate's answer to one tool call. */
export async function gateCall(context: HookContext<GateConfig>): Promise<Effect | undefined> {
  const { event: call, client, project, version, env } = context;
  if (call.kind !== "tool") return undefined;
  const { mode } = findEffectiveMode(project, client, version, env, call.conversation);
  if (call.result && mode !== "outline") return undefined;
  const { config, stateDir } = project;
  const { model } = call;
  if (stateDir && model && call.agentId && runsAs(call, config.worker_agent)) {
    attempt(() => noteWorkerModel(stateDir, client.id, resolveWorkerModel(client, config), model));
  }

  const refusal = holdsBack(mode) ? guardOverwrite(call, context) : undefined;
  if (refusal) return refusal;
  if (call.request.kind === "edit") {
    if (config.cost_gate) noteCall(stateDir, call, { edits: resolveFiles(call, call.request.paths).map(shortHash) });
    return undefined;
  }
  if (isDelegate(call, config)) return undefined;
  return gateRead(await assessRead(call, client, project, { mode, version, env }), context);
}

/** Turns a read's verdict by the thresholds into an effect, by way of the cost gate and the journal. */
async function gateRead(byThresholds: ReadAssessment, context: HookContext<GateConfig>): Promise<Effect | undefined> {
  const { call, reading, config } = byThresholds;
  const { client, project } = context;
  // In outline mode the hook sees a call twice. A read to outline is handled after it has run, and any other before.
  if ((byThresholds.decision === "outline") !== Boolean(call.result)) return undefined;
  const assessment = applyCostGate(byThresholds, client, project);
  const range = config.mode === "outline" ? await findDeliveredRange(assessment, project) : undefined;

  if (call.result && assessment.decision === "outline" && !assessment.history?.heldBefore) {
    const { outlineResult } = await import("./outlined.ts");
    const { text, ...decision } = await outlineResult(assessment, call.result, client);
    const isHeld = recordRead(context, { ...assessment, ...decision }, range);
    return isHeld && text ? { kind: "replace_result", text } : undefined;
  }
  if (!recordRead(context, assessment, range) || !reading.sized || call.result) return undefined;
  return { kind: "deny", reason: wordDenial(call, reading, client, config) };
}

/** The lines that a read of one file delivers, where they are known. */
async function findDeliveredRange(
  { call, reading, delivery }: ReadAssessment,
  project: Project<GateConfig>,
): Promise<FileRange | undefined> {
  if (!reading.sized || !delivery || delivery.stub) return undefined;
  const [source, other] = reading.sources;
  if (!source || other) return undefined;
  if (call.request.kind === "file") {
    const first = call.request.window?.first ?? 1;
    return { file: shortHash(source.real), first, last: first + delivery.lines - 1 };
  }
  // Finding the lines of a command's output reads the whole file, so it is done only for a file that gets an outline.
  if (!call.result && !isOnlyOutlined(recallPast(project.stateDir, call.conversation), source.real)) return undefined;
  const span = (await import("../../shell/span.ts")).findOutputSpan(reading);
  return span && { file: shortHash(source.real), first: span.start, last: span.start + delivery.lines - 1 };
}
