/** The entries in a client's hook file, and which of them are ours. */
import type { ExtraEntry, Registration } from "../core/lifecycle.ts";
import { parseJson } from "../lib/json.ts";
import { asFields, asList, asText, dig } from "../lib/values.ts";
import type { Draft } from "./draft.ts";
import { type CommandKind, kindOf } from "./hook-command.ts";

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

export const BLANK_FILE = /^\uFEFF?\s*$/;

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

/** The entry for an event that runs our binary, as setup wrote it or as the user changed it. */
export function ownEntry(entries: HookEntry[], isEvent: (entry: HookEntry) => boolean): HookEntry | undefined {
  return entries.find((entry) => isEvent(entry) && (entry.kind === "ours" || entry.kind === "custom"));
}

/** The read gate's entry, as against our others on the same event. */
export function gateEntry(entries: HookEntry[], { writes = [], routing = [] }: Registration): HookEntry | undefined {
  const extras = [...writes, ...routing];
  return ownEntry(entries, (entry) => isPreTool(entry) && !extras.some((extra) => standsFor(entry, extra)));
}

/** Before a tool runs we can have several entries, which only their matchers tell apart. */
export function standsFor(found: HookEntry, { event, entry }: ExtraEntry): boolean {
  return found.event.toLowerCase() === event.toLowerCase() && (!isPreTool(found) || found.matcher === entry.matcher);
}

export function isPreTool({ event }: Pick<HookEntry, "event">): boolean {
  return event.toLowerCase() === "pretooluse";
}

export function isPostTool({ event }: Pick<HookEntry, "event">): boolean {
  return event.toLowerCase() === "posttooluse";
}
