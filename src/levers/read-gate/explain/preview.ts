/** For `explain`: the outline that a call would get, with the file on disk standing in for its result. */
import type { HookClient } from "../../../core/client.ts";
import { attempt } from "../../../lib/errors.ts";
import { readText } from "../../../lib/files.ts";
import { findOutputSpan, MAX_SPAN_FILE_BYTES } from "../../../shell/span.ts";
import type { ReadAssessment } from "../assess.ts";
import { declineOutline, type Outlined, outlineExcerpts, outlineResult } from "../outlined.ts";

export async function previewOutline(assessment: ReadAssessment, client: HookClient): Promise<Outlined> {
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
