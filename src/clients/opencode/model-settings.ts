/** The model of OpenCode's built-in subagents, which otherwise run on their parent's. */
import type { ModelSettings } from "../../core/model-settings.ts";
import { describeFound, findValue, locateSetting, nameAgentKey, readChain } from "./config.ts";

const SUBAGENTS = ["explore", "general"] as const;
const MIDDLE_MODELS: Record<string, string> = {
  anthropic: "anthropic/claude-sonnet-5-5",
  openai: "openai/gpt-6.1-terra",
};

export const opencodeModelSettings: ModelSettings = {
  middleModel: "anthropic/claude-sonnet-5-5",
  // A setting names a provider, and would send the work of a conversation on any other there too.
  findMiddleModel(setups) {
    const [provider, other] = new Set(setups.flatMap((setup) => setup.provider ?? []));
    return provider && !other && Object.hasOwn(MIDDLE_MODELS, provider) ? MIDDLE_MODELS[provider] : undefined;
  },
  trialModel: "anthropic/claude-haiku-4-5",
  subagents: SUBAGENTS,
  defaultEffort: "high",
  locate(setting, env) {
    if (setting !== "subagent_model") return undefined;
    const locate = (agent: string): ReturnType<typeof locateSetting> =>
      locateSetting(nameAgentKey(agent, "model"), env);
    return { ...locate(SUBAGENTS[0]), others: SUBAGENTS.slice(1).map(locate) };
  },
  findChosen(setting, env, cwd) {
    const chain = setting === "subagent_model" ? readChain(cwd, env) : [];
    const all = SUBAGENTS.flatMap((agent) => findValue(chain, nameAgentKey(agent, "model"), env) ?? []);
    const found = all.find(({ isUser }) => !isUser) ?? all[0];
    return found && { value: found.value, source: describeFound(found), isReplaceable: found.isUser };
  },
};
