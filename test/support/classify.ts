import { claude } from "../../src/clients/claude/client.ts";
import { parseEvent } from "../../src/clients/shared/events.ts";
import { classify } from "../../src/levers/read-gate/classify.ts";
import { defaultConfig } from "../../src/project/repository.ts";

export function classifyCall(repo, tool, input, config = {}) {
  return classify(parseEvent(repo.payload(tool, input), claude, {}), { ...defaultConfig(), ...config }, repo.env);
}
