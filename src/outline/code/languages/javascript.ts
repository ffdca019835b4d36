import javascriptWasm from "@vscode/tree-sitter-wasm/wasm/tree-sitter-javascript.wasm" with { type: "file" };
import tsxWasm from "@vscode/tree-sitter-wasm/wasm/tree-sitter-tsx.wasm" with { type: "file" };
import typescriptWasm from "@vscode/tree-sitter-wasm/wasm/tree-sitter-typescript.wasm" with { type: "file" };
import type { Node } from "web-tree-sitter";
import {
  container,
  type Grammar,
  isLong,
  leaf,
  type Match,
  named,
  SLASH_COMMENT,
  unquoted,
  variable,
} from "../grammar.ts";
import { importRule, matchImports } from "../imports.ts";
import { hollow, LONG_FUNCTION } from "./javascript-bodies.ts";

const FUNCTIONS = ["arrow_function", "function_expression", "generator_function"];
const DISGUISES = ["parenthesized_expression", "as_expression", "satisfies_expression"];
const SUITE = /^(?:[fx]?describe|suite|context|test\.describe)\b/;
const TEST = /^(?:[fx]?it|test|specify|bench|Deno\.test)\b/;
const TITLES = ["string", "template_string", "identifier", "member_expression"];
/** Calls whose first string names a route, an event or a command. In any other call it is a value. */
const REGISTRATION = /\.(?:get|post|put|patch|delete|all|use|route|on|once|addEventListener|handle|command|task)$/;
const SUBJECT = /^(?:\/[\w/:.*{}-]*|[a-z][A-Za-z:. -]*)$/;
const MODULE = /["']([^"'\n]+)["']\)?(?:\s*(?:with|assert)\s*\{[^}]*\})?\s*;?$/;
const EXPORTED = /^(?:module\.)?exports\b/;

const shared: Omit<Grammar, "wasm"> = {
  comment: SLASH_COMMENT,
  classOpener: "class _ {",
  prepare: hollow,
  leads: ["decorator"],
  wrappers: [
    "export_statement",
    "ambient_declaration",
    "expression_statement",
    "lexical_declaration",
    "variable_declaration",
  ],
  groups: [
    ...["statement_block", "if_statement", "else_clause", "try_statement", "catch_clause", "finally_clause"],
    ...["parenthesized_expression", "unary_expression", "sequence_expression", "return_statement"],
  ],
  rules: {
    import_statement: importRule(MODULE),
    function_declaration: declaredFunction,
    generator_function_declaration: declaredFunction,
    function_signature: leaf("function"),
    class_declaration: container("class"),
    abstract_class_declaration: container("class"),
    interface_declaration: container("interface"),
    type_alias_declaration: leaf("type"),
    enum_declaration: leaf("enum"),
    internal_module: container("namespace"),
    module: (node) =>
      container("namespace")(node).map((match) => ({ ...match, name: match.name.replace(/["']/g, "") })),
    method_definition: leaf("method"),
    method_signature: leaf("method"),
    abstract_method_signature: leaf("method"),
    public_field_definition: (node) => member(node, node.childForFieldName("name")),
    field_definition: (node) => member(node, node.childForFieldName("property")),
    pair: (node) => member(node, node.childForFieldName("key")),
    variable_declarator: declarator,
    assignment_expression: assignment,
    call_expression: call,
    ...Object.fromEntries([...FUNCTIONS, "class", "object"].map((type) => [type, bareValue])),
  },
};

export const javascript: Grammar = { ...shared, wasm: javascriptWasm };
export const typescript: Grammar = { ...shared, wasm: typescriptWasm };
export const tsx: Grammar = { ...shared, wasm: tsxWasm };

function declaredFunction(node: Node): Match[] {
  return named("function", node.childForFieldName("name"), longBody(node));
}

function declarator(node: Node): Match[] {
  const name = node.childForFieldName("name");
  const value = node.childForFieldName("value");
  const required = /^require\((?:["']([^"'\n]+)["']\))?/.exec(value?.text ?? "");
  if (required?.[1] && !node.parent?.parent?.type.startsWith("export")) return matchImports(node, [required[1]]);
  if (name?.type !== "identifier") return [];
  const found = bound(name, value, "function");
  if (found.length > 0) return found;
  const statement = node.parent?.parent;
  if (statement?.type === "export_statement" || statement?.type === "ambient_declaration")
    return named("constant", name);
  return required ? [] : variable(node, name);
}

function member(node: Node, name: Node | null): Match[] {
  const found = name ? bound(name, node.childForFieldName("value"), "method") : [];
  const matches = found.length === 0 && isLong(node) ? named("property", name) : found;
  return matches.map((match) => ({ ...match, name: unquoted(name as Node) }));
}

function assignment(node: Node): (Match | Node)[] {
  const left = node.childForFieldName("left");
  const right = node.childForFieldName("right");
  if (!left || !right) return [];
  const name = left.childForFieldName("property") ?? left;
  let value = right;
  // In `exports.a = exports.b = value` the first name stands for all.
  while (value.type === "assignment_expression") value = value.childForFieldName("right") ?? left;
  const isWholeModule = left.text === "module.exports";
  const ownName = isWholeModule ? value.childForFieldName("name") : null;
  const found = bound(ownName ?? name, value, left.text.includes(".prototype.") ? "method" : "function");
  if (found.length > 0) return found;
  const isAlias = ["identifier", "unary_expression"].includes(value.type);
  return (EXPORTED.test(left.text) && !isAlias) || isLong(node) ? named("variable", name) : [];
}

/** Matches a name that is bound to a function, a class, or an object or closure that holds some. */
function bound(name: Node, disguised: Node | null, functionKind: string): Match[] {
  const value = undisguised(disguised);
  if (!value) return [];
  if (FUNCTIONS.includes(value.type)) return named(functionKind, name, longBody(value));
  if (value.type === "class") return named("class", name, value.childForFieldName("body"));
  if (value.type === "object") return isLong(value) ? named("variable", name, value) : [];
  if (value.type !== "call_expression") return [];
  const closure = invoked(value);
  const callback = argumentsOf(value).find(({ type }) => FUNCTIONS.includes(type));
  // Where a closure is given a factory, as in UMD, the longer of the two holds the definitions.
  const holder = closure && callback && callback.text.length > closure.text.length ? callback : closure;
  if (holder) return named("variable", name, holder.childForFieldName("body"));
  return callback && isLong(callback) ? named("variable", name, longBody(callback)) : [];
}

function call(node: Node): (Match | Node)[] {
  const callee = node.childForFieldName("function");
  const values = argumentsOf(node);
  const callbacks = values.filter((value) => FUNCTIONS.includes(value.type));
  const closure = invoked(node);
  const name = callee?.text.slice(0, 200) ?? "";
  if (closure || name === "define") {
    return [closure, ...callbacks].flatMap((each) => each?.childForFieldName("body") ?? []);
  }
  const [title] = values;
  const head = node.startPosition.row;
  const callback = callbacks.at(-1);
  if (title && callback && title !== callback) {
    const body = callback.childForFieldName("body");
    const text = TITLES.includes(title.type) ? unquoted(title) : "(untitled)";
    if (SUITE.test(name)) return [{ kind: "suite", name: text, head, body }];
    if (TEST.test(name)) return [{ kind: "test", name: text, head }];
  }
  const object = values.findLast((value) => value.type === "object");
  if (node.parent?.type === "export_statement") return [{ kind: "export", name: "default", head, body: object }];
  if (!isLong(node) || !(callback ?? object)) return [];
  // Handlers and mixins: `app.get("/users", ...)`, `$(function () {...})`, `Object.assign(A.prototype, {...})`.
  const called = /^[\w$.\s]*/.exec(name)?.[0].trim() || "call";
  const subject = callback && title?.type === "string" && REGISTRATION.test(name) ? unquoted(title) : "";
  const label = SUBJECT.test(subject) ? `${called} ${subject}` : called;
  return [{ kind: "call", name: label, label, head, body: callback ? longBody(callback) : object }];
}

/** A value that stands alone: a default export, or what a module's wrapper returns. */
function bareValue(node: Node): (Match | Node)[] {
  const head = node.startPosition.row;
  const isExport = node.parent?.type === "export_statement";
  const name = node.childForFieldName("name")?.text ?? (isExport ? "default" : undefined);
  if (node.type === "object") return isExport ? [{ kind: "export", name: "default", head, body: node }] : [];
  if (!name) return [];
  if (node.type === "class") return [{ kind: "class", name, head, body: node.childForFieldName("body") }];
  return [{ kind: "function", name, head, body: longBody(node) }];
}

/** The function that a call runs on the spot, as in `(function () {...})()` or `(function () {...}).call(this)`. */
function invoked(node: Node): Node | undefined {
  const callee = node.childForFieldName("function");
  const target = undisguised(callee?.type === "member_expression" ? callee.childForFieldName("object") : callee);
  return target && FUNCTIONS.includes(target.type) ? target : undefined;
}

function argumentsOf(call: Node): Node[] {
  return (call.childForFieldName("arguments")?.namedChildren ?? [])
    .filter(isCode)
    .flatMap((each) => undisguised(each) ?? []);
}

function isCode(node: Node): boolean {
  return node.type !== "comment";
}

function undisguised(node: Node | null): Node | null {
  let value = node;
  while (value && DISGUISES.includes(value.type)) value = value.namedChildren.find(isCode) ?? null;
  return value;
}

function longBody(node: Node): Node | null {
  return node.endPosition.row - node.startPosition.row >= LONG_FUNCTION ? node.childForFieldName("body") : null;
}
