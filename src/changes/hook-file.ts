/** Putting our entries among the others in a client's hook file, and taking them out again. */
import type { Node } from "jsonc-parser";
import type { HookEntry, HookFile, Registration } from "../core/client-setup.ts";
import { jsonTree, parseJson } from "../lib/json.ts";
import type { Draft } from "./draft.ts";
import type { RecordedDraft } from "./install-state.ts";
import { appendAt, type Blank, findMember, removeValue, WHOLE_FILE, withValue } from "./json-edit.ts";
import { BLANK_FILE, findOwnEntries, matchRegistration, readHookEntries } from "./own-entries.ts";

/** The depth of an event's list in a hook file. The containers above it are shared by the entries of all events. */
const EVENT_DEPTH = 2;

/** Appends an entry that is missing, never ahead of another: Codex keys its trust by position. */
export function addEntry({ draft, record }: RecordedDraft, file: HookFile, registration: Registration): void {
  const { name, skeleton } = file;
  const existing = findOwnEntries(draft, file).find((entry) => entry.registration === registration);
  if (existing?.kind === "custom") draft.preserve(`${name} (hook entry)`, "locally modified");
  else if (existing) updateMatcher(draft, name, registration, existing);
  else {
    const before = draft.read(name);
    const fresh = BLANK_FILE.test(before ?? "");
    const base = fresh ? `${JSON.stringify(skeleton, null, 2)}\n` : (before ?? "");
    const { text, blank } = appendAt(name, base, ["hooks", registration.event], registration.entry);
    if (before === undefined) record.created.push(name);
    else if (fresh) record.blanks[name] = { depth: WHOLE_FILE, gap: before };
    else if (blank) record.blanks[blank.depth < EVENT_DEPTH ? name : nameBlankKey(file, registration)] = blank;
    draft.write(name, text);
  }
}

/**
 * Removes the unedited entries for a registration, or for every registration with `takesAll`. A file that we created is
 * deleted once it is empty.
 */
export function dropEntry(
  { draft, record }: RecordedDraft,
  file: HookFile,
  registration: Registration,
  takesAll = false,
): void {
  const { name, skeleton } = file;
  const isDoomed = (entry: HookEntry): boolean =>
    entry.kind === "ours" && (takesAll || matchRegistration(file, entry) === registration);
  noteShift(draft, file, isDoomed);
  if (takesAll && readHookEntries(draft, name).some(({ kind }) => kind === "custom")) {
    draft.preserve(`${name} (hook entry)`, "locally modified");
  }
  const key = nameBlankKey(file, registration);
  const shared = record.blanks[name];
  const blank = record.blanks[key] ?? (shared && shared.depth < EVENT_DEPTH ? shared : undefined);
  if (takesAll || key !== name) delete record.blanks[key];
  if (!removeEntries(draft, name, isDoomed, blank)) return;
  const bare = JSON.stringify(parseJson(name, draft.read(name) ?? "")) === JSON.stringify(skeleton);
  if (bare && blank?.depth === WHOLE_FILE) draft.write(name, blank.gap);
  else if (bare && record.created.includes(name) && !draft.isLink(name)) draft.write(name, undefined);
}

/** Removes the matching entries from a hook file, and returns whether there were any. */
export function removeEntries(
  draft: Draft,
  file: string,
  isDoomed: (entry: HookEntry) => boolean,
  blank?: Blank,
): boolean {
  const doomed = readHookEntries(draft, file).filter(isDoomed);
  // From the last to the first, so that the positions of the others still hold.
  for (const entry of doomed.toReversed()) {
    const text = draft.read(file) ?? "";
    const node = findNode(jsonTree(file, text), entry);
    if (node) draft.write(file, removeValue(text, node, blank));
  }
  return doomed.length > 0;
}

function nameBlankKey({ name, registrations }: HookFile, registration: Registration): string {
  return registration.event === registrations[0].event ? name : `${name}#${registration.event}`;
}

/** Updates a matcher that an earlier release wrote, unless the user has changed it or their own hooks share it. */
function updateMatcher(draft: Draft, file: string, { entry, formerMatchers }: Registration, existing: HookEntry): void {
  if (!formerMatchers?.some((former) => former === existing.matcher)) return;
  const text = draft.read(file) ?? "";
  const matcher = findMember(findNode(jsonTree(file, text), existing), "matcher");
  if (matcher) draft.write(file, withValue(text, matcher, entry.matcher));
}

function noteShift(draft: Draft, { name, onShift }: HookFile, isDoomed: (entry: HookEntry) => boolean): void {
  const entries = readHookEntries(draft, name);
  const first = entries.findIndex(isDoomed);
  const later = first < 0 ? [] : entries.slice(first + 1).filter(({ event }) => event === entries[first]?.event);
  if (onShift && !draft.notes.includes(onShift) && !later.every(isDoomed)) draft.notes.push(onShift);
}

/** Finds the node of a handler, or of its whole group if it is alone there. */
function findNode(tree: Node, { event, group, index }: HookEntry): Node | undefined {
  const item = findMember(findMember(tree, "hooks"), event)?.children?.[group];
  const handlers = findMember(item, "hooks")?.children ?? [];
  return index !== undefined && handlers.length > 1 ? handlers[index] : item;
}
