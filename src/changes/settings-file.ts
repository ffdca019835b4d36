/** Reads and changes one value in a JSON or TOML settings file of the user's. */
import type { Setting } from "../core/desired.ts";
import { attempt, UserError } from "../lib/errors.ts";
import { jsonTree, parseJson } from "../lib/json.ts";
import { dig } from "../lib/values.ts";
import type { ChangedSetting } from "../store/install-record.ts";
import type { RecordedDraft } from "./install-state.ts";
import { addAt, findAt, removeValue, WHOLE_FILE, withSourceAt } from "./json-edit.ts";
import { BLANK_FILE } from "./own-entries.ts";
import { findTomlSource, parseToml, spellToml, withTomlSource } from "./toml-edit.ts";

export type SettingPlace = Pick<Setting, "file" | "path" | "dialect">;

/** The value, and its text in the file. Undefined if the key is absent. */
export function readSetting(
  { draft }: RecordedDraft,
  { file, path, dialect }: SettingPlace,
): { value: unknown; source?: string } | undefined {
  const text = draft.read(file) ?? "";
  if (BLANK_FILE.test(text)) return undefined;
  const value = dig(isToml(file) ? parseToml(file, text) : parseJson(file, text, dialect), ...path);
  if (value === undefined) return undefined;
  if (isToml(file)) return { value: structuredClone(value), source: findTomlSource(text, path) };
  const node = findAt(jsonTree(file, text, dialect), path);
  const source = node && text.slice(node.offset, node.offset + node.length);
  return { value: source && Bun.JSONC.parse(source), source };
}

export function writeSetting(state: RecordedDraft, place: SettingPlace, value: unknown): void {
  const { draft, record } = state;
  const { file, path, dialect } = place;
  const before = draft.read(file);
  if (before === undefined) record.created.push(file);
  if (isToml(file)) {
    draft.write(file, withTomlSource(before ?? "", path, spellToml(value)));
  } else if (readSetting(state, place)) {
    draft.write(file, withSourceAt(file, before ?? "", path, JSON.stringify(value), dialect));
  } else {
    const isFresh = BLANK_FILE.test(before ?? "");
    const { text, blank } = addAt(file, isFresh ? "{}\n" : (before ?? ""), path, value, dialect);
    if (isFresh && before !== undefined) record.blanks[file] = { depth: WHOLE_FILE, gap: before };
    else if (blank && !isFresh) record.blanks[nameBlankKey(place, blank.depth)] = blank;
    draft.write(file, text);
  }
  if (!Bun.deepEquals(attempt(() => readSetting(state, place))?.value, value)) {
    throw new UserError(`${file} cannot be edited safely; set ${path.join(".")} by hand`);
  }
}

/** The value that the key had before ours. Undefined if it was absent. */
export function parseFormer({ file, was }: ChangedSetting): unknown {
  if (was === undefined) return undefined;
  return structuredClone(isToml(file) ? dig(parseToml(file, `former = ${was}`), "former") : Bun.JSONC.parse(was));
}

/** Restores the text of a former value. If there was none, it removes the key and any container that we made for it. */
export function restoreSetting(state: RecordedDraft, place: SettingPlace, source: string | undefined): void {
  const { draft, record } = state;
  const { file, path, dialect } = place;
  const text = draft.read(file) ?? "";
  let rest: string;
  if (isToml(file)) rest = withTomlSource(text, path, source);
  else
    rest = source === undefined ? removeJsonKey(state, place, text) : withSourceAt(file, text, path, source, dialect);

  const isBare = /^(\{\}\s*)?$/.test(rest);
  // A client may add the address of its schema to any file that it reads.
  const isUnused = isBare || /^\{\s*"\$schema": "[^"]*"\s*\}\s*$/.test(rest);
  const original = record.blanks[file];
  if (isBare && original?.depth === WHOLE_FILE) draft.write(file, original.gap);
  else draft.write(file, isUnused && record.created.includes(file) && !draft.isLink(file) ? undefined : rest);
}

/** Removes a key. The innermost object that existed empty before we filled it is restored to its original text. */
function removeJsonKey({ record }: RecordedDraft, place: SettingPlace, text: string): string {
  const blanks = place.path.map((_, depth) => record.blanks[nameBlankKey(place, depth)]);
  const node = findAt(jsonTree(place.file, text, place.dialect), place.path);
  return node
    ? removeValue(
        text,
        node,
        blanks.findLast((blank, depth) => blank?.depth === depth),
      )
    : text;
}

/**
 * The root's key in the record is the same one that hook entries use, since either can be the first to fill the root.
 */
function nameBlankKey({ file, path }: SettingPlace, depth: number): string {
  return [file, ...path.slice(0, depth)].join("#");
}

function isToml(file: string): boolean {
  return file.endsWith(".toml");
}
