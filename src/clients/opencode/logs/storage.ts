/** The JSON files in which OpenCode kept each session, message and part before 1.2. Later versions copy them and leave them. */
import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Log, Logs, ReadingEnd, ReadingOptions } from "../../../core/logs.ts";
import { attempt } from "../../../lib/errors.ts";
import { listFolder, type SkipFolder } from "../../../lib/folders.ts";
import { asAmount, asText, dig, type Fields } from "../../../lib/values.ts";
import { countSkippedRows, findRootId, listFamilies, prepareRootSearch, startConversation } from "./families.ts";
import { MessageReader, type SessionFacts } from "./reader.ts";
import { parseDocument } from "./shape.ts";

interface FileSession extends SessionFacts {
  title: unknown;
  updated: number;
  /** The folder of the session's messages. */
  messages: string;
  /** The folder that has a folder of parts for each message. */
  parts: string;
}

const STORAGE = "storage";
const BYTES_PER_MESSAGE = 30_000;

/** Each store's sessions by their root. A session does not name its subagents, so all must be read to find those. */
const families = new Map<string, Map<string, FileSession[]>>();

export const storageLogs: Pick<Logs, "hasOnlyGrown" | "read"> = { hasOnlyGrown: () => false, read: readFamily };

export function isInStorage({ path }: Log): boolean {
  return basename(dirname(path)) === STORAGE;
}

/**
 * Lists the conversations in JSON files, except those with an up-to-date copy in a newer store. `known` maps each
 * session already found to its last change, and this adds to it. Before 0.6, each project had a store of its own.
 */
export function listStorageLogs(folder: string, known: Map<string, number>, skip: SkipFolder): Log[] {
  const projects = listFolder(join(folder, "project"), skip).map(({ name }) => join(folder, "project", name));
  return [folder, ...projects].flatMap((parent) => {
    const store = join(parent, STORAGE);
    families.set(store, findFamilies(store, skip));
    const wanted = [...(families.get(store)?.values() ?? [])]
      .filter((family) => family.some(({ id, updated }) => !(updated <= (known.get(id) ?? -1))))
      .flat();
    for (const { id, updated } of wanted) known.set(id, updated);
    return listFamilies(
      store,
      wanted.map(({ id, parent, created, updated, messages }) => {
        const files = listDocuments(messages, skip);
        const changed = attempt(() => statSync(files.at(-1) ?? "").mtimeMs) ?? 0;
        return {
          id,
          parent,
          size: files.length * BYTES_PER_MESSAGE,
          written: Math.max(updated, changed),
          born: created,
        };
      }),
    );
  });
}

export function findStoredTitle(log: Log): unknown {
  return findFamily(log).find(({ id }) => id === findRootId(log))?.title;
}

function readFamily(log: Log, { emit }: ReadingOptions): ReadingEnd {
  const family = findFamily(log);
  const states = family.map((session, index) => {
    const messages = listDocuments(session.messages).map((file) => ({
      id: basename(file, ".json"),
      fields: readDocument(file),
    }));
    // Before 0.6, only the answers named the folder.
    session.directory ??= messages.map(({ fields }) => asText(dig(fields, "path", "cwd"))).find(Boolean);
    if (index === 0) startConversation(findRootId(log), session, emit);
    const reader = new MessageReader(session, emit);
    const findTime = ({ fields }: (typeof messages)[number]): number => asAmount(dig(fields, "time", "created")) ?? 0;
    for (const { id, fields } of messages.sort((a, b) => findTime(a) - findTime(b))) {
      const files = listDocuments(join(session.parts, id));
      const parts = files.map(readDocument).filter((part) => part !== undefined);
      reader.state.brokenRows += files.length - parts.length + Number(!fields);
      if (fields) reader.readMessage(id, fields, parts);
    }
    return reader.state;
  });
  return { position: "", ...countSkippedRows(states) };
}

function findFamily(log: Log): FileSession[] {
  return families.getOrInsertComputed(dirname(log.path), (store) => findFamilies(store)).get(findRootId(log)) ?? [];
}

/** A session whose file is broken keeps its id, which is the file's name, so that its requests still count. */
function findFamilies(store: string, skip?: SkipFolder): Map<string, FileSession[]> {
  const top = join(store, "session");
  const isEarly = existsSync(join(top, "info"));
  const folders = isEarly ? ["info"] : listFolder(top, skip).map(({ name }) => name);
  const sessions = folders
    .flatMap((name) => listDocuments(join(top, name), skip))
    .map((file): FileSession => {
      const [id, fields = {}] = [basename(file, ".json"), attempt(() => readDocument(file))];
      return {
        id,
        parent: asText(fields.parentID),
        directory: asText(fields.directory),
        version: asText(fields.version),
        title: fields.title,
        created: asAmount(dig(fields, "time", "created")) ?? 0,
        updated: asAmount(dig(fields, "time", "updated")) ?? 0,
        messages: join(isEarly ? top : store, "message", id),
        parts: isEarly ? join(top, "part", id) : join(store, "part"),
      };
    })
    .sort((a, b) => a.created - b.created);
  const findRoot = prepareRootSearch(sessions);
  return Map.groupBy(sessions, ({ id }) => findRoot(id));
}

function listDocuments(folder: string, skip?: SkipFolder): string[] {
  return listFolder(folder, skip).flatMap(({ name }) => (name.endsWith(".json") ? join(folder, name) : []));
}

function readDocument(file: string): Fields | undefined {
  return parseDocument(readFileSync(file, "utf8"));
}
