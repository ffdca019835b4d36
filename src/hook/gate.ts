import type { Project } from "../config/project.ts";
import { type Assessment, weigh } from "../reads/assess.ts";
import { denialReason } from "../reads/reason.ts";
import { type Caller, record } from "../reads/record.ts";
import type { Fields } from "../values.ts";

/** Takes a read from its verdict by the thresholds to the reply. */
export async function gate(byThresholds: Assessment, caller: Caller, project: Project): Promise<Fields | undefined> {
  const { call, reading, config } = byThresholds;
  const { client } = caller;
  // In outline mode the hook sees a call twice. A read to outline is dealt with after it has run, any other before.
  if ((byThresholds.decision === "outline") !== Boolean(call.result)) return undefined;
  const assessment = weigh(byThresholds, client, project);

  if (call.result && assessment.decision === "outline" && !assessment.history?.heldBefore) {
    const { outlineResult } = await import("../reads/outlined.ts");
    const { text, ...decision } = await outlineResult(assessment, call.result, client);
    return record(project, caller, { ...assessment, ...decision }) && text ? call.result.replace(text) : undefined;
  }
  const held = record(project, caller, assessment);
  return held && reading.sized && !call.result ? client.deny(denialReason(call, reading, client, config)) : undefined;
}
