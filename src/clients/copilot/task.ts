import type { TaskRunner } from "../../core/driver.ts";

export const copilotTask: TaskRunner = {
  // Whatever would need approval is refused.
  args: (prompt, model) => [
    ...["-p", prompt, "--silent", "--no-auto-update", "--trust-folder", "--no-ask-user", "--deny-tool=write"],
    ...(model ? [`--model=${model}`] : []),
  ],
  answerOf: ({ stdout }) => stdout.trim() || undefined,
  endpoint: (env) => env.COPILOT_PROVIDER_BASE_URL,
  nativeAgent: "explore",
};
