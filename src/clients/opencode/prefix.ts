/** The tools that OpenCode describes in every request, and that a setting takes away. */
import { join } from "node:path";
import type { PrefixControls, PrefixCut } from "../../levers/prefix/capability.ts";
import { filesIn } from "../../lib/settings-files.ts";
import { asFields, asList, dig, type Env } from "../../lib/values.ts";
import { declareSetting, type Layer, readChain } from "./config.ts";
import { opencodeHome } from "./home.ts";
import { findMajorVersion, type MajorVersion } from "./versions.ts";

interface Feature {
  id: string;
  /** The names of the feature's tool. The settings of both 1.x and 2.x take the first. */
  tools: [string, ...string[]];
  /** The size of the tool's definition, for each major version that always sends it. */
  characters: Partial<Record<MajorVersion, number>>;
}

const MEASURED_VERSIONS = { 1: "1.19.5", 2: "2.2.5" };
const BUILT_IN_AGENTS = ["build", "plan", "general", "explore", "title", "summary", "compaction"];
const FEATURES: Feature[] = [
  { id: "web_fetch", tools: ["webfetch"], characters: { 1: 1293, 2: 763 } },
  { id: "web_search", tools: ["websearch"], characters: { 2: 411 } },
  { id: "todo_list", tools: ["todowrite"], characters: { 1: 2686 } },
  { id: "questions", tools: ["question"], characters: { 2: 1415 } },
  { id: "image_generation", tools: ["experimental_image_generate"], characters: { 2: 1878 } },
  { id: "subagents", tools: ["task", "subagent"], characters: { 1: 3856, 2: 2683 } },
];

export const opencodePrefix: PrefixControls = {
  version: MEASURED_VERSIONS[2],
  findVersion: (env) => MEASURED_VERSIONS[findMajorVersion(env)],
  kinds: ["disabled_features"],
  listCuts(env) {
    const chain = readChain(undefined, env);
    return FEATURES.flatMap(({ id, tools, characters: sizes }): PrefixCut[] => {
      const characters = sizes[findMajorVersion(env)];
      const isSettled =
        chain.some((layer) => hasRule(layer, tools)) || (id === "subagents" && hasOwnAgents(chain, env));
      const texts = tools.map((name) => ({ part: "tool", name }));
      return characters ? [{ kind: "disabled_features", id, texts, characters, usedBy: tools, isSettled }] : [];
    });
  },
  listSettings: ({ disabled_features: chosen }, env) =>
    FEATURES.filter(({ id }) => chosen.includes(id)).map(({ tools: [tool] }) =>
      declareSetting({ older: ["tools", tool] }, false, env, []),
    ),
};

/** Whether the settings have a rule for a tool. A permission for every tool counts, since it would win over ours. */
function hasRule({ values: { tools, permission, permissions } }: Layer, names: string[]): boolean {
  const subjects = [
    ...Object.keys({ ...asFields(tools), ...asFields(permission) }),
    ...asList(permissions).map((rule) => `${dig(rule, "action")}`),
  ];
  return typeof permission === "string" || subjects.some((one) => names.some((name) => new Bun.Glob(one).match(name)));
}

/** A user who has defined an agent is assumed to use subagents. */
function hasOwnAgents(chain: Layer[], env: Env): boolean {
  const named = chain.flatMap(({ values }) => Object.keys({ ...asFields(values.agent), ...asFields(values.agents) }));
  const files = ["agent", "agents"].flatMap((folder) => filesIn("/", join(opencodeHome(env), folder), "**/*.md"));
  return files.length > 0 || named.some((name) => !BUILT_IN_AGENTS.includes(name));
}
