import { existsSync } from "node:fs";
import { adviseSetup, broken, type Check, type CheckContext, type LeverChecks, ok, warning } from "../../core/check.ts";
import { loadCapabilities } from "../../core/client.ts";
import { attempt } from "../../lib/errors.ts";
import { verifyModels } from "./catalogue.ts";
import type { RouterConfig } from "./config.ts";
import type { Router } from "./context.ts";
import { describeMainThread, findSkillFile, ROUTER_TRIGGERS } from "./install.ts";

export async function checkRouter(context: CheckContext<RouterConfig>): Promise<LeverChecks> {
  return { details: await listChecks(context) };
}

async function listChecks(context: CheckContext<RouterConfig>): Promise<Check[]> {
  const { project, client, files } = context;
  const { routing_mode: mode, routing, enabled } = project.config;
  const file = client.settings.hookFile.name;
  const [router] = await loadCapabilities([client], "routing");
  const setup = adviseSetup(client);
  const { missing } = context.findRegistrations(...ROUTER_TRIGGERS);
  // Other levers use prompts and the start of a session too.
  const { present } = context.findRegistrations("session_end", "before_spawn");
  if (!router) return mode === "off" ? [] : [ok("routing", "not on this client")];
  if (mode === "off")
    return [present ? warning("routing", "off, but its hooks are registered", setup) : ok("routing", "off")];

  const classifies = mode === "on" && routing.smart_classifier.enabled;
  const checks = [
    ok("routing", enabled ? `${mode}; classifier ${classifies ? "on" : "off"}` : `${mode}, but disabled`),
    missing
      ? broken("routing hooks", `${file} has none on ${missing.map(({ event }) => event).join(", ")}`, setup)
      : ok("routing hooks", `yes (${file})`),
    await checkModels(context, router),
    ...checkMainThread(context, router),
  ];
  const read = (name: string | undefined): string => attempt(() => files.read(name ?? "")) ?? "";
  if (enabled && !read(findSkillFile(client))) checks.push(warning("routing skill", "missing", setup));
  const instructions = client.settings.instructions?.names.map(read);
  if (enabled && mode === "on" && instructions && !instructions.find(Boolean)?.includes("token-optimizer routing")) {
    checks.push(broken("routing instructions", "missing, so the model is not asked to delegate", setup));
  }
  return checks;
}

async function checkModels({ project, env, isQuick }: CheckContext<RouterConfig>, router: Router): Promise<Check> {
  const label = "routing models";
  const used = await verifyModels(router, project, env);
  const update = "run: token-optimizer route update";
  if (typeof used === "string")
    return broken(label, `${used}, so work stays in the parent`, `correct that, then ${update}`);
  const current = isQuick ? used : await verifyModels(router, project, env, { fresh: true });
  const ids = Object.values(used.tiers).join(", ");
  return typeof current === "string" || Bun.deepEquals(used.catalogue, current.catalogue)
    ? ok(label, ids)
    : warning(label, `${ids}; the client's catalogue has changed since`, update);
}

function checkMainThread({ project: { config }, client, env }: CheckContext<RouterConfig>, router: Router): Check[] {
  const [label, level] = ["main thread", config.main_thread];
  if (level === "off") return [];
  const setup = `${adviseSetup(client)} --main-thread ${level}`;
  const modFiles = Object.keys(client.settings.forUser(env).ownFiles ?? {});
  if (!modFiles.every(existsSync)) return [warning(label, `${level}, but the mod is not installed`, setup)];
  return [ok(label, describeMainThread(config, router))];
}
