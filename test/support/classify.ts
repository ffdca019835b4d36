import { claude } from "../../src/clients/claude/hooks.ts";
import { parseCall } from "../../src/clients/payload.ts";
import { defaultConfig } from "../../src/config/parse.ts";
import { classify } from "../../src/levers/read-gate/classify.ts";

export function classifyCall(repo, tool, input, config = {}) {
  return classify(parseCall(repo.payload(tool, input), claude, {}), { ...defaultConfig(), ...config }, repo.env);
}
