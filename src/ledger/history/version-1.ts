/**
 * Converts a history of version 1. That kept each log's threads with their items already sized, and the remainders of
 * its running totals in place of the totals themselves.
 */
import type { Database } from "bun:sqlite";
import type { ContextItem, Step, Thread } from "../../core/ledger.ts";
import { cleanPath, nameProgram } from "../../core/logged-names.ts";
import type { Log, ToolAction, UsageRecord } from "../../core/logs.ts";
import { attempt } from "../../lib/errors.ts";
import { packPart, viewIntegers } from "../columns.ts";
import { type Label, type Part, type PartFacts, startPart } from "../part.ts";
import { DamagedHistory } from "./faults.ts";
import { saveLog, savePart } from "./store.ts";

interface OldRow extends Log {
  client: string;
  digest: string;
  reader: string | null;
  facts: string;
  checksum: number;
  idHashes: Uint8Array;
  /** The lengths of lists and texts. A value that is not a number is stored as its index in `symbols`, or as -1. */
  integers: Uint8Array;
  floats: Uint8Array;
  symbols: string;
}

interface OldFacts extends Omit<PartFacts, "conversation"> {
  conversation: string | undefined;
  totals?: string[];
  brokenRows: number;
  unknownRows: number;
}

type OldThread = Pick<Thread, "steps" | "asides" | "totalled">;

/** The tools that version 1 knew, in lower case. */
const ACTIONS: Record<ToolAction, RegExp> = {
  read: /^(read|view|cat|notebookread|readfile|read_file|str_replace_editor_view)$/,
  shell: /^(bash|shell|powershell|run_in_terminal)$/,
  edit: /^(edit|multiedit|write|create|apply_patch)$/,
  search: /^(grep|rg|glob)$/,
  load: /^toolsearch$/,
};

export function migrateVersion1(database: Database, createTables: () => void): void {
  database.run("ALTER TABLE parts RENAME TO old_parts");
  createTables();
  const fetch = database.prepare<OldRow, [number]>(
    "SELECT * FROM old_parts LEFT JOIN threads ON part = id WHERE id = ?",
  );
  for (const { id } of database.prepare<{ id: number }, []>("SELECT id FROM old_parts ORDER BY id").all()) {
    migrateLog(database, fetch.get(id) as OldRow);
  }
  database.run("DROP TABLE old_parts; DROP TABLE threads");
}

function migrateLog(database: Database, row: OldRow): void {
  const old: OldFacts | undefined = attempt(() => JSON.parse(row.facts));
  const data = [row.idHashes, row.integers, row.floats, row.symbols];
  const checksum = attempt(() => data.reduce((so, bytes) => Bun.hash.crc32(bytes, so), 0));
  if (!old || checksum !== row.checksum) throw new DamagedHistory("a checksum is wrong");
  const { conversation, cwd, remote, place, setup, totals, brokenRows, unknownRows } = old;
  const reading = { log: row, notes: "", position: `${row.size} ${row.digest}`, brokenRows, unknownRows };
  const log = saveLog(database, { ...reading, reader: row.reader });
  if (conversation === undefined) return;
  const facts = { conversation, cwd, remote, place, setup };
  const threads = readThreads(row);
  savePart(database, log, packPart(convertThreads(facts, threads, row.client)));

  // The remainders get a part of their own, since a new reading replaces the log's part and cannot always recompute
  // them.
  const remainders = threads.flatMap(({ asides }) => asides.filter(({ isRemainder }) => isRemainder));
  if (!totals && remainders.length === 0) return;
  const series = [...new Set(totals?.map((id) => Number(id.split(":")[1])))];
  const kept = { ...startPart({ ...facts, series, settledTotals: totals ?? [] }), requests: remainders, tokens: [] };
  const keeper = saveLog(database, { ...reading, reader: null, brokenRows: 0, unknownRows: 0 });
  savePart(database, keeper, packPart({ ...kept, positions: remainders.map(() => 0) }));
}

function convertThreads(facts: PartFacts, threads: OldThread[], client: string): Part {
  const part = { ...startPart(facts), tokens: [] as number[] };
  const labelIndexes = new Map<string, number>();
  const addEntry = (label: Label, characters = 0, tokens = 0): void => {
    const index = labelIndexes.getOrInsert(JSON.stringify(label), part.labels.length);
    part.labels[index] = label;
    part.entries.push(index);
    part.lengths.push(characters);
    part.tokens.push(tokens);
  };
  const addRequest = (request: UsageRecord): void => {
    // For Claude Code, version 1 joined the answer's id to the request's id or time, with a colon between them.
    const [, answer, call = ""] = (client === "claude" && request.id.match(/^([^:]+):[^:]+(:\d+)?$/)) || [];
    part.requests.push({ ...request, answerId: answer && answer + call });
    part.positions.push(part.entries.length);
  };
  for (const { steps, asides, totalled } of threads) {
    const { thread } = steps[0] ?? asides[0] ?? {};
    const addItems = (items: ContextItem[] = []): void => {
      for (const { characters, tokens, notes, ...label } of items.map(cleanItem)) {
        if (notes) part.notes[part.entries.length] = notes;
        addEntry({ kind: "item", ...label, thread }, characters, tokens);
      }
    };
    for (const step of steps) {
      if (step.compaction) addEntry({ kind: "compaction", thread, ...step.compaction });
      else if (step.opening) addEntry({ kind: "opening", thread });
      for (const name of step.skills ?? []) addEntry({ kind: "skill", name, thread });
      addItems(step.opening);
      addRequest(step);
      addItems(step.added);
      if (step.interrupted) addEntry({ kind: "interruption", thread });
    }
    if (steps.length === 0 && asides.length > 0) addItems(totalled);
    for (const aside of asides) if (!aside.isRemainder) addRequest(aside);
  }
  return part;
}

/** Removes names that could be secrets. Version 1 kept the first word of any command, and any path given to a read. */
function cleanItem(item: ContextItem): ContextItem {
  const { cause, part, name, failed } = item;
  const notes =
    item.notes &&
    JSON.parse(JSON.stringify(item.notes), (key, value) => (key === "paths" ? value.map(cleanPath) : value));
  if (cause !== "tool_results") return { ...item, notes, name: part === "attachment" && name ? cleanPath(name) : name };
  const action = (Object.keys(ACTIONS) as ToolAction[]).find((kind) => ACTIONS[kind].test(part.toLowerCase()));
  const kept = !name ? undefined : action === "shell" ? nameProgram(name) : failed ? undefined : cleanPath(name);
  return { ...item, notes, action, name: kept };
}

/** Unpacks version 1's threads. Each inner function reads its fields in the order in which they were packed. */
function readThreads(row: OldRow): OldThread[] {
  const integers = viewIntegers(row.integers).values();
  const floats = new Float64Array(row.floats.buffer, row.floats.byteOffset, row.floats.length / 8).values();
  const symbols: never[] = JSON.parse(row.symbols);
  const readInteger = (): number => integers.next().value as number;
  const readFloat = (): number => floats.next().value as number;
  const readSymbol = (): never => symbols[readInteger()] as never;
  const readList = <T>(read: () => T): T[] | undefined => {
    const length = readInteger();
    return length < 0 ? undefined : Array.from({ length }, read);
  };
  const readItem = (): ContextItem => {
    const item = { cause: readSymbol(), part: readSymbol(), name: readSymbol(), characters: readInteger() };
    return Object.assign({ ...item, tokens: readFloat() }, readSymbol() as object);
  };
  const readRequest = (): Step => {
    const request = {
      id: readSymbol(),
      model: readSymbol(),
      actor: readSymbol(),
      effort: readSymbol(),
      time: readFloat(),
    };
    const [input = 0, cacheWrite = 0, cacheWrite1h = 0, cacheRead = 0, output = 0] = Array.from(
      { length: 5 },
      readFloat,
    );
    const tokens = { input, cacheWrite, cacheWrite1h, cacheRead, output };
    const [added = [], opening] = [readList(readItem), readList(readItem)];
    return Object.assign({ ...request, tokens, added, opening }, readSymbol() as object);
  };
  const readThread = (): OldThread => ({
    steps: readList(readRequest) ?? [],
    asides: readList(readRequest) ?? [],
    totalled: readList(readItem),
  });
  return readList(readThread) ?? [];
}
