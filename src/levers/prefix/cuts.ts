/** The cuts that a config chooses. */
import { type Client, type ClientWith, nameClientKey } from "../../core/client.ts";
import type { Env } from "../../lib/values.ts";
import { isDelegating } from "../read-gate/public.ts";
import type { CutKind, PrefixCut, PrefixText } from "./capability.ts";
import type { PrefixConfig } from "./config.ts";

export type PrefixClient = ClientWith<"prefix">;

/** The kinds that shorten a listing, each with the `part` of the texts that it names. */
const LISTED_PARTS = {
  name_only_plugin_skills: "skill",
  name_only_agents: "agent",
  deferred_servers: "mcp_server",
};
export const LISTING_KINDS = Object.keys(LISTED_PARTS) as (keyof typeof LISTED_PARTS)[];
/** The kinds that the mod makes. The others are settings. */
export const MOD_KINDS: CutKind[] = ["deferred_tools", ...LISTING_KINDS];
/** The kinds of cut after which the model must load a tool before it can use it. */
export const DEFERRED_KINDS: CutKind[] = ["deferred_tools", "deferred_servers"];

export function readChosenIds(config: PrefixConfig, client: Client): Record<CutKind, string[]> {
  const read = (kind: CutKind): string[] => config[nameClientKey(kind, client)] ?? [];
  return {
    deferred_tools: read("deferred_tools"),
    name_only_skills: read("name_only_skills"),
    name_only_plugin_skills: read("name_only_plugin_skills"),
    name_only_agents: read("name_only_agents"),
    deferred_servers: read("deferred_servers"),
    disabled_features: read("disabled_features"),
    undone_bloat: read("undone_bloat"),
  };
}

export function listChosenCuts(config: PrefixConfig, client: PrefixClient, env: Env): PrefixCut[] {
  const chosen = readChosenIds(config, client);
  if (Object.values(chosen).every((ids) => ids.length === 0)) return [];
  const known = [...client.prefix.listCuts(env), ...listBloatCuts(client, env)];
  const ownSkills = chosen.name_only_skills.filter((name) => !known.some(({ id }) => id === name));
  const listed = LISTING_KINDS.flatMap((kind) => chosen[kind].map((name) => ({ part: LISTED_PARTS[kind], name })));
  return [
    ...known.filter((cut) => chosen[cut.kind].includes(cut.id) && !stopsOurWorker(cut, config)),
    ...ownSkills.map(describeOwnSkill),
    ...listListingCuts(listed, client, env),
  ];
}

/** Lists the cuts that shorten listings, or none if the mod may not change a listing. */
export function listListingCuts(texts: PrefixText[], { prefix }: PrefixClient, env: Env): PrefixCut[] {
  if (texts.length === 0 || !prefix.listings || prefix.listings.findObstacle(env)) return [];
  return prefix.listings.listCuts(texts).map((cut) => ({ ...cut, usedBy: cut.texts.flatMap(listUseNames) }));
}

/** The names under which a listed text is used. A plugin's `plugin:name` can be asked for by its last part. */
export function listUseNames({ part, name }: PrefixText): string[] {
  return part === "mcp_server" ? [`mcp__${name}__`] : [name, name.slice(name.lastIndexOf(":") + 1)];
}

export function listBloatCuts({ prefix }: PrefixClient, env: Env): PrefixCut[] {
  return (prefix.listBloat?.(env) ?? []).flatMap(({ id, characters }) =>
    id ? { kind: "undone_bloat" as const, id, texts: [], characters, usedBy: [] } : [],
  );
}

/** Describes the cut for one of the user's own skills, whose size is known only from the logs that list it. */
export function describeOwnSkill(name: string): PrefixCut {
  return { kind: "name_only_skills", id: name, texts: [{ part: "skill", name }], characters: 0, usedBy: [name] };
}

/** Whether a cut would disable the subagent to which the read gate sends the reads that it holds back. */
export function stopsOurWorker({ stopsWorkers }: PrefixCut, config: PrefixConfig): boolean {
  return stopsWorkers === true && isDelegating(config);
}

export function listIds(cuts: PrefixCut[], kind: CutKind): string[] {
  return cuts.filter((cut) => cut.kind === kind).map(({ id }) => id);
}
