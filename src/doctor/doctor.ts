import { detect } from "../clients/detect.ts";
import type { Check, Lifecycle } from "../clients/lifecycle.ts";
import { workerBudgets } from "../config/worker.ts";
import { attempt } from "../errors.ts";
import { entriesIn, ownEntry } from "../install/hooks.ts";
import type { Installation } from "../install/installation.ts";
import { describeMode, type EffectiveMode, effectiveMode } from "../reads/mode.ts";
import { broken, ok, warning } from "./checks.ts";
import { delegationChecks } from "./delegation.ts";
import { hookChecks } from "./hook.ts";
import { repositoryChecks } from "./repository.ts";

export interface Diagnosis {
  /** False if any check is broken. */
  ok: boolean;
  repository: Check[];
  clients: { client: string; name: string; checks: Check[] }[];
}

export async function diagnose(installation: Installation, clients: Lifecycle[], cwd: string): Promise<Diagnosis> {
  const repository = repositoryChecks(installation);
  if (clients.length === 0) repository.push(broken("clients", "none is set up", "run: token-optimizer setup"));
  const sections = [];
  // One at a time, so that each hook is timed on a quiet machine.
  for (const client of clients) {
    sections.push({
      client: client.adapter.id,
      name: client.adapter.name,
      checks: await clientChecks(installation, client, cwd),
    });
  }
  const all = [...repository, ...sections.flatMap(({ checks }) => checks)];
  return { ok: all.every(({ status }) => status !== "broken"), repository, clients: sections };
}

async function clientChecks(installation: Installation, client: Lifecycle, cwd: string): Promise<Check[]> {
  const { project, env, draft } = installation;
  const { config, root } = project;
  const detected = await detect(client, env);
  const mode = effectiveMode(project, client.adapter, detected?.version, env);
  const entry = ownEntry(attempt(() => entriesIn(draft, client.registration.file)) ?? []);
  const running = [...(await hookChecks(installation, client, entry)), ...client.checks({ root, cwd, env, entry })];

  return [
    detected
      ? ok(
          "client",
          `${detected.version ?? "version unknown"} (${detected.path})${client.unverified ? "; unverified" : ""}`,
        )
      : warning(
          "client",
          `no ${client.executable} on PATH${client.unverified ? "; unverified" : ""}`,
          "install it, or add its folder to PATH",
        ),
    ...delegationChecks(installation, client, detected?.version, mode.mode),
    redirection(mode, client.adapter.redirectObstacle?.(detected?.version), running),
    ok(
      "default read limit",
      config.default_read_limit ? `${config.default_read_limit} (assumed, from the config)` : client.readLimit,
    ),
    ok("effective mode", describeMode(mode)),
    ...running,
    ok("worker budgets", `${workerBudgets(config)} (instruction-only: nothing enforces them)`),
  ];
}

function redirection({ mode }: EffectiveMode, obstacle: string | undefined, running: Check[]): Check {
  const label = "read redirection active";
  if (obstacle) return ok(label, `no (unsupported on this client: ${obstacle})`);
  if (mode !== "redirect") return ok(label, mode === "off" ? "no (off)" : `no (${mode} only)`);
  const blocker = running.find(({ status }) => status === "broken");
  return ok(label, blocker ? `no (see "${blocker.label}")` : "yes");
}
