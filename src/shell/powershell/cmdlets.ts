/** Models of the cmdlets that read, and of those that are found around them. */
import { isWindowsPath, pathRulesOf } from "../../lib/paths.ts";
import { literal, type Stream, slice } from "../../lib/stream/stream.ts";
import { escapeGlob, expandGlob } from "../glob.ts";
import { joinOutputs, makeDoubtfulResult, NO_OUTPUT, prints, UNKNOWN, UNKNOWN_OUTPUT } from "../output.ts";
import { cd, testFile } from "../programs/builtins.ts";
import { grep } from "../programs/inspectors.ts";
import { runNestedPowerShell } from "../programs/wrappers.ts";
import { createSubshell, giveUp, openFile, runUnmodelled } from "../shell.ts";
import { concat, dropLast, mapLines, takeLast } from "../transforms.ts";
import { type Argument, bindArguments, type Signature } from "./arguments.ts";
import { keepAsText, selectLines, splitIntoLines } from "./lines.ts";
import { type PipelineValue, type PowerShellState, textValue } from "./session.ts";

/** `input` is what is piped in. */
type Cmdlet = (args: Argument[], session: PowerShellState, input: PipelineValue | undefined) => PipelineValue;
type Bound = Map<string, string[]>;

const PATHS = ["path", "literalpath|pspath|lp"];
const GET_CONTENT: Signature = {
  valued: [...PATHS, "totalcount|first|head", "tail|last", "encoding"],
  switches: ["raw", "force"],
  others: ["readcount", "filter", "include", "exclude", "credential", "delimiter", "wait", "asbytestream", "stream"],
};
const SELECT_OBJECT: Signature = {
  valued: ["property", "first", "last", "skip", "skiplast", "index"],
  others: ["inputobject", "excludeproperty", "expandproperty", "unique", "skipindex", "wait"],
};
const SET_LOCATION: Signature = { valued: PATHS, others: ["passthru", "stackname"] };
const TEST_PATH: Signature = { valued: PATHS, others: ["pathtype"] };

/** Commands after which a name or a path may mean something else. */
const CHANGES_SESSION =
  /-(location|alias|variable|module|expression|psdrive)$|^(pushd|popd|iex|ipmo|[sn]al|set|sv)$|\.ps1$/;

const CMDLETS: [names: string, model: Cmdlet][] = [
  ["get-content gc cat type", getContent],
  ["select-object select", selectObject],
  ["set-location cd sl chdir", setLocation],
  ["test-path", testPath],
  ["write-output write echo", writeOutput],
  ["write-host", () => ({ output: UNKNOWN_OUTPUT, ok: true })],
  ["out-string", outString],
  ["out-null", () => prints("")],
  ["get-childitem gci ls dir get-item gi get-location pwd select-string sls measure-object measure", () => UNKNOWN],
  ["rg", withWords((words, session, input) => grep(true)(words, createSubshell(session, input && UNKNOWN_OUTPUT)))],
  ["pwsh pwsh.exe powershell powershell.exe", withWords(runNestedPowerShell)],
];

/** `name` is in lower case. */
export function runCmdlet(
  name: string,
  args: Argument[],
  session: PowerShellState,
  input: PipelineValue | undefined,
): PipelineValue {
  const model = CMDLETS.find(([names]) => names.split(" ").includes(name))?.[1];
  if (model) return model(args, session, input);
  if (CHANGES_SESSION.test(name)) return giveUp(session);
  return runUnmodelled(
    session,
    args.flatMap(({ items = [] }) => items.map((item) => item.replaceAll("\\", "/"))),
  );
}

function getContent(args: Argument[], session: PowerShellState, input: PipelineValue | undefined): PipelineValue {
  const bound = input ? undefined : bindArguments(args, GET_CONTENT);
  const paths = bound && findPaths(bound, session);
  const read = bound && chooseReading(bound);
  if (!paths || !read) return makeDoubtfulResult("shell_unparsed");
  const files = paths.map((path) => openFile(session, path));
  const output = joinOutputs(files.map((file) => (file ? { ...file, stream: read(file.stream) } : NO_OUTPUT)));
  // If Get-Content is asked for no lines, it does not look for the files.
  const ok = !files.includes(undefined) || Number(bound.get("totalcount")) === 0;
  return { output, ok: output.partial ? undefined : ok, isLines: !bound.has("raw") };
}

function chooseReading(bound: Bound): ((file: Stream) => Stream) | undefined {
  const counts = readCounts(bound, ["totalcount", "tail"]);
  const isUtf8 = /^(utf-?8\w*|default)$/i.test(`${bound.get("encoding") ?? "utf8"}`);
  if (!counts || !isUtf8 || ["totalcount", "tail", "raw"].filter((name) => bound.has(name)).length > 1)
    return undefined;
  const [head, tail] = counts;
  if (bound.has("raw")) return keepAsText;
  // The inner step avoids reading the whole file. The outer one also counts lines that end in a lone carriage return.
  if (tail !== undefined) return (file) => takeLast(splitIntoLines(takeLast(file, "lines", tail)), "lines", tail);
  return (file) => slice(splitIntoLines(file), "lines", 0, head);
}

function selectObject(args: Argument[], _session: PowerShellState, input: PipelineValue | undefined): PipelineValue {
  const bound = bindArguments(args, SELECT_OBJECT);
  const counts = bound && readCounts(bound, ["first", "last", "skip", "skiplast"]);
  if (!input || !counts || bound.has("property")) return UNKNOWN;
  const [head, tail, skip = 0, skipLast] = counts;
  const indexes = bound.get("index");
  return selectLines(input, (lines) => {
    if (indexes) return bound.size === 1 ? takeIndexes(lines, indexes) : undefined;
    if ([head, tail, skipLast].filter((count) => count !== undefined).length > 1) return undefined;
    // Together with -Last, -Skip counts from the end.
    if (tail !== undefined) return dropLast(takeLast(lines, "lines", tail + skip), "lines", skip);
    const rest = slice(lines, "lines", skip, head);
    return skipLast ? dropLast(rest, "lines", skipLast) : rest;
  });
}

function takeIndexes(lines: Stream, indexes: string[]): Stream | undefined {
  if (!indexes.every(isCount)) return undefined;
  const wanted = new Set(indexes.map(Number));
  const upToLast = slice(lines, "lines", 0, Math.max(...wanted) + 1);
  return mapLines(upToLast, () => (line, number) => (wanted.has(number - 1) ? line : ""));
}

function setLocation(args: Argument[], session: PowerShellState): PipelineValue {
  const path = findOnePath(args, SET_LOCATION, session);
  if (path) return cd([path], session);
  session.cwd = undefined;
  return UNKNOWN;
}

function testPath(args: Argument[], session: PowerShellState): PipelineValue {
  const path = findOnePath(args, TEST_PATH, session);
  const truth = path ? (session.run.past ?? testFile(["-e", path], session).ok) : undefined;
  return truth === undefined ? UNKNOWN : { ...textValue(truth ? "True" : "False"), truth };
}

function writeOutput(args: Argument[], _session: PowerShellState, input: PipelineValue | undefined): PipelineValue {
  if (input) return args.length === 0 ? input : UNKNOWN;
  if (args.some(({ parameter, items }) => parameter || !items)) return UNKNOWN;
  return prints(args.flatMap(({ items = [] }) => items.map((item) => `${item}\n`)).join(""));
}

function outString(args: Argument[], _session: PowerShellState, input: PipelineValue | undefined): PipelineValue {
  if (!input || args.length > 0) return UNKNOWN;
  return { output: { ...input.output, stream: concat([input.output.stream, literal("\n")]) }, ok: input.ok };
}

/** Models a program that is not a cmdlet, and so takes plain words. */
function withWords(
  run: (words: string[], session: PowerShellState, input: PipelineValue | undefined) => PipelineValue,
): Cmdlet {
  return (args, session, input) => {
    const words = args.map(({ items }) => (items?.length === 1 ? items[0] : undefined));
    return words.every((word) => word !== undefined) ? run(words, session, input) : runUnmodelled(session);
  };
}

/** Each parameter's number, where it is given. Undefined if one is not a plain count. */
function readCounts(bound: Bound, names: string[]): (number | undefined)[] | undefined {
  const given = names.map((name) => bound.get(name)?.join());
  if (!given.every((text) => text === undefined || isCount(text))) return undefined;
  return given.map((text) => (text === undefined ? undefined : Number(text)));
}

function isCount(text: string): boolean {
  return /^\d{1,9}$/.test(text);
}

function findOnePath(args: Argument[], signature: Signature, session: PowerShellState): string | undefined {
  const bound = bindArguments(args, signature);
  const paths = bound && findPaths(bound, session);
  return paths?.length === 1 ? paths[0] : undefined;
}

/** The absolute paths that `-Path`, with its wildcards, or `-LiteralPath` names. */
function findPaths(bound: Bound, session: PowerShellState): string[] | undefined {
  if (bound.has("path") === bound.has("literalpath")) return undefined;
  const paths = (bound.get("path") ?? bound.get("literalpath") ?? []).flatMap((name) => {
    const path = resolvePath(name, session);
    if (!path || !bound.has("path") || !/[*?[`]/.test(name)) return [path];
    if (/[[`]/.test(name)) return [undefined];
    return expandGlob(escapeGlob(path.replaceAll("\\", "/")).replace(/\\([*?])/g, "$1"), session) ?? [undefined];
  });
  return paths.every((path) => path !== undefined) ? paths : undefined;
}

/** Either slash separates folders, on every system. */
function resolvePath(name: string, { cwd, variables }: PowerShellState): string | undefined {
  const path = name.replaceAll("\\", "/");
  const [folder, rest] = /^~(\/|$)/.test(path) ? [variables.get("HOME"), `.${path.slice(1)}`] : [cwd, path];
  if (!folder) return undefined;
  // A network share is never looked at, as that would connect to it before the client has asked for permission. A colon
  // that is not a drive's belongs to a provider such as `Env:`, and `-` and `+` are earlier locations.
  const local = isWindowsPath(folder) ? rest.replace(/^[a-z]:\//i, "") : rest;
  return /^\/\/|:|^[-+]?$/.test(local) ? undefined : pathRulesOf(folder).resolve(folder, rest);
}
