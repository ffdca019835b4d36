/** What a user recognises a conversation by. Its title is read from the log each time, and is never stored. */
import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { CLIENTS } from "../../clients/table.ts";
import { type ClientWith, hasHooks, loadCapabilities } from "../../core/client.ts";
import type { Log, LogEvent, Logs } from "../../core/logs.ts";
import type { ListedConversation } from "../../ledger/listing.ts";
import { attempt } from "../../lib/errors.ts";
import { spellCommand } from "../../lib/shell-command.ts";
import type { Env } from "../../lib/values.ts";

/** With `given`, only a title that the user or the client gave. With `any`, the first prompt stands in for a missing one. */
export type TitleChoice = "none" | "given" | "any";

export interface ConversationNames {
  title?: string;
  /** Undefined if the client could not resume the conversation, as when its log is gone. */
  resume_command?: string;
}

/** An id that starts with a time needs this many characters to differ from one of the same minute. */
const SHORT_ID_LENGTH = 13;
const LONGEST_TITLE = 70;
/** The search for a first prompt ends after this many events, so that no long log is read whole. */
const MOST_EVENTS = 1000;
const STOP_READING = new Error("the rest of the log is not needed");

/** The start of the client's id, or of ours where that is unknown. `report --conversation` takes either. */
export function abbreviateId({ id, session_id }: { id: string; session_id?: string }): string {
  return (session_id ?? id).slice(0, SHORT_ID_LENGTH);
}

/** Adds the names to rows, each of which has the `id` of one of the conversations. */
export async function addNames<Row extends { id: string }>(
  conversations: ListedConversation[],
  rows: Row[],
  titles: TitleChoice,
): Promise<(Row & ConversationNames)[]> {
  const clients = await loadCapabilities(CLIENTS, "logs", "sessions");
  const byId = new Map(conversations.map((listed) => [listed.id, listed]));
  return rows.map((row) => {
    const listed = byId.get(row.id);
    const client = clients.find(({ id }) => id === listed?.client);
    return {
      ...row,
      ...(titles !== "none" && { title: listed && client && readTitle(listed, client, titles) }),
      resume_command: listed && client && wordResumeCommand(listed, client),
    };
  });
}

/** A title that cannot be read is left out, since the figures do not depend on it. */
function readTitle(
  { session: id, log, home }: ListedConversation,
  { sessions, logs }: ClientWith<"logs" | "sessions">,
  titles: TitleChoice,
): string | undefined {
  if (!id || !log || !home) return undefined;
  const given = attempt(() => sessions.readTitle({ id, log, home }))?.trim();
  const title = given || (titles === "any" ? readFirstPrompt(logs, log) : undefined);
  return title && shortenTitle(title);
}

function readFirstPrompt(logs: Logs, log: Log): string | undefined {
  let prompt: string | undefined;
  let count = 0;
  const emit = (event: LogEvent): void => {
    if (event.kind === "text" && !event.thread && typeof event.typed === "string") prompt = event.typed.trim();
    if (prompt || ++count > MOST_EVENTS) throw STOP_READING;
  };
  attempt(() => logs.read(log, { emit, wantsText: true }));
  return prompt || undefined;
}

function shortenTitle(title: string): string {
  const characters = [...title.slice(0, 20 * LONGEST_TITLE).replace(/\s+/g, " ")];
  if (characters.length <= LONGEST_TITLE) return characters.join("");
  const kept = characters.slice(0, LONGEST_TITLE - 1).join("");
  return `${kept.trimEnd()}…`;
}

/** Builds the command that resumes a conversation, and first changes to its folder and profile if they differ. */
function wordResumeCommand(
  { session, log, home, cwd, isInApp }: ListedConversation,
  client: ClientWith<"sessions">,
): string | undefined {
  // The id comes from a log, so it must not be mistaken for a flag.
  if (!session || session.startsWith("-") || !log || isInApp || !client.executable) return undefined;
  const words = [client.executable, ...client.sessions.listResumeArguments(session)];
  const isElsewhere = cwd && cwd !== process.cwd() && isAbsolute(cwd) && existsSync(cwd);
  return spellCommand(words, {
    folder: isElsewhere ? cwd : undefined,
    variables: home ? selectProfile(client, home) : {},
  });
}

/** The variable that names the profile, if it does not already. */
function selectProfile(client: ClientWith<"sessions">, folder: string): Env {
  if (!hasHooks(client)) return {};
  const { variable, select } = client.home;
  const value = select(Bun.env, folder)[variable];
  return value === Bun.env[variable] ? {} : { [variable]: value };
}
