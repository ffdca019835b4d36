/** The skill that explains and diagnoses routing. It is there only while the router is. */
import { dirname } from "node:path";
import body from "../../../assets/routing/skill.md" with { type: "text" };
import { dropOwned, putOwned } from "../../changes/ownership.ts";
import { markdownAgent, ROUTING_SKILL, routingSkillFile } from "../../clients/shared/agent-files.ts";
import type { Lifecycle } from "../../core/lifecycle.ts";
import { type Installation, pruneAbove } from "../../install/installation.ts";
import type { Config } from "../table.ts";

const DESCRIPTION = "Use when asked why token-optimizer routed or denied something, or how to pin a model";

/** With no config, it is removed. */
export function setRoutingSkill(installation: Installation, client: Lifecycle, config?: Config): void {
  const { draft, manifest, receipt } = installation;
  const name = routingSkillFile(client);
  if (!name) return;
  if (config?.enabled && config.routing_mode !== "off") {
    putOwned(draft, manifest, name, markdownAgent({ name: ROUTING_SKILL, description: DESCRIPTION }, body));
  } else if (manifest.hashesOf(name).length > 0) {
    dropOwned(draft, manifest, name);
    pruneAbove(installation, [name]);
    receipt.created = receipt.created.filter((folder) => folder !== dirname(name));
  }
}
