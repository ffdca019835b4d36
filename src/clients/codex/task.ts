import { hookEntries } from "../../changes/hook-entries.ts";
import { jsonLines, type TaskRunner } from "../../core/driver.ts";
import { readSettings } from "../../lib/settings-files.ts";
import { asText, dig } from "../../lib/values.ts";
import { userConfig } from "./config.ts";
import { HOOK_FILE, trustHash, trustKey, trustSetting } from "./trust.ts";

export const codexTask: TaskRunner = {
  args: (prompt, model, repo) => [
    ...["exec", "--json", prompt, "--sandbox", "read-only", "--config", trustSetting(repo), ...trustInOurHooks(repo)],
    ...(model ? [`--model=${model}`] : []),
  ],
  answerOf: ({ stdout }) =>
    asText(
      dig(
        jsonLines(stdout).findLast((event) => dig(event, "item", "type") === "agent_message"),
        "item",
        "text",
      ),
    ),
  endpoint(env) {
    const config = userConfig(env);
    const own = dig(config, "model_providers", `${config.model_provider}`, "base_url");
    return asText(own ?? config.openai_base_url) ?? env.OPENAI_BASE_URL;
  },
};

/** For this run only. Bypassing trust would also run the hooks that the user has chosen not to trust. */
function trustInOurHooks(repo: string): string[] {
  const states = hookEntries(readSettings(repo, HOOK_FILE)).map(
    (entry) => `${JSON.stringify(trustKey(repo, entry))} = { trusted_hash = "${trustHash(entry)}" }`,
  );
  return states.length > 0 ? ["--config", `hooks.state = { ${states.join(", ")} }`] : [];
}
