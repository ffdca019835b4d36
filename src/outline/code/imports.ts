import type { Node } from "web-tree-sitter";
import type { Definition, Match } from "./grammar.ts";

/** A label lists names up to this length, and only counts the rest. */
const MAX_NAMES_LENGTH = 200;
export const IMPORTS_LABEL_LIMIT = MAX_NAMES_LENGTH + 40;

/** One statement that imports the given modules. */
export function matchImports(node: Node, modules: string[]): Match[] {
  return modules.map((name) => ({ kind: "imports", name, head: node.startPosition.row }));
}

/** Reads the module's name from the statement's text, as the first group of `pattern`. */
export function importRule(pattern: RegExp): (node: Node) => Match[] {
  return (node) => matchImports(node, pattern.exec(node.text)?.slice(1, 2) ?? []);
}

/** Turns each run of imports into one definition, whose label names the modules. */
export function joinImports(definitions: Definition[]): Definition[] {
  const runs: Definition[][] = [];
  for (const definition of definitions) {
    const run = runs.at(-1);
    if (definition.kind === "imports" && run?.[0]?.kind === "imports") run.push(definition);
    else runs.push([definition]);
  }
  return runs.map((run) => {
    const first = run[0] as Definition;
    if (first.kind !== "imports") return first;
    const label = `imports ${listModules(run.map(({ name }) => shortenModule(name)))}`;
    return { ...first, name: "imports", label, last: (run.at(-1) as Definition).last };
  });
}

function listModules(modules: string[]): string {
  const names = [...new Set(modules)];
  let length = 0;
  const shown = names.filter((name) => {
    length += name.length + 2;
    return length <= MAX_NAMES_LENGTH;
  });
  return shown.join(", ") + (shown.length < names.length ? ` +${names.length - shown.length} more` : "");
}

/** Keeps the end of a long path. Of an address it keeps only the file, because the rest can hold a password or token. */
function shortenModule(name: string): string {
  if (/^data:/i.test(name)) return "…";
  const path = name.replace(/(?<=.)[?#].*/s, "");
  const parts = path.split("/");
  if (path.includes("//")) return parts.length > 3 ? `…/${parts.at(-1)}` : "…";
  return parts.length > 3 ? `…/${parts.slice(-2).join("/")}` : path;
}
