/** Opens the ledger for a command: with every client's logs, every lever's notes, and each repository's prices. */
import { existsSync, statSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { version } from "../../package.json";
import { CLIENTS } from "../clients/table.ts";
import { loadCapabilities } from "../core/client.ts";
import type { Conversation } from "../core/ledger.ts";
import { listRequests } from "../core/ledger.ts";
import type { Prices } from "../core/prices.ts";
import { priceOf } from "../core/prices.ts";
import type { Project } from "../core/project.ts";
import { CONFIG_FILE } from "../core/project.ts";
import type { OwnRequests } from "../ledger/capabilities.ts";
import type { LogReaders } from "../ledger/files.ts";
import { readHistory } from "../ledger/history/read.ts";
import type { ListedConversation } from "../ledger/listing.ts";
import { loadConversation } from "../ledger/listing.ts";
import type { LedgerListing, LedgerReading, LogScope } from "../ledger/read.ts";
import { memoized } from "../ledger/spend.ts";
import type { Config } from "../levers/table.ts";
import { LEVERS } from "../levers/table.ts";
import { plural } from "../lib/text.ts";
import { openProject } from "../project/open.ts";
import { openUser } from "../project/user.ts";
import type { DecisionLine } from "../store/log-reader.ts";
import { readOutcome } from "../store/log-reader.ts";

export interface FolderSettings {
  /** The project that governs a folder: its own if it has a config, and otherwise the command's. */
  projectAt(cwd: string | undefined): Project<Config>;
  pricesAt(cwd: string | undefined): Prices | undefined;
}

export interface OpenLedger extends LedgerReading, FolderSettings {
  /** How many conversations have a request that is not at a list price. */
  repriced: number;
}

type LedgerCapability = "notes" | "ownRequests" | "advisor" | "report" | "status";
type Loaded<Name extends LedgerCapability> = Awaited<ReturnType<NonNullable<(typeof LEVERS)[number]["load"][Name]>>>;

/** Holds every conversation in memory. */
export async function openLedger(
  project: Project<Config>,
  scope: LogScope,
  progress: (share: number) => void,
): Promise<OpenLedger> {
  const { conversations, ...listing } = await listLedger(project, scope, progress);
  const ledger = conversations.map(loadConversation);
  return { ...listing, ledger, repriced: ledger.filter(isRepriced).length };
}

/** A repository's `prices` hold for its own conversations only. A config named with `--config` prices them all. */
export async function listLedger(
  project: Project<Config>,
  scope: LogScope,
  progress: (share: number) => void,
): Promise<LedgerListing & FolderSettings> {
  const readers = await loadReaders();
  // The size tells apart builds of one version.
  const reader = [version, statSync(process.execPath).size, ...Object.keys(readers.noteTakers)].join(" ");
  const threadEntry = Bun.isStandaloneExecutable ? Bun.main : join(import.meta.dir, "..", "main.ts");
  const listing = await readHistory(scope, { ...readers, env: Bun.env, progress, reader, threadEntry });
  const folders = new Map(listing.conversations.map(({ cwd, folder }) => [cwd, folder]));

  const configuredAt = memoized((cwd: string | undefined) => {
    // A deleted worktree goes by its repository's config.
    const folder = cwd && existsSync(cwd) ? cwd : folders.get(cwd);
    const home = folder && isAbsolute(folder) ? openProject(folder) : undefined;
    return home?.configPath ? home : undefined;
  });
  const isNamed =
    project.scope === "repo" && ![undefined, join(project.root, CONFIG_FILE)].includes(project.configPath);
  const pricesAt = (cwd: string | undefined): Prices | undefined =>
    (isNamed ? project : (configuredAt(cwd) ?? (scope.root ? project : undefined)))?.config.prices;
  let conversations: ListedConversation[] = listing.conversations.map((one) => ({ ...one, prices: pricesAt(one.cwd) }));
  const projects = [openUser(Bun.env), ...[...folders.keys()].map(configuredAt)];
  const logPaths = [...new Set(projects.flatMap((one) => one?.logPath ?? []))];
  for (const own of Object.values(await loadFromLevers("ownRequests"))) {
    conversations = addOwnRequests(conversations, own, readOutcome(logPaths, own.outcome, scope.since));
  }
  return {
    ...listing,
    conversations,
    projectAt(cwd) {
      const other = configuredAt(cwd);
      return other && other.root !== project.root ? other : project;
    },
    pricesAt,
  };
}

function addOwnRequests(all: ListedConversation[], { add }: OwnRequests, lines: DecisionLine[]): ListedConversation[] {
  const byConversation = Map.groupBy(lines, ({ details }) => details.conversation);
  return all.map((listed) => {
    const own = byConversation.get(listed.id);
    if (!own) return listed;
    return { ...listed, loadThreads: () => add([loadConversation(listed)], own).flatMap(({ threads }) => threads) };
  });
}

export async function loadReaders(): Promise<Required<LogReaders>> {
  const [clients, noteTakers] = await Promise.all([loadCapabilities(CLIENTS, "logs"), loadFromLevers("notes")]);
  return { clients, noteTakers };
}

/** One capability of each lever that has it, by the lever's id and in the table's order. */
export async function loadFromLevers<Name extends LedgerCapability>(name: Name): Promise<Record<string, Loaded<Name>>> {
  const loaded = await Promise.all(LEVERS.map(async ({ id, load }) => [id, await load[name]?.(CLIENTS)]));
  return Object.fromEntries(loaded.filter(([, capability]) => capability));
}

export function describePrices(date: string, repriced: number): string {
  return repriced > 0
    ? `at the repository's own prices in ${plural(repriced, "conversation")}, otherwise at list prices of ${date}`
    : `at list prices of ${date}`;
}

export function isRepriced(conversation: Conversation): boolean {
  const { prices } = conversation;
  return Boolean(prices) && listRequests(conversation).some(({ model }) => priceOf(model, prices) !== priceOf(model));
}
