/** Anthropic's Messages API, as the scripted model speaks it. */
import { type Answer, eventStream, type ModelRequest } from "../../core/driver.ts";
import type { Fields } from "../../lib/values.ts";

export function answerMessage({ body, usage: used }: ModelRequest, answer: Answer, id: string): Response {
  const content: Fields[] =
    typeof answer === "string"
      ? [{ type: "text", text: answer }]
      : answer.map(({ tool, input }, index) => ({ type: "tool_use", id: `toolu_${id}_${index}`, name: tool, input }));
  const stop_reason = typeof answer === "string" ? "end_turn" : "tool_use";
  const { uncached = 0, written1h } = used;
  const written = used.input - used.cached - uncached;
  const usage = {
    input_tokens: uncached,
    cache_creation_input_tokens: written,
    // The client trusts this split over the lifetime that it asked for, so it is reported only where it is known.
    cache_creation:
      written1h === undefined
        ? undefined
        : { ephemeral_5m_input_tokens: written - written1h, ephemeral_1h_input_tokens: written1h },
    cache_read_input_tokens: used.cached,
    output_tokens: used.output,
  };
  const head = { id: `msg_${id}`, type: "message", role: "assistant", model: body.model, usage };
  if (!body.stream) return Response.json({ ...head, content, stop_reason });

  return eventStream([
    { type: "message_start", message: { ...head, content: [] } },
    ...content.flatMap(({ text, input, ...block }, index) => [
      { type: "content_block_start", index, content_block: { ...block, ...(input ? { input: {} } : { text: "" }) } },
      {
        type: "content_block_delta",
        index,
        delta: input ? { type: "input_json_delta", partial_json: JSON.stringify(input) } : { type: "text_delta", text },
      },
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason }, usage },
    { type: "message_stop" },
  ]);
}
