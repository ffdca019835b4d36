/** Takes the gate's notes about tool calls as a log is read. It loads the shells' parsers, which only a forecast needs. */
import { basename } from "node:path";
import type { ShellRequest } from "../../core/event.ts";
import { cleanPath, nameFile } from "../../core/logged-names.ts";
import { type NoteTaker, UnpreparedNoteTaker } from "../../ledger/reading.ts";
import { attempt } from "../../lib/errors.ts";
import type { SizeLimits } from "../../lib/stream/measure.ts";
import { findExceededLimit } from "../../lib/stream/measure.ts";
import { advance } from "../../lib/stream/stream.ts";
import type { Fields } from "../../lib/values.ts";
import { findPastRead, type ShellRead } from "../../shell/classify.ts";
import { UNKNOWN } from "../../shell/output.ts";
import type { Interpreter } from "../../shell/shell.ts";
import { DENIAL_OPENING, OUTLINE_OPENING } from "./denial.ts";
import type { GateNote, HoldNote } from "./notes.ts";

type FindRead = (request: ShellRequest, cwd: string) => ShellRead | undefined;

/** A client puts at most this many characters before a hook's message. */
const PREFIX_LENGTH = 100;
/**
 * A command that prints less than this is not parsed until a file has been held back, since parsing is most of the
 * work.
 */
const SMALLEST_SHELL_READ: SizeLimits = { max_lines: 50, max_bytes: 4000 };
/** Matches the files in a denial or an outline. Both name them in a call to the worker, inside a JSON string. */
const NAMED_FILES = /question> Read ((?:[^"\\\n]|\\.)*?)(?:(?: and \d+ more files?)?\. Answer in at most|")/g;

/** PowerShell's parser waits for a log that needs it. It is slow to start, and reserves 32 MB. */
export function createNoteTaker(): NoteTaker {
  let powerShell: Interpreter | undefined;
  const findRead: FindRead = (request, cwd) => {
    let isMissed = false;
    const miss: Interpreter = () => {
      isMissed = true;
      return UNKNOWN;
    };
    const read = findPastRead(request, cwd, powerShell ?? miss);
    if (isMissed) throw new UnpreparedNoteTaker("PowerShell's parser is not loaded");
    return read;
  };
  const prepare = async (): Promise<void> => {
    powerShell ??= await (await import("../../shell/powershell/script.ts")).loadPowerShell();
  };
  return Object.assign(() => startTakingNotes(findRead), { prepare });
}

function startTakingNotes(findRead: FindRead): ReturnType<NoteTaker> {
  const held = new Set<string>();
  return ({ event, request, cwd }): GateNote | undefined => {
    if (event.kind !== "tool") return undefined;
    const { id, agent, input, output, text = output, failed } = event.use;
    if (agent) return { kind: "spawn", id, agent, paths: [...held].filter((path) => namesFile(input, path)) };
    const hold = noteHold(output);
    for (const path of hold?.paths ?? []) held.add(path);
    if (hold || failed) return hold;

    if (request?.kind === "edit") return { kind: "edit", paths: request.paths.map((path) => nameFile(cwd, path)) };
    if (request?.kind === "search") return { kind: "search", paths: [nameFile(cwd, request.scope ?? ".")] };
    if (request?.kind !== "file" && request?.kind !== "shell") return undefined;
    const amount = {
      lines: advance(text, "lines", 0, Infinity)[1] + Number(!text.endsWith("\n")),
      bytes: Buffer.byteLength(text),
    };
    if (request.kind === "file") return { kind: "read", via: "file", paths: [nameFile(cwd, request.path)], ...amount };
    const read = (held.size > 0 || findExceededLimit(amount, SMALLEST_SHELL_READ)) && findRead(request, cwd);
    return read ? { kind: "read", via: "shell", ...read, paths: read.paths.map(cleanPath), ...amount } : undefined;
  };
}

function noteHold(output: string): HoldNote | undefined {
  const opens = (opening: string): boolean => output.slice(0, PREFIX_LENGTH + opening.length).includes(opening);
  const remedy = opens(DENIAL_OPENING) ? "redirect" : opens(OUTLINE_OPENING) ? "outline" : undefined;
  if (!remedy) return undefined;
  const list = [...output.matchAll(NAMED_FILES)].at(-1)?.[1];
  const files: string = attempt(() => list && JSON.parse(`"${list}"`)) ?? "";
  // The paths are absolute, so a comma inside a name is not followed by the start of one.
  return { kind: "hold", remedy, paths: files.split(/, (?=\/|[A-Za-z]:\\)/) };
}

function namesFile(input: Fields, path: string): boolean {
  const name = RegExp.escape(JSON.stringify(basename(path)).slice(1, -1));
  return new RegExp(`(?<![\\w.-])${name}(?!\\w)`).test(JSON.stringify(input));
}
