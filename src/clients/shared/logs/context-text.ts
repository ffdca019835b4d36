/** Builds the events for text that enters a context. */
import type { ContextText, LogEvent } from "../../../core/logs.ts";

/** For text that a log gives only as a count of tokens. */
export const CHARACTERS_PER_TOKEN = 4;

/** Makes the event for a text, or none if the text is empty. */
export function addText(cause: ContextText["cause"], part: string, characters: number, name?: string): LogEvent[] {
  return characters > 0 ? [{ kind: "text", text: { cause, part, name, characters } }] : [];
}

/** Makes the event for a part of the prefix. It replaces the earlier one, which a client logs again after a resume. */
export function setPrefix(part: string, name: string, characters: number): LogEvent[] {
  return characters > 0 ? [{ kind: "text", text: { cause: "prefix", part, name, characters, replaces: true } }] : [];
}
