/** Opens the ledger for a command: with every client's logs, each repository's prices, and our own requests. */
import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { CLIENTS } from "../clients/table.ts";
import { loadCapabilities } from "../core/client.ts";
import { type Prices, withContract } from "../core/prices.ts";
import { CONFIG_FILE, type Project } from "../core/project.ts";
import { type OpenHistory, withHistory } from "../ledger/history/open.ts";
import type { ListedConversation } from "../ledger/listing.ts";
import type { LedgerListing, LogScope } from "../ledger/read.ts";
import { attachOwnRequests } from "../ledger/unlogged.ts";
import { type Config, LEVERS } from "../levers/table.ts";
import { memoized } from "../lib/memoize.ts";
import { plural } from "../lib/text.ts";
import { openProject } from "../project/open.ts";
import { openUser } from "../project/user.ts";
import { readOutcome } from "../store/log-reader.ts";
import { findThreadEntry, loadReaders } from "./readers.ts";

export interface FolderSettings {
  /** The project that governs a folder: its own if it has a config, and otherwise the command's. */
  projectAt(cwd: string | undefined): Project<Config>;
  pricesAt(cwd: string | undefined): Prices | undefined;
}

/** The ledger as a command uses it. It is valid only while `withLedger` runs. */
export interface OpenLedger
  extends LedgerListing,
    FolderSettings,
    Pick<OpenHistory, "totals" | "timelines" | "memos" | "takeNotes"> {
  /** Lists the conversations in the command's scope, but from another start time. */
  listSince(since: number | undefined): ListedConversation[];
  /** Lists the conversations of every project, since a limit counts them all. Some can be from before `since`. */
  listEverywhere(since: number | undefined): ListedConversation[];
}

type LedgerCapability = "notes" | "ownRequests" | "advisor" | "rollout" | "report" | "status";
type Loaded<Name extends LedgerCapability> = Awaited<ReturnType<NonNullable<(typeof LEVERS)[number]["load"][Name]>>>;

/**
 * Opens the ledger and calls `use`. That runs again if the history file fails, so it must have no other side effects.
 */
export async function withLedger<T>(
  project: Project<Config>,
  scope: LogScope,
  progress: (share: number) => void,
  use: (ledger: OpenLedger) => T | Promise<T>,
): Promise<T> {
  const threadEntry = findThreadEntry();
  return withHistory(scope, { ...(await loadReaders()), env: Bun.env, progress, threadEntry }, async (history) => {
    const listing = history.list();
    const { complete, ...settings } = await readFolderSettings(project, scope);
    const conversations = complete(listing.conversations);
    const listSince = (since: number | undefined): ListedConversation[] =>
      (since ?? 0) >= (scope.since ?? 0) ? conversations : complete(history.list({ ...scope, since }).conversations);
    const listEverywhere = (since: number | undefined): ListedConversation[] =>
      scope.root ? complete(history.list({ root: undefined, since }).conversations) : listSince(since);
    const { totals, timelines, memos, takeNotes } = history;
    return use({
      ...listing,
      ...settings,
      conversations,
      listSince,
      listEverywhere,
      totals,
      timelines,
      memos,
      takeNotes,
    });
  });
}

/**
 * A repository's `prices` hold for its own conversations only. A config named with `--config` prices them all.
 * `complete` gives conversations their prices, and the requests that levers sent inside them.
 */
async function readFolderSettings(
  project: Project<Config>,
  scope: LogScope,
): Promise<FolderSettings & { complete(listed: ListedConversation[]): ListedConversation[] }> {
  const folders = new Map<string | undefined, string | undefined>();
  const configuredAt = memoized((cwd: string | undefined) => {
    // A deleted worktree uses its repository's config.
    const folder = cwd && existsSync(cwd) ? cwd : folders.get(cwd);
    const home = folder && isAbsolute(folder) ? openProject(folder) : undefined;
    return home?.configPath ? home : undefined;
  });
  const isNamed =
    project.scope === "repo" && ![undefined, join(project.root, CONFIG_FILE)].includes(project.configPath);
  const pricesAt = (cwd: string | undefined): Prices | undefined =>
    (isNamed ? project : (configuredAt(cwd) ?? (scope.root ? project : undefined)))?.config.prices;
  const contractors = await loadCapabilities(CLIENTS, "contracts");
  const findPricing = memoized((client: string) => {
    const contractAt = contractors.find(({ id }) => id === client)?.contracts(Bun.env);
    return memoized((cwd: string | undefined) => withContract(pricesAt(cwd), contractAt?.(cwd)));
  });
  const senders = Object.values(await loadFromLevers("ownRequests"));
  return {
    projectAt(cwd) {
      const other = configuredAt(cwd);
      return other && other.root !== project.root ? other : project;
    },
    pricesAt,
    complete(listed) {
      for (const { cwd, folder } of listed) folders.set(cwd, folder);
      const projects = [openUser(Bun.env), ...[...folders.keys()].map(configuredAt)];
      const logPaths = [...new Set(projects.flatMap((one) => one?.logPath ?? []))];
      const sent = senders.flatMap(({ outcome, describe }) =>
        readOutcome(logPaths, outcome).map((line) => ({ id: line.details.conversation, request: describe(line) })),
      );
      const byConversation = Map.groupBy(sent, ({ id }) => id);
      return listed.map((one) => {
        const own = byConversation.get(one.id)?.flatMap(({ request }) => request ?? []) ?? [];
        return attachOwnRequests({ ...one, prices: findPricing(one.client)(one.cwd) }, own);
      });
    },
  };
}

/** One capability of each lever that has it, by the lever's id and in the table's order. */
export async function loadFromLevers<Name extends LedgerCapability>(name: Name): Promise<Record<string, Loaded<Name>>> {
  const loaded = await Promise.all(LEVERS.map(async ({ id, load }) => [id, await load[name]?.(CLIENTS)]));
  return Object.fromEntries(loaded.filter(([, capability]) => capability));
}

export function describePrices(date: string, repriced: number): string {
  return repriced > 0
    ? `at your own or your organisation's prices in ${plural(repriced, "conversation")}, otherwise at list prices of ${date}`
    : `at list prices of ${date}`;
}
