import { type HookEntry, ownEntry, standsFor } from "../../changes/hook-entries.ts";
import { routingSkillFile } from "../../clients/shared/agent-files.ts";
import type { Check } from "../../core/check.ts";
import { broken, ok, warning } from "../../core/check.ts";
import { loadCapabilities } from "../../core/client.ts";
import type { Lifecycle } from "../../core/lifecycle.ts";
import type { Installation } from "../../install/installation.ts";
import { attempt } from "../../lib/errors.ts";
import { verifiedModels } from "./catalogue.ts";
import type { Router } from "./context.ts";

export async function routingChecks(
  installation: Installation,
  client: Lifecycle,
  entries: HookEntry[],
): Promise<Check[]> {
  const { project, draft } = installation;
  const { routing_mode: mode, routing, enabled } = project.config;
  const { routing: wanted = [], file } = client.registration;
  const [router] = await loadCapabilities([client.adapter], "routing");
  const setup = `run: token-optimizer setup --client ${client.adapter.id}`;
  const missing = wanted.filter((extra) => !ownEntry(entries, (entry) => standsFor(entry, extra)));
  if (!router) return mode === "off" ? [] : [ok("routing", "not on this client")];
  if (mode === "off") {
    return [
      missing.length < wanted.length
        ? warning("routing", "off, but its hooks are registered", setup)
        : ok("routing", "off"),
    ];
  }

  const classifies = mode === "on" && routing.smart_classifier.enabled;
  const checks = [
    ok("routing", enabled ? `${mode}; classifier ${classifies ? "on" : "off"}` : `${mode}, but disabled`),
    missing.length > 0
      ? broken("routing hooks", `${file} has none on ${missing.map(({ event }) => event).join(", ")}`, setup)
      : ok("routing hooks", `yes (${file})`),
    await modelsCheck(installation, router),
  ];
  const read = (name: string | undefined): string => attempt(() => draft.read(name ?? "")) ?? "";
  if (enabled && !read(routingSkillFile(client))) checks.push(warning("routing skill", "missing", setup));
  const instructions = client.instructionFiles?.map(read).find(Boolean) ?? "";
  if (enabled && mode === "on" && client.instructionFiles && !instructions.includes("token-optimizer routing")) {
    checks.push(broken("routing instructions", "missing, so the model is not asked to delegate", setup));
  }
  return checks;
}

async function modelsCheck({ project, env }: Installation, router: Router): Promise<Check> {
  const label = "routing models";
  const [used, current] = [
    await verifiedModels(router, project, env),
    await verifiedModels(router, project, env, { fresh: true }),
  ];
  if (typeof used === "string") {
    return broken(
      label,
      `${used}, so work stays in the parent`,
      "correct that, then run: token-optimizer route update",
    );
  }
  const ids = Object.values(used.tiers).join(", ");
  return typeof current === "string" || Bun.deepEquals(used.catalogue, current.catalogue)
    ? ok(label, ids)
    : warning(label, `${ids}; the client's catalogue has changed since`, "run: token-optimizer route update");
}
