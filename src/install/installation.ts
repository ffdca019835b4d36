import { dirname, isAbsolute, relative, sep } from "node:path";
import { missingFolders } from "../changes/apply.ts";
import { Draft } from "../changes/draft.ts";
import { entriesIn } from "../changes/hook-entries.ts";
import { MANIFEST, Manifest, PENDING } from "../changes/manifest.ts";
import { hashOf, ownershipOf } from "../changes/ownership.ts";
import { isEmpty, type Plan, type Step } from "../changes/plan.ts";
import { RECEIPT, type Receipt, ReceiptSchema } from "../changes/receipt.ts";
import { readRecord, writeBookkeeping, writeRecord } from "../changes/records.ts";
import { LIFECYCLES } from "../clients/lifecycles.ts";
import { agentFiles, routingSkillFile } from "../clients/shared/agent-files.ts";
import { PROBE_DIR } from "../clients/shared/probe-record.ts";
import type { Lifecycle } from "../core/lifecycle.ts";
import type { Project } from "../core/project.ts";
import { CONFIG_FILE, DATA_DIR } from "../core/project.ts";
import type { Config } from "../levers/table.ts";
import { attempt } from "../lib/errors.ts";
import type { Env } from "../lib/values.ts";
import { UserAgents } from "./user-agents.ts";

export const PROBE_SCRIPT = `${PROBE_DIR}/run-probe.sh`;

/** Every file in a repository that can be ours as a whole. */
export const OWNED_NAMES = [
  ...new Set([
    CONFIG_FILE,
    PROBE_SCRIPT,
    ...LIFECYCLES.flatMap((client) => agentFiles(client).map((file) => `${client.agentFolder}/${file}`)),
    ...LIFECYCLES.flatMap((client) => routingSkillFile(client) ?? []),
  ]),
];

/** What is installed in a repository, and the draft in which a command changes it. */
export interface Installation {
  project: Project<Config>;
  env: Env;
  /** Where the command was run, which may be a linked worktree of the project. */
  cwd: string;
  draft: Draft;
  manifest: Manifest;
  receipt: Receipt;
  userAgents: UserAgents;
}

export function openInstallation(project: Project<Config>, env: Env, cwd = project.root): Installation {
  const draft = new Draft(project.root);
  const receipt = readRecord(draft, RECEIPT, ReceiptSchema);
  return { project, env, cwd, draft, receipt, manifest: new Manifest(draft), userAgents: new UserAgents(draft, env) };
}

/** Those in the receipt, and those that only an optimize.sh install or a hook entry gives away. */
export function installedClients({ draft, manifest, receipt }: Installation): Lifecycle[] {
  const clients = LIFECYCLES.filter(({ adapter }) => receipt.clients.includes(adapter.id));
  for (const client of LIFECYCLES) {
    const { registration, agentFolder, readerFile } = client;
    if (clients.some((other) => other.registration.file === registration.file)) continue;
    const entries = attempt(() => entriesIn(draft, registration.file)) ?? [];
    const hooked = entries.some(({ kind }) => kind === "ours" || kind === "optimize.sh");
    if (hooked || manifest.hashesOf(`${agentFolder}/${readerFile}`).length > 0) clients.push(client);
  }
  return clients;
}

/**
 * Ends a plan that leaves something installed. What is needed to undo a step is written before it, and the manifest
 * after everything, so a run that is killed at any point can be run again or removed.
 */
export function finish(installation: Installation): Plan {
  const { draft, manifest, receipt, userAgents } = installation;
  const interrupted = draft.read(PENDING);
  if (interrupted !== undefined) adoptPending(installation);
  noteCreatedFolders(installation);
  writeRecord(draft, RECEIPT, { ...receipt, created: [...new Set(receipt.created)].sort() });
  manifest.record(RECEIPT, hashOf(draft.read(RECEIPT) ?? ""));
  userAgents.save();
  writeBookkeeping(draft, MANIFEST, manifest.text());

  const steps = draft.steps();
  if (isEmpty(draft.plan(steps)) && interrupted === undefined) return draft.plan([]);
  const early = [draft.pathOf(RECEIPT), userAgents.recordToWriteFirst()];
  const [first, rest] = partition(steps, ({ kind, path }) => kind === "edit" && early.includes(path));
  const pending = { kind: "edit", path: draft.pathOf(PENDING), quiet: true } as const;
  const hashes = Buffer.from(manifest.pendingText());
  return draft.plan([
    { ...pending, before: interrupted === undefined ? undefined : Buffer.from(interrupted), after: hashes },
    ...first,
    ...rest,
    { ...pending, before: hashes, after: undefined },
  ]);
}

/** Queues the removal of the folders above these names that setup made. Each goes only if it is empty. */
export function pruneAbove({ draft, receipt }: Installation, names: string[]): void {
  const folders = new Set(names);
  for (const name of folders) if (dirname(name) !== ".") folders.add(dirname(name));
  const ours = [...folders].filter((folder) => receipt.created.includes(folder));
  for (const folder of ours.sort().reverse()) draft.chore("prune", folder);
}

export function relativeName(root: string, path: string): string {
  return relative(root, path).replaceAll(sep, "/");
}

/** A killed run's files have their hashes only in the pending manifest, which is about to go. */
function adoptPending({ draft, manifest }: Installation): void {
  for (const name of OWNED_NAMES) {
    if (attempt(() => ownershipOf(draft, manifest, name)) === "pristine") {
      manifest.record(name, hashOf(draft.read(name) ?? ""));
    }
  }
}

function noteCreatedFolders({ draft, receipt }: Installation): void {
  const folders = draft
    .steps()
    .flatMap((step) => missingFolders(step.kind === "mkdir" ? step.path : dirname(step.path)));
  const names = folders.map((folder) => relativeName(draft.root, folder));
  receipt.created.push(...names.filter((name) => name !== DATA_DIR && !name.startsWith("../") && !isAbsolute(name)));
}

function partition(steps: Step[], test: (step: Step) => boolean): [Step[], Step[]] {
  return [steps.filter(test), steps.filter((step) => !test(step))];
}
