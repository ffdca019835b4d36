/** Our own entries in a hook file that is being edited. */
import type { HookEntry, HookFile, OwnEntry, Registration } from "../core/client-setup.ts";
import { parseJson } from "../lib/json.ts";
import type { Draft } from "./draft.ts";
import { listHookEntries } from "./hook-entries.ts";

export function readHookEntries(draft: Draft, file: string): HookEntry[] {
  const text = draft.read(file) ?? "";
  return BLANK_FILE.test(text) ? [] : listHookEntries(parseJson(file, text));
}

/** The entries that run our binary, as setup wrote them or as the user changed them. */
export function findOwnEntries(draft: Draft, file: HookFile): OwnEntry[] {
  const own = readHookEntries(draft, file.name).filter(({ kind }) => kind === "ours" || kind === "custom");
  return own.map((entry) => ({ ...entry, registration: matchRegistration(file, entry) }));
}

/**
 * Finds the registration that an entry stands for, by its event and its matcher. An entry with an unknown matcher
 * counts as the event's first registration.
 */
export function matchRegistration({ registrations }: HookFile, found: HookEntry): Registration | undefined {
  const onEvent = registrations.filter(({ event }) => event.toLowerCase() === found.event.toLowerCase());
  return onEvent.find(({ entry }) => entry.matcher === found.matcher) ?? onEvent[0];
}

export const BLANK_FILE = /^\uFEFF?\s*$/;
