import { findCarryOverFault } from "../../carry-over/install.ts";
import {
  adviseSetup,
  type Check,
  type CheckContext,
  type LeverChecks,
  ok,
  type SettingCheckContext,
  warning,
} from "../../core/check.ts";
import { grouped } from "../../lib/format.ts";
import type { WindowConfig } from "./config.ts";
import {
  filterOverridesByModel,
  findOverride,
  isSetByMod,
  listObstacles,
  nameWindowKey,
  readWindow,
  readWindowedModels,
} from "./window.ts";

const LABEL = "context window";
/** A usual prefix, a summary and some re-reading fill about half of this again at once. */
const TIGHT_POINT = 120_000;

/** For a client on which each model has a window of its own. */
export async function checkModelWindows({
  client,
  project,
  cwd,
  env,
}: SettingCheckContext<WindowConfig>): Promise<Check[]> {
  const window = readWindow(project.config, client);
  const compaction = await client.load.compaction?.();
  if (!window || !compaction?.perModel) return [];
  const [point, overrides] = [window - compaction.reserve, compaction.listOverrides(cwd, env)];
  return readWindowedModels(project.config, client).map((name) => {
    const override = findOverride(filterOverridesByModel(overrides, name), name);
    if (override && override.point !== point && !override.isUserWindow)
      return warning(LABEL, `${override.source} decides when ${name} compacts`, "none, if you meant it");
    const isOurs =
      findOverride(filterOverridesByModel(compaction.listOverrides(undefined, env), name), name)?.point === point;
    const upset = isOurs && compaction.perModel?.findUpsetChoice(name, window, cwd, env);
    if (upset) {
      const fix =
        "set that model's own window in the project, or run: token-optimizer optimize --undo --only context_window";
      return warning(
        LABEL,
        `our window on ${name} overrides ${upset.source}, which would compact at ${grouped(upset.point)} tokens`,
        fix,
      );
    }
    if (override?.point !== point) return ok(LABEL, `${name} does not have our window`);
    return ok(LABEL, `${name} compacts at ${grouped(point)} tokens, with no carry-over`);
  });
}

export async function checkWindow(context: CheckContext<WindowConfig>): Promise<LeverChecks> {
  const { client, project, cwd, env } = context;
  const window = readWindow(project.config, client);
  const compaction = await client.load.compaction?.();
  if (!window || !compaction?.locateSetting) return { details: [] };

  const [key, setup] = [nameWindowKey(client), `${adviseSetup(client)} --scope user`];
  const point = window - compaction.reserve;
  const isByMod = isSetByMod(project.config, compaction, await client.load.mod?.(), env);
  const [override] = listObstacles(project.config, compaction.listOverrides(cwd, env), { point, isByMod });
  const compacts = `compacts at ${grouped(point)} tokens`;
  const checkPoint = (): Check => {
    if (override && override.point !== point)
      return warning(LABEL, `${override.source} decides, and not ${key}`, `take one of them out, then ${setup}`);
    if (point >= TIGHT_POINT) return ok(LABEL, compacts);
    return warning(LABEL, `${compacts}; a run whose context refills at once can be aborted`, `raise ${key}`);
  };
  return { details: [checkPoint(), findCarryOverFault(context, compaction) ?? ok("carry-over", "on")] };
}
