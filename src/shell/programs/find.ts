/** find and xargs, as far as they are used to hand files to a reader. */
import { lstatSync, readdirSync } from "node:fs";
import { basename } from "node:path";
import { attempt } from "../../lib/errors.ts";
import { runWords } from "../command.ts";
import { type CommandResult, joinResults, prints } from "../output.ts";
import { createSubshell, resolveShellPath, runUnmodelled, type Shell, takeStdin } from "../shell.ts";
import { readWholeText } from "../transforms.ts";

interface Query {
  names: Bun.Glob[];
  filesOnly: boolean;
  maxDepth: number;
}

export function find(args: string[], shell: Shell): CommandResult {
  const rest = [...args];
  const roots: string[] = [];
  while (rest[0] && !/^[-!(]/.test(rest[0])) roots.push(...rest.splice(0, 1));

  const query: Query = { names: [], filesOnly: false, maxDepth: Infinity };
  for (let [test, value = ""] = rest; ; [test, value = ""] = rest) {
    if (test === "-name" && !/[{!\\]|\[:/.test(value)) query.names.push(new Bun.Glob(value));
    else if (test === "-type" && value === "f") query.filesOnly = true;
    else if (test === "-maxdepth" && /^\d+$/.test(value)) query.maxDepth = Number(value);
    else break;
    rest.splice(0, 2);
  }

  const [action = "-print", ...words] = rest;
  const ending = words.pop();
  const lists = /^-print0?$/.test(action) && ending === undefined;
  const runs = action === "-exec" && (ending === "+" || ending === ";") && words.indexOf("{}") === words.length - 1;
  if (!lists && (!runs || words.includes(";"))) return runUnmodelled(shell, args);

  const found = (roots.length > 0 ? roots : ["."]).flatMap((root) => walk(root, 0, query, shell));
  if (lists) {
    return { ...prints(found.map((name) => name + (action === "-print" ? "\n" : "\0")).join("")), ok: undefined };
  }
  const batches = ending === "+" && found.length > 0 ? [found] : found.map((name) => [name]);
  const results = batches.map((batch) => runWords([...words.slice(0, -1), ...batch], createSubshell(shell)));
  return { ...joinResults(results), ok: undefined };
}

/**
 * Models xargs. Names that come out of a file are not followed, since the size would then depend on that file's
 * content.
 */
export function xargs(args: string[], shell: Shell): CommandResult {
  const input = takeStdin(shell);
  const start = args.findIndex((arg) => arg !== "-0" && arg !== "-r");
  if (input.partial || input.rough || input.sources.length > 0 || start < 0) return runUnmodelled(shell, args);
  const text = readWholeText(input.stream);
  const byNul = args.slice(0, start).includes("-0");
  const names = text.split(byNul ? "\0" : /\s+/).filter(Boolean);
  if (names.length === 0 || (!byNul && /["'\\\0]/.test(text))) return runUnmodelled(shell, args);
  return runWords([...args.slice(start), ...names], createSubshell(shell));
}

function walk(name: string, depth: number, query: Query, shell: Shell): string[] {
  shell.run.budget.spend(4);
  const path = resolveShellPath(shell, name);
  const stats = path ? attempt(() => lstatSync(path)) : undefined;
  if (!path || !stats) return [];
  const wanted = (stats.isFile() || !query.filesOnly) && query.names.every((glob) => glob.match(basename(name)));
  const children = stats.isDirectory() && depth < query.maxDepth ? (attempt(() => readdirSync(path)) ?? []) : [];
  const below = children.flatMap((child) => walk(`${name.replace(/\/$/, "")}/${child}`, depth + 1, query, shell));
  return wanted ? [name, ...below] : below;
}
