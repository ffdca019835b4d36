import type { FileRequest, ShellRequest, ToolResult } from "../../core/event.ts";
import { asFields, asText, type Fields } from "../../lib/values.ts";

const CUT_HINT = "\n\n[Output truncated. Use view_range=";
const SHELL_TRAILER = "\n<shellId: ";
const SUCCESS = " completed with exit code 0>";

/** The response is in camelCase or snake_case, as the event's name is. The reply is the same for both. */
export function resultOf(given: unknown, request: FileRequest | ShellRequest): ToolResult | undefined {
  const response = asFields(given);
  const text = asText(response.textResultForLlm ?? response.text_result_for_llm);
  if (!text || (response.resultType ?? response.result_type) !== "success") return undefined;
  if (request.kind === "shell") {
    const trailer = text.lastIndexOf(SHELL_TRAILER);
    if (trailer < 0) return { text, replace };
    return text.endsWith(SUCCESS) ? { text: text.slice(0, trailer), replace } : undefined;
  }
  // A range that was cut ends in part of a line, and then a hint.
  const cut = text.lastIndexOf(CUT_HINT);
  const wasCut = cut > 0 && cut + 1 === text.lastIndexOf("\n");
  return { text: wasCut ? text.slice(0, text.lastIndexOf("\n", cut - 1) + 1) : text, replace };
}

function replace(textResultForLlm: string): Fields {
  return { modifiedResult: { resultType: "success", textResultForLlm } };
}
