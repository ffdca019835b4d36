import { MANIFEST } from "../changes/manifest.ts";
import type { Plan } from "../changes/plan.ts";
import { requireValidConfig } from "../config/problems.ts";
import { CONFIG_FILE } from "../core/project.ts";
import { setRoutingSkill } from "../levers/router/skill.ts";
import { UserError } from "../lib/errors.ts";
import { switchInstructions } from "./agents.ts";
import { putSettings } from "./config-file.ts";
import { finish, type Installation, installedClients } from "./installation.ts";

/** Flips `enabled`, which all clients share, and takes out or puts back our instructions. Hook entries stay. */
export function planToggle(installation: Installation, enabled: boolean): Plan {
  const { draft, project } = installation;
  if (!project.configPath) throw new UserError(`no ${CONFIG_FILE} was found; run: token-optimizer setup`);
  if (project.problems.some(({ key }) => !key)) requireValidConfig(project);
  const config = putSettings(installation, { enabled });
  draft.notes.push("The hook reads the config on every call, so it needs no restart. The switch is for all clients.");
  for (const client of installedClients(installation)) {
    setRoutingSkill(installation, client, config);
    const files = switchInstructions(installation, client, config);
    if (files.length === 0) continue;
    draft.notes.push(
      `${client.adapter.name} reads ${files.join(" and ")} when a session starts: restart it for that part.`,
    );
  }
  return draft.read(MANIFEST) === undefined ? draft.plan() : finish(installation);
}
