import { entriesIn, gateEntry } from "../changes/hook-entries.ts";
import { detect } from "../clients/shared/detect.ts";
import { describeMode, type EffectiveMode, effectiveMode, holdsBack, withOutlineObstacle } from "../config/mode.ts";
import { workerModel } from "../config/worker.ts";
import type { Check } from "../core/check.ts";
import { broken, ok, warning } from "../core/check.ts";
import type { HookClient } from "../core/client.ts";
import { modelId } from "../core/client.ts";
import { READ_KINDS } from "../core/hooks.ts";
import type { Lifecycle } from "../core/lifecycle.ts";
import { PRICES_DATE, priceOf } from "../core/prices.ts";
import type { Installation } from "../install/installation.ts";
import { findClientView, findRequiredEntries, findWorktreeProblem } from "../install/worktree.ts";
import { findOutlineObstacle } from "../levers/read-gate/assess.ts";
import { remedyOf } from "../levers/read-gate/decide.ts";
import { workerBudgets } from "../levers/read-gate/denial.ts";
import { routingChecks } from "../levers/router/checks.ts";
import type { Config } from "../levers/table.ts";
import { attempt } from "../lib/errors.ts";
import { delegationChecks } from "./delegation.ts";
import { afterEntryChecks, hookChecks } from "./hook.ts";
import { instructionChecks } from "./instructions.ts";
import { repositoryChecks } from "./repository.ts";

export interface Diagnosis {
  /** False if any check is broken. */
  ok: boolean;
  repository: Check[];
  clients: { client: string; name: string; checks: Check[] }[];
}

export async function diagnose(installation: Installation, clients: Lifecycle[]): Promise<Diagnosis> {
  const repository = repositoryChecks(installation);
  if (clients.length === 0) repository.push(broken("clients", "none is set up", "run: token-optimizer setup"));
  const sections = [];
  // One at a time, so that each hook is timed on a quiet machine.
  for (const client of clients) {
    sections.push({
      client: client.adapter.id,
      name: client.adapter.name,
      checks: await clientChecks(installation, client),
    });
  }
  const all = [...repository, ...sections.flatMap(({ checks }) => checks)];
  return { ok: all.every(({ status }) => status !== "broken"), repository, clients: sections };
}

async function clientChecks(installation: Installation, client: Lifecycle): Promise<Check[]> {
  const { project, env, draft, cwd } = installation;
  const { config } = project;
  const detected = await detect(client, env);
  const mode = effectiveMode(project, client.adapter, detected?.version, env);
  const search = { root: project.root, cwd, env, kinds: READ_KINDS };
  const obstacle =
    mode.mode === "outline" ? await findOutlineObstacle(client.adapter, detected?.version, search) : undefined;
  const safeMode = withOutlineObstacle(mode, obstacle);
  const all = attempt(() => entriesIn(draft, client.registration.file)) ?? [];
  const entry = gateEntry(all, client.registration);
  const inEffect = { ...config, mode: mode.mode };
  const { files, hooks } = findClientView(installation, client);
  const entries = findRequiredEntries(hooks, client, inEffect).filter((one) => one !== undefined);
  const worktree = entry && findWorktreeProblem(installation, client, inEffect);
  const running = [
    ...(worktree ? [broken("worktree", worktree.value, worktree.fix)] : []),
    ...(await hookChecks(installation, client, entry)),
    ...afterEntryChecks(client, config.mode, all),
    ...client.checks({ root: files.root, cwd, env, entries }),
  ];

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
    redirection(safeMode, client.adapter.hooks.redirectObstacle?.(detected?.version), running),
    ok(
      "default read limit",
      config.default_read_limit ? `${config.default_read_limit} (assumed, from the config)` : client.readLimit,
    ),
    ok("effective mode", describeMode(safeMode)),
    ok("cost gate", costGate(client.adapter, config)),
    ...running,
    ...instructionChecks(files, client, mode.mode, env),
    ...(await routingChecks(installation, client, all)),
    ok("worker budgets", `${workerBudgets(config)} (instruction-only: nothing enforces them)`),
  ];
}

function redirection({ mode }: EffectiveMode, obstacle: string | undefined, running: Check[]): Check {
  const label = "read redirection active";
  if (obstacle) return ok(label, `no (unsupported on this client: ${obstacle})`);
  if (!holdsBack(mode)) return ok(label, mode === "off" ? "no (off)" : `no (${mode} only)`);
  const blocker = running.find(({ status }) => status === "broken");
  return ok(label, blocker ? `no (see "${blocker.label}")` : mode === "outline" ? "yes (as outlines)" : "yes");
}

function costGate(client: HookClient, config: Config): string {
  if (!config.cost_gate) return "off: the thresholds alone decide";
  if (!client.hooks.transcript) return "on, but this client names no model, so only edits and repeats are weighed";
  const worker = workerModel(client, config);
  const unpriced = remedyOf(config) === "redirect" && !priceOf(modelId(client, worker), config.prices);
  return unpriced
    ? `on, but ${worker} is unpriced, so only edits and repeats are weighed`
    : `on, for models that have a price (list prices of ${PRICES_DATE})`;
}
