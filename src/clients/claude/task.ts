import { jsonLines, type TaskRunner } from "../../core/driver.ts";
import { asText, dig } from "../../lib/values.ts";
import { findVariable, readSettingsChain } from "./precedence.ts";

export const claudeTask: TaskRunner = {
  // It gets no tool that edits, and whatever would need approval is refused.
  args: (prompt, model) => [
    ...["-p", prompt, "--output-format", "json", "--strict-mcp-config", "--permission-mode", "default"],
    ...(model ? [`--model=${model}`] : []),
    ...["--tools", "Agent,Read,Bash"],
  ],
  answerOf: ({ stdout }) =>
    asText(
      dig(
        jsonLines(stdout).findLast((event) => dig(event, "type") === "result"),
        "result",
      ),
    ),
  endpoint: (env) => findVariable(readSettingsChain(undefined, env), "ANTHROPIC_BASE_URL")?.value,
  nativeAgent: "Explore",
};
