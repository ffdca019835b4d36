import type { Project } from "../../config/project.ts";
import type { Fields } from "../../lib/values.ts";
import { type Assessment, weigh } from "./assess.ts";
import { type FileRange, isOnlyOutlined, recall } from "./journal.ts";
import { denialReason } from "./reason.ts";
import { type Caller, record } from "./record.ts";

/** Takes a read from its verdict by the thresholds to the reply. */
export async function gate(byThresholds: Assessment, caller: Caller, project: Project): Promise<Fields | undefined> {
  const { call, reading, config } = byThresholds;
  const { client } = caller;
  // In outline mode the hook sees a call twice. A read to outline is dealt with after it has run, any other before.
  if ((byThresholds.decision === "outline") !== Boolean(call.result)) return undefined;
  const assessment = weigh(byThresholds, client, project);
  const range = config.mode === "outline" ? await rangeOf(assessment, project) : undefined;

  if (call.result && assessment.decision === "outline" && !assessment.history?.heldBefore) {
    const { outlineResult } = await import("./outlined.ts");
    const { text, ...decision } = await outlineResult(assessment, call.result, client);
    return record(project, caller, { ...assessment, ...decision }, range) && text
      ? call.result.replace(text)
      : undefined;
  }
  const held = record(project, caller, assessment, range);
  return held && reading.sized && !call.result ? client.deny(denialReason(call, reading, client, config)) : undefined;
}

/** The lines that a read of one file delivers, where they are known. */
async function rangeOf({ call, reading, delivery }: Assessment, project: Project): Promise<FileRange | undefined> {
  if (!reading.sized || !delivery || delivery.stub) return undefined;
  const [source, other] = reading.sources;
  if (!source || other) return undefined;
  if (call.request.kind === "file") {
    const first = call.request.window?.first ?? 1;
    return { file: source.real, first, last: first + delivery.lines - 1 };
  }
  // Placing a command's output reads the whole file, which is worth it only for a file that gets an outline.
  if (!call.result && !isOnlyOutlined(recall(project.stateDir, call.conversation), source.real)) return undefined;
  const span = (await import("../../shell/span.ts")).spanOf(reading);
  return span && { file: source.real, first: span.start, last: span.start + delivery.lines - 1 };
}
