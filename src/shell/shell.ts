import { isWindowsPath, pathRulesOf, translateDrivePath } from "../lib/paths.ts";
import type { Budget } from "../lib/stream/budget.ts";
import { findSource, openStream } from "../lib/stream/source.ts";
import { EMPTY } from "../lib/stream/stream.ts";
import { type CommandResult, type Output, UNKNOWN, UNKNOWN_OUTPUT } from "./output.ts";

/** What is known of a shell process. */
export interface Shell {
  cwd: string | undefined;
  variables: Map<string, string>;
  /** Stdin is shared by the commands of a group, and its content is known only to the first that reads it. */
  stdin: { unread: Output; piped: boolean };
  /** The shell exited, or did something after which nothing can be predicted. */
  lost: boolean;
  depth: number;
  run: CommandLineState;
}

/** What holds for the whole command line, subshells included. */
export interface CommandLineState {
  budget: Budget;
  /** Some command may do more than read. */
  acts: boolean;
  /** The paths that were passed to a command with side effects. What is on disk there now may not be what gets read. */
  changed: string[];
  /** The command ran in the past: every file that it names is taken to exist, and none is opened. */
  past?: boolean;
  /** The command runs on Windows, where a POSIX shell is Git Bash. */
  isOnWindows: boolean;
  /** The folder that Git Bash shows as `/tmp`. */
  temporaryFolder?: string;
  /** PowerShell's interpreter. It is present only if the command needs it, because its parser is slow to load. */
  powerShell?: Interpreter;
}

/** Works out what a script would print. */
export type Interpreter = (script: string, shell: Shell) => CommandResult;

export function createShell(cwd: string, home: string | undefined, budget: Budget): Shell {
  return {
    cwd,
    variables: new Map(home ? [["HOME", home]] : []),
    stdin: { unread: UNKNOWN_OUTPUT, piped: false },
    lost: false,
    depth: 0,
    run: { budget, acts: false, changed: [], isOnWindows: isWindowsPath(cwd) },
  };
}

export function createSubshell<State extends Shell>(shell: State, stdin?: Output): State {
  return { ...shell, variables: new Map(shell.variables), stdin: stdin ? { unread: stdin, piped: true } : shell.stdin };
}

export function takeStdin({ stdin }: Shell): Output {
  const { unread } = stdin;
  stdin.unread = UNKNOWN_OUTPUT;
  return unread;
}

/**
 * Makes a path absolute, or returns undefined if it cannot be trusted. It is not normalised, as `link/..` depends on
 * the link.
 */
export function resolveShellPath(shell: Shell, given: string): string | undefined {
  const { cwd, run } = shell;
  const name = translatePath(run, given);
  if (name === undefined) return undefined;
  const { isAbsolute, sep } = pathRulesOf(cwd ?? name);
  const path = isAbsolute(name) ? name : cwd && cwd + sep + name;
  return path && !run.changed.find((changed) => spellForComparison(shell, path).startsWith(changed)) ? path : undefined;
}

/**
 * The path that the system knows a name by. Of Git Bash's absolute paths, those on a drive and in `/tmp` are known. The
 * others are in its own installation, or on a network share, which is never looked at.
 */
function translatePath({ isOnWindows, temporaryFolder, past }: CommandLineState, name: string): string | undefined {
  if (!isOnWindows || !/^[\\/]/.test(name)) return name;
  if (temporaryFolder && /^\/tmp(\/|$)/.test(name)) return temporaryFolder + name.slice("/tmp".length);
  return translateDrivePath(name) ?? (past ? name : undefined);
}

/** A path with a final separator, in the one form that all of its spellings share. */
function spellForComparison({ cwd, run }: Shell, path: string): string {
  const { resolve, sep } = pathRulesOf(cwd ?? path);
  const resolved = resolve(cwd ?? sep, path) + sep;
  return run.isOnWindows ? resolved.toLowerCase() : resolved;
}

/** A file's text; undefined where opening it for reading would fail. */
export function openFile(shell: Shell, name: string): Output | undefined {
  shell.run.budget.spend();
  const path = resolveShellPath(shell, name);
  if (path && shell.run.past)
    return { stream: EMPTY, sources: [{ path: pathRulesOf(path).resolve(path), real: path, bytes: 0 }] };
  const source = path ? findSource(path) : "not_regular_file";
  if (source === "missing_file" || source === "directory") return undefined;
  if (source === "not_regular_file") return UNKNOWN_OUTPUT;
  return { stream: openStream(source, shell.run.budget), sources: [source] };
}

/** Runs a command that is not modelled. It may read stdin, print anything, and change the paths among its words. */
export function runUnmodelled(shell: Shell, words: string[] = []): CommandResult {
  takeStdin(shell);
  mayChange(shell, words);
  return UNKNOWN;
}

export function mayChange(shell: Shell, names: string[]): void {
  const { run } = shell;
  run.acts = true;
  run.budget.spend(names.length);
  const paths = names.flatMap((name) => translatePath(run, name.replace(/^[\w-]+=/, "")) ?? []);
  run.changed.push(...paths.map((path) => spellForComparison(shell, path)));
}

/** Gives the result of a construct that we cannot follow and that may change the shell itself. */
export function giveUp(shell: Shell): CommandResult {
  shell.lost = true;
  return runUnmodelled(shell);
}
