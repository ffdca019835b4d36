/** Putting our entries among the others in a client's hook file, and taking them out again. */
import type { Node } from "jsonc-parser";
import type { ExtraEntry, Registration } from "../core/lifecycle.ts";
import type { Config } from "../levers/table.ts";
import { jsonTree, parseJson } from "../lib/json.ts";
import type { Draft } from "./draft.ts";
import { BLANK_FILE, entriesIn, gateEntry, type HookEntry, ownEntry, standsFor } from "./hook-entries.ts";
import { appendAt, type Blank, member, removeValue, withValue } from "./json-edit.ts";
import type { Receipt } from "./receipt.ts";

const WHOLE_FILE = -1;

/** Appends our entry, never ahead of another: Codex keys its trust by position. An optimize.sh entry gives way. */
export function register(draft: Draft, receipt: Receipt, registration: Registration): void {
  const { file, event, entry, skeleton } = registration;
  const existing = gateEntry(entriesIn(draft, file), registration);
  if (existing?.kind === "custom") draft.preserve(`${file} (hook entry)`, "locally modified");
  else if (existing) updateMatcher(draft, registration, existing);
  else {
    const before = draft.read(file);
    const fresh = BLANK_FILE.test(before ?? "");
    const base = fresh ? `${JSON.stringify(skeleton, null, 2)}\n` : (before ?? "");
    const { text, blank } = appendAt(file, base, ["hooks", event], entry);
    if (before === undefined) receipt.created.push(file);
    else if (fresh) receipt.blanks[file] = { depth: WHOLE_FILE, gap: before };
    else if (blank) receipt.blanks[file] = blank;
    draft.write(file, text);
  }
  removeEntries(draft, file, isOptimizeSh);
}

/** Adds the entries that the config calls for beside the gate's, and takes out the others. */
export function setExtraEntries(draft: Draft, receipt: Receipt, registration: Registration, config?: Config): void {
  const { file, after, writes = [], routing = [] } = registration;
  const wanted = config ? extraEntriesFor(registration, config) : [];
  for (const extra of [after, ...writes, ...routing]) {
    const entries = entriesIn(draft, file);
    const isIt = (entry: HookEntry): boolean => standsFor(entry, extra);
    const key = `${file}#${extra.event}`;
    if (!wanted.includes(extra)) {
      const doomed = (entry: HookEntry): boolean => entry.kind === "ours" && isIt(entry);
      noteShift(draft, registration, doomed);
      removeEntries(draft, file, doomed, receipt.blanks[key]);
      delete receipt.blanks[key];
    } else if (gateEntry(entries, registration) && !ownEntry(entries, isIt)) {
      const { text, blank } = appendAt(file, draft.read(file) ?? "", ["hooks", extra.event], extra.entry);
      if (blank) receipt.blanks[key] = blank;
      draft.write(file, text);
    }
  }
}

export function extraEntriesFor(registration: Registration, config: Config): ExtraEntry[] {
  const { after, writes = [], routing = [] } = registration;
  return [...(config.mode === "outline" ? [after, ...writes] : []), ...(config.routing_mode === "off" ? [] : routing)];
}

export function unregister(draft: Draft, receipt: Receipt, registration: Registration): void {
  const { file, skeleton } = registration;
  setExtraEntries(draft, receipt, registration);
  noteShift(draft, registration, ({ kind }) => kind === "ours");
  if (entriesIn(draft, file).some(({ kind }) => kind === "custom")) {
    draft.preserve(`${file} (hook entry)`, "locally modified");
  }

  const blank = receipt.blanks[file];
  if (!removeEntries(draft, file, (entry) => entry.kind === "ours" || isOptimizeSh(entry), blank)) return;
  const bare = JSON.stringify(parseJson(file, draft.read(file) ?? "")) === JSON.stringify(skeleton);
  if (bare && blank?.depth === WHOLE_FILE) draft.write(file, blank.gap);
  else if (bare && receipt.created.includes(file) && !draft.isLink(file)) draft.write(file, undefined);
}

/** True if there were any. */
export function removeEntries(
  draft: Draft,
  file: string,
  isDoomed: (entry: HookEntry) => boolean,
  blank?: Blank,
): boolean {
  const doomed = entriesIn(draft, file).filter(isDoomed);
  // From the last to the first, so that the positions of the others still hold.
  for (const entry of doomed.toReversed()) {
    const text = draft.read(file) ?? "";
    const node = nodeOf(jsonTree(file, text), entry);
    if (node) draft.write(file, removeValue(text, node, blank));
  }
  return doomed.length > 0;
}

export function isOptimizeSh({ kind }: HookEntry): boolean {
  return kind === "optimize.sh";
}

/** A matcher that the user has changed, or that their own hooks share, stays. */
function updateMatcher(draft: Draft, { file, entry, formerMatcher }: Registration, existing: HookEntry): void {
  if (!formerMatcher || existing.matcher !== formerMatcher) return;
  const text = draft.read(file) ?? "";
  const matcher = member(nodeOf(jsonTree(file, text), existing), "matcher");
  if (matcher) draft.write(file, withValue(text, matcher, entry.matcher));
}

function noteShift(draft: Draft, { file, onShift }: Registration, isDoomed: (entry: HookEntry) => boolean): void {
  const entries = entriesIn(draft, file);
  const first = entries.findIndex(isDoomed);
  const later = first < 0 ? [] : entries.slice(first + 1).filter(({ event }) => event === entries[first]?.event);
  if (onShift && !draft.notes.includes(onShift) && !later.every(isDoomed)) draft.notes.push(onShift);
}

/** The handler, or its whole group if it is alone there. */
function nodeOf(tree: Node, { event, group, index }: HookEntry): Node | undefined {
  const item = member(member(tree, "hooks"), event)?.children?.[group];
  const handlers = member(item, "hooks")?.children ?? [];
  return index !== undefined && handlers.length > 1 ? handlers[index] : item;
}
