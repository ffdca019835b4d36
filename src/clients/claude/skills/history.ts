/** What the transcripts say about skills: which were invoked, and which listings were sent. */

import { listLogs } from "../../../core/logs.ts";
import { attempt } from "../../../lib/errors.ts";
import { forEachRow } from "../../../lib/json-lines.ts";
import { asFields, asList, asText, dig, type Env, type Fields } from "../../../lib/values.ts";
import type { Recording, SkillHistory } from "../../../skills/capability.ts";
import { textIn } from "../../shared/conventions.ts";
import { splitSkillListing } from "../logs/attachments.ts";
import { claudeLogs } from "../logs.ts";

const MARKS = ['"Skill"', '"SlashCommand"', "<command-name>", '"skill_listing"'];
/** Matches a command's first word only, since what follows is the user's own text. */
const NAME = /^\s*\/?([\p{L}\p{N}_.:-]{1,256})(?:\s|$)/u;

export function readSkillHistory(env: Env, since: number): SkillHistory {
  const calls = new Map<unknown, string>();
  const recordings = new Map<string | undefined, Recording>();
  const visit = (row: Fields = {}): boolean => {
    const time = Date.parse(`${row.timestamp}`);
    if (!(time >= since)) return true;
    // A fork repeats its parent's rows under the same ids.
    for (const [id, written] of parseInvocations(row)) {
      const name = NAME.exec(asText(written) ?? "")?.[1];
      if (name) calls.set(id ?? Symbol(), name);
    }
    const recording = parseRecording(row, time);
    if (recording && time >= (recordings.get(recording.cwd)?.time ?? 0)) recordings.set(recording.cwd, recording);
    return true;
  };
  for (const { path, written } of listLogs(claudeLogs, env))
    if (written >= since) attempt(() => forEachRow(path, MARKS, visit));
  const invocations = new Map<string, number>();
  for (const name of calls.values()) invocations.set(name, (invocations.get(name) ?? 0) + 1);
  return { invocations, recordings: [...recordings.values()].sort((a, b) => b.time - a.time) };
}

function parseInvocations(row: Fields): [id: unknown, name: unknown][] {
  const content = dig(row.type === "progress" ? dig(row, "data", "message") : row, "message", "content");
  if (row.type === "user") {
    const typed = /^\s*(?:<command-message>[^<]*<\/command-message>\s*)?<command-name>([^<]*)</.exec(textIn(content));
    return typed ? [[row.uuid, typed[1]]] : [];
  }
  return asList(content)
    .map(asFields)
    .filter(({ type, name }) => type === "tool_use" && (name === "Skill" || name === "SlashCommand"))
    .map(({ id, input }) => [id, dig(input, "skill") ?? dig(input, "command")]);
}

/** Reads a conversation's first skill listing. Later listings hold only what was added. */
function parseRecording(row: Fields, time: number): Recording | undefined {
  const { type, content, isInitial, names } = asFields(row.attachment);
  if (type !== "skill_listing" || isInitial === false || row.isSidechain || typeof content !== "string")
    return undefined;
  const entries = splitSkillListing(content, names).flatMap(({ name, line }) => (name ? [{ name, line }] : []));
  return entries.length > 0 ? { entries, cwd: asText(row.cwd), time } : undefined;
}
