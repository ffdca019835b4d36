/** Our entry among the others in a client's hook file. */
import type { Node } from "jsonc-parser";
import type { Registration } from "../clients/lifecycle.ts";
import { asFields, asList, asText, dig } from "../values.ts";
import { type CommandKind, kindOf } from "./command.ts";
import type { Draft } from "./draft.ts";
import { appendAt, type Blank, jsonTree, member, parseJson, removeValue } from "./json.ts";
import type { Receipt } from "./receipt.ts";

export interface HookEntry {
  event: string;
  /** Its place in the event's list, and in its group if it is in one. */
  group: number;
  index: number | undefined;
  matcher: string | undefined;
  handler: unknown;
  command: string;
  kind: CommandKind;
}

const BLANK_FILE = /^\uFEFF?\s*$/;
const WHOLE_FILE = -1;

/** Every handler in a settings document, whether in matcher groups or flat. */
export function hookEntries(document: unknown): HookEntry[] {
  return Object.entries(asFields(dig(document, "hooks"))).flatMap(([event, groups]) =>
    asList(groups).flatMap((item, group) => {
      const { hooks, matcher } = asFields(item);
      return (Array.isArray(hooks) ? hooks : [item]).map((handler, index) => {
        const { linux, bash, command, powershell, exec, url, args } = asFields(handler);
        const line = [asText(linux ?? bash ?? command ?? powershell ?? exec ?? url) ?? "", ...asList(args)].join(" ");
        const place = { event, group, index: Array.isArray(hooks) ? index : undefined };
        return { ...place, matcher: asText(matcher), handler, command: line, kind: kindOf(line) };
      });
    }),
  );
}

export function entriesIn(draft: Draft, file: string): HookEntry[] {
  const text = draft.read(file) ?? "";
  return BLANK_FILE.test(text) ? [] : hookEntries(parseJson(file, text));
}

/** Appends our entry, never ahead of another: Codex keys its trust by position. An optimize.sh entry gives way. */
export function register(draft: Draft, receipt: Receipt, { file, event, entry, skeleton }: Registration): void {
  const existing = ownEntry(entriesIn(draft, file));
  if (existing?.kind === "custom") draft.preserve(`${file} (hook entry)`, "locally modified");
  if (!existing) {
    const before = draft.read(file);
    const fresh = BLANK_FILE.test(before ?? "");
    const base = fresh ? `${JSON.stringify(skeleton, null, 2)}\n` : (before ?? "");
    const { text, blank } = appendAt(file, base, ["hooks", event], entry);
    if (before === undefined) receipt.created.push(file);
    else if (fresh) receipt.blanks[file] = { depth: WHOLE_FILE, gap: before };
    else if (blank) receipt.blanks[file] = blank;
    draft.write(file, text);
  }
  removeEntries(draft, file, ["optimize.sh"]);
}

export function unregister(draft: Draft, receipt: Receipt, { file, skeleton, onShift }: Registration): void {
  const entries = entriesIn(draft, file);
  const first = entries.findIndex(({ kind }) => kind === "ours");
  const later = first < 0 ? [] : entries.slice(first + 1).filter(({ event }) => event === entries[first]?.event);
  if (onShift && later.some(({ kind }) => kind !== "ours")) draft.notes.push(onShift);
  if (entries.some(({ kind }) => kind === "custom")) draft.preserve(`${file} (hook entry)`, "locally modified");

  const blank = receipt.blanks[file];
  if (!removeEntries(draft, file, ["ours", "optimize.sh"], blank)) return;
  const bare = JSON.stringify(parseJson(file, draft.read(file) ?? "")) === JSON.stringify(skeleton);
  if (bare && blank?.depth === WHOLE_FILE) draft.write(file, blank.gap);
  else if (bare && receipt.created.includes(file) && !draft.isLink(file)) draft.write(file, undefined);
}

/** True if there were any. */
export function removeEntries(draft: Draft, file: string, kinds: CommandKind[], blank?: Blank): boolean {
  const doomed = entriesIn(draft, file).filter(({ kind }) => kinds.includes(kind));
  // From the last to the first, so that the positions of the others still hold.
  for (const entry of doomed.toReversed()) {
    const text = draft.read(file) ?? "";
    const node = nodeOf(jsonTree(file, text), entry);
    if (node) draft.write(file, removeValue(text, node, blank));
  }
  return doomed.length > 0;
}

/** The pre-tool entry that runs our binary, as setup wrote it or as the user changed it. */
export function ownEntry(entries: HookEntry[]): HookEntry | undefined {
  return entries.find((entry) => isPreTool(entry) && (entry.kind === "ours" || entry.kind === "custom"));
}

export function isPreTool({ event }: Pick<HookEntry, "event">): boolean {
  return event.toLowerCase() === "pretooluse";
}

/** The handler, or its whole group if it is alone there. */
function nodeOf(tree: Node, { event, group, index }: HookEntry): Node | undefined {
  const item = member(member(tree, "hooks"), event)?.children?.[group];
  const handlers = member(item, "hooks")?.children ?? [];
  return index !== undefined && handlers.length > 1 ? handlers[index] : item;
}
