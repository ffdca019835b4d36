import type { FileRequest, ShellRequest, ToolResult } from "../../core/event.ts";
import { asCount, asFields, asText, type Fields } from "../../lib/values.ts";

const RELATIVE_MOVE =
  /^\s*(cd|chdir|sl|set-location) +(-\w*path +)?["']?(?![a-z]:|-\w*path )[^\s/~$"'][^;&|\n]*(&&|;|\n)/i;

/** Extracts a result. The client accepts a replacement only in the same shape as the original response. */
export function resultOf(given: unknown, request: FileRequest | ShellRequest): ToolResult | undefined {
  const response = asFields(given);
  return request.kind === "file" ? readResult(response) : readShellResult(response, request.command);
}

function readResult({ type, file }: Fields): ToolResult | undefined {
  const { filePath, content, startLine } = asFields(file);
  const text = asText(content);
  if (type !== "text" || !text) return undefined;
  return {
    text,
    firstLine: asCount(startLine),
    replace(other) {
      const lines = other.split("\n").length;
      return buildUpdatedReply({
        type,
        file: { filePath, content: other, numLines: lines, startLine: 1, totalLines: lines },
      });
    },
  };
}

/** Extracts a command's result, unless its output was saved to a file, of which the model gets only a preview. */
function readShellResult(response: Fields, command: string): ToolResult | undefined {
  const text = asText(response.stdout);
  if (!text || response.interrupted || response.isImage || response.persistedOutputPath) return undefined;
  // By now the payload's folder is the one that the command moved to.
  const moved = command.replace(RELATIVE_MOVE, "");
  return { text, command: moved, replace: (stdout) => buildUpdatedReply({ ...response, stdout }) };
}

function buildUpdatedReply(updatedToolOutput: Fields): Fields {
  return { hookSpecificOutput: { hookEventName: "PostToolUse", updatedToolOutput } };
}
