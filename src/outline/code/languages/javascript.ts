import javascriptWasm from "@vscode/tree-sitter-wasm/wasm/tree-sitter-javascript.wasm" with { type: "file" };
import tsxWasm from "@vscode/tree-sitter-wasm/wasm/tree-sitter-tsx.wasm" with { type: "file" };
import typescriptWasm from "@vscode/tree-sitter-wasm/wasm/tree-sitter-typescript.wasm" with { type: "file" };
import type { Node } from "web-tree-sitter";
import {
  type Grammar,
  isLong,
  type Match,
  makeContainerRule,
  makeLeafRule,
  matchNamed,
  matchVariable,
  SLASH_COMMENT,
  unquote,
} from "../grammar.ts";
import { importRule, matchImports } from "../imports.ts";
import { blankBodies, LONG_FUNCTION } from "./javascript-bodies.ts";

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
  prepare: blankBodies,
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
    function_declaration: matchFunction,
    generator_function_declaration: matchFunction,
    function_signature: makeLeafRule("function"),
    class_declaration: makeContainerRule("class"),
    abstract_class_declaration: makeContainerRule("class"),
    interface_declaration: makeContainerRule("interface"),
    type_alias_declaration: makeLeafRule("type"),
    enum_declaration: makeLeafRule("enum"),
    internal_module: makeContainerRule("namespace"),
    module: (node) =>
      makeContainerRule("namespace")(node).map((match) => ({ ...match, name: match.name.replace(/["']/g, "") })),
    method_definition: makeLeafRule("method"),
    method_signature: makeLeafRule("method"),
    abstract_method_signature: makeLeafRule("method"),
    public_field_definition: (node) => matchMember(node, node.childForFieldName("name")),
    field_definition: (node) => matchMember(node, node.childForFieldName("property")),
    pair: (node) => matchMember(node, node.childForFieldName("key")),
    variable_declarator: matchDeclarator,
    assignment_expression: matchAssignment,
    call_expression: matchCall,
    ...Object.fromEntries([...FUNCTIONS, "class", "object"].map((type) => [type, matchBareValue])),
  },
};

export const javascript: Grammar = { ...shared, wasm: javascriptWasm };
export const typescript: Grammar = { ...shared, wasm: typescriptWasm };
export const tsx: Grammar = { ...shared, wasm: tsxWasm };

function matchFunction(node: Node): Match[] {
  return matchNamed("function", node.childForFieldName("name"), findLongBody(node));
}

function matchDeclarator(node: Node): Match[] {
  const name = node.childForFieldName("name");
  const value = node.childForFieldName("value");
  const required = /^require\((?:["']([^"'\n]+)["']\))?/.exec(value?.text ?? "");
  if (required?.[1] && !node.parent?.parent?.type.startsWith("export")) return matchImports(node, [required[1]]);
  if (name?.type !== "identifier") return [];
  const found = matchBinding(name, value, "function");
  if (found.length > 0) return found;
  const statement = node.parent?.parent;
  if (statement?.type === "export_statement" || statement?.type === "ambient_declaration")
    return matchNamed("constant", name);
  return required ? [] : matchVariable(node, name);
}

function matchMember(node: Node, name: Node | null): Match[] {
  const found = name ? matchBinding(name, node.childForFieldName("value"), "method") : [];
  const matches = found.length === 0 && isLong(node) ? matchNamed("property", name) : found;
  return matches.map((match) => ({ ...match, name: unquote(name as Node) }));
}

function matchAssignment(node: Node): (Match | Node)[] {
  const left = node.childForFieldName("left");
  const right = node.childForFieldName("right");
  if (!left || !right) return [];
  const name = left.childForFieldName("property") ?? left;
  let value = right;
  // In `exports.a = exports.b = value` the first name stands for all.
  while (value.type === "assignment_expression") value = value.childForFieldName("right") ?? left;
  const isWholeModule = left.text === "module.exports";
  const ownName = isWholeModule ? value.childForFieldName("name") : null;
  const found = matchBinding(ownName ?? name, value, left.text.includes(".prototype.") ? "method" : "function");
  if (found.length > 0) return found;
  const isAlias = ["identifier", "unary_expression"].includes(value.type);
  return (EXPORTED.test(left.text) && !isAlias) || isLong(node) ? matchNamed("variable", name) : [];
}

/** Matches a name that is bound to a function, a class, or an object or closure that holds some. */
function matchBinding(name: Node, disguised: Node | null, functionKind: string): Match[] {
  const value = unwrapExpression(disguised);
  if (!value) return [];
  if (FUNCTIONS.includes(value.type)) return matchNamed(functionKind, name, findLongBody(value));
  if (value.type === "class") return matchNamed("class", name, value.childForFieldName("body"));
  if (value.type === "object") return isLong(value) ? matchNamed("variable", name, value) : [];
  if (value.type !== "call_expression") return [];
  const closure = findInvokedFunction(value);
  const callback = listArguments(value).find(({ type }) => FUNCTIONS.includes(type));
  // Where a closure is given a factory, as in UMD, the longer of the two holds the definitions.
  const holder = closure && callback && callback.text.length > closure.text.length ? callback : closure;
  if (holder) return matchNamed("variable", name, holder.childForFieldName("body"));
  return callback && isLong(callback) ? matchNamed("variable", name, findLongBody(callback)) : [];
}

function matchCall(node: Node): (Match | Node)[] {
  const callee = node.childForFieldName("function");
  const values = listArguments(node);
  const callbacks = values.filter((value) => FUNCTIONS.includes(value.type));
  const closure = findInvokedFunction(node);
  const name = callee?.text.slice(0, 200) ?? "";
  if (closure || name === "define") {
    return [closure, ...callbacks].flatMap((each) => each?.childForFieldName("body") ?? []);
  }
  const [title] = values;
  const head = node.startPosition.row;
  const callback = callbacks.at(-1);
  if (title && callback && title !== callback) {
    const body = callback.childForFieldName("body");
    const text = TITLES.includes(title.type) ? unquote(title) : "(untitled)";
    if (SUITE.test(name)) return [{ kind: "suite", name: text, head, body }];
    if (TEST.test(name)) return [{ kind: "test", name: text, head }];
  }
  const object = values.findLast((value) => value.type === "object");
  if (node.parent?.type === "export_statement") return [{ kind: "export", name: "default", head, body: object }];
  if (!isLong(node) || !(callback ?? object)) return [];
  // Handlers and mixins: `app.get("/users", ...)`, `$(function () {...})`, `Object.assign(A.prototype, {...})`.
  const called = /^[\w$.\s]*/.exec(name)?.[0].trim() || "call";
  const subject = callback && title?.type === "string" && REGISTRATION.test(name) ? unquote(title) : "";
  const label = SUBJECT.test(subject) ? `${called} ${subject}` : called;
  return [{ kind: "call", name: label, label, head, body: callback ? findLongBody(callback) : object }];
}

/** A value that stands alone: a default export, or what a module's wrapper returns. */
function matchBareValue(node: Node): (Match | Node)[] {
  const head = node.startPosition.row;
  const isExport = node.parent?.type === "export_statement";
  const name = node.childForFieldName("name")?.text ?? (isExport ? "default" : undefined);
  if (node.type === "object") return isExport ? [{ kind: "export", name: "default", head, body: node }] : [];
  if (!name) return [];
  if (node.type === "class") return [{ kind: "class", name, head, body: node.childForFieldName("body") }];
  return [{ kind: "function", name, head, body: findLongBody(node) }];
}

/** The function that a call runs on the spot, as in `(function () {...})()` or `(function () {...}).call(this)`. */
function findInvokedFunction(node: Node): Node | undefined {
  const callee = node.childForFieldName("function");
  const target = unwrapExpression(callee?.type === "member_expression" ? callee.childForFieldName("object") : callee);
  return target && FUNCTIONS.includes(target.type) ? target : undefined;
}

function listArguments(call: Node): Node[] {
  return (call.childForFieldName("arguments")?.namedChildren ?? [])
    .filter(isCode)
    .flatMap((each) => unwrapExpression(each) ?? []);
}

function isCode(node: Node): boolean {
  return node.type !== "comment";
}

function unwrapExpression(node: Node | null): Node | null {
  let value = node;
  while (value && DISGUISES.includes(value.type)) value = value.namedChildren.find(isCode) ?? null;
  return value;
}

function findLongBody(node: Node): Node | null {
  return node.endPosition.row - node.startPosition.row >= LONG_FUNCTION ? node.childForFieldName("body") : null;
}
