/** PowerShell's grammar: statements, pipelines and the expressions that pick lines. */
import wasm from "@vscode/tree-sitter-wasm/wasm/tree-sitter-powershell.wasm" with { type: "file" };
import type { Node, Parser } from "web-tree-sitter";
import { deferParser } from "../../lib/parsers.ts";
import { Unsizable } from "../../lib/stream/budget.ts";
import { measure, NO_LIMITS } from "../../lib/stream/measure.ts";
import { slice } from "../../lib/stream/stream.ts";
import { runAndOr, runWhen } from "../branches.ts";
import { joinResults, makeDoubtfulResult, NO_OUTPUT, prints, UNKNOWN } from "../output.ts";
import { giveUp, type Interpreter, mayChange, type Shell } from "../shell.ts";
import { expandWord, parseArguments } from "./arguments.ts";
import { runCmdlet } from "./cmdlets.ts";
import { selectLines, takeIndexRange } from "./lines.ts";
import { type PipelineValue, type PowerShellState, textValue } from "./session.ts";

/** The limit on a script's length, since the parser's error recovery takes more than linear time. */
const MAX_SCRIPT_LENGTH = 4096;
const MAX_DEPTH = 40;
/** Windows PowerShell needs this line before it prints anything but ASCII. */
const SETS_ENCODING =
  /^(\[(System\.)?Console\]::|\$)OutputEncoding *= *\[(System\.)?Text\.(Encoding\]::UTF8|UTF8Encoding\]::new\((\$false)?\))$/i;

export async function loadPowerShell(): Promise<Interpreter> {
  const getParser = await deferParser(wasm);
  return (script, shell) => runScript(getParser(), script, shell);
}

function runScript(parser: Parser, script: string, shell: Shell): PipelineValue {
  const tree = script.length > MAX_SCRIPT_LENGTH ? null : parser.parse(`${script}\n`);
  if (!tree) throw new Unsizable("scan_limit");
  try {
    // PowerShell takes typographic quotes for plain ones, and the grammar does not.
    if (hasSyntaxError(tree.rootNode) || /[‘-„]/.test(script)) {
      giveUp(shell);
      return makeDoubtfulResult("shell_unparsed");
    }
    const home = shell.variables.get("HOME");
    return evaluate(tree.rootNode, { ...shell, values: new Map(home ? [["home", textValue(home)]] : []) });
  } finally {
    tree.delete();
  }
}

/**
 * Whether a script has a syntax error. We parse a command's arguments ourselves, so an error counts only if it may
 * reach past them.
 */
function hasSyntaxError(root: Node): boolean {
  const isArguments = ({ type, text }: Node): boolean => type === "command_elements" && !/[;|&\n]/.test(text);
  const suspects = [root];
  for (const node of suspects) {
    if (node.isError || node.isMissing) return true;
    suspects.push(...node.children.filter((child) => child.hasError && !isArguments(child)));
  }
  return false;
}

function evaluate(node: Node | undefined, session: PowerShellState): PipelineValue {
  session.run.budget.spend();
  if (!node || session.lost || session.depth > MAX_DEPTH) return giveUp(session);
  session.depth++;
  const value = dispatch(unwrap(node), session);
  session.depth--;
  return value;
}

function dispatch(node: Node, session: PowerShellState): PipelineValue {
  const parts = listParts(node);
  const [first, second, third] = parts;
  switch (node.type) {
    case "program":
    case "statement_block":
    case "statement_list":
      return runStatements(parts, session);
    case "pipeline":
      return runChains(parts, session);
    case "pipeline_chain":
      return runPipeline(parts, session);
    case "assignment_expression":
      return assign(node, session);
    case "if_statement":
      return runIf(parts, session);
    case "parenthesized_expression":
      return evaluate(first, session);
    case "array_expression":
      return { ...evaluate(first, session), isArray: true, text: undefined };
    case "element_access":
      return takeElements(evaluate(first, session), second, session);
    case "member_access":
      evaluate(first, session);
      return UNKNOWN;
    case "comparison_expression":
      return /^-join "(`r)?`n"$/i.test(`${second?.text} ${third?.text}`)
        ? { ...evaluate(first, session), isLines: false }
        : giveUp(session);
    case "variable":
      return session.values.get(node.text.slice(1).toLowerCase()) ?? UNKNOWN;
    case "integer_literal":
    case "string_literal": {
      if (/^@|^".*\$\(/s.test(node.text)) return giveUp(session);
      const text = expandWord(node.text, session);
      return text === undefined ? UNKNOWN : textValue(text);
    }
    default:
      return giveUp(session);
  }
}

function runStatements(statements: Node[], session: PowerShellState): PipelineValue {
  const values = statements.map((statement) => {
    const value = evaluate(statement, session);
    // With this preference, an error may end the script.
    if (session.values.has("erroractionpreference") && value.ok === false) session.lost = true;
    return value;
  });
  return values.length === 1 && values[0] ? values[0] : joinResults(values);
}

function runChains(parts: Node[], session: PowerShellState): PipelineValue {
  if (parts.length === 1) return evaluate(parts[0], session);
  const commands = parts.filter((_part, index) => index % 2 === 0);
  const operators = parts.filter((_part, index) => index % 2 === 1).map(({ text }) => text);
  return runAndOr({ commands, operators }, session, evaluate);
}

function runPipeline(stages: Node[], session: PowerShellState): PipelineValue {
  let value: PipelineValue | undefined;
  for (const stage of stages) {
    if (stage.type === "command") value = runCommand(stage, session, value);
    else value = value ? giveUp(session) : evaluate(stage, session);
  }
  return value ?? UNKNOWN;
}

function runCommand({ text }: Node, session: PowerShellState, input: PipelineValue | undefined): PipelineValue {
  const [opening, name] = text.match(/^(?:& *)?(\w[\w.-]*)(?=\s|$)/) ?? [];
  const parsed = opening ? parseArguments(text.slice(opening.length), session) : undefined;
  if (!name || !parsed) return giveUp(session);
  if (parsed.written.length > 0) mayChange(session, parsed.written);
  const value = runCmdlet(name.toLowerCase(), parsed.list, session, input);
  return parsed.isOutputRedirected ? { output: NO_OUTPUT, ok: value.ok } : value;
}

function assign(node: Node, session: PowerShellState): PipelineValue {
  if (SETS_ENCODING.test(node.text.trim())) return prints("");
  const [target, operator, source] = listParts(node);
  const name = target?.text.match(/^\$(\w+)\s*$/)?.[1];
  // Inside an expression, an assignment may print its value, or not run at all.
  const isStatement = /^(program|statement_block)$/.test(node.parent?.parent?.parent?.type ?? "");
  if (!name || operator?.text !== "=" || !isStatement) return giveUp(session);
  const value = evaluate(source, session);
  if (session.lost) return UNKNOWN;
  session.values.set(name.toLowerCase(), { ...value, ok: true });
  return { output: NO_OUTPUT, ok: value.ok };
}

/** Runs an `if` whose condition has a known value. The other branch is walked to learn whether it has side effects. */
function runIf([condition, then, otherwise, ...more]: Node[], session: PowerShellState): PipelineValue {
  const { truth } = evaluate(condition, session);
  if (truth === undefined || more.length > 0 || (otherwise && otherwise.type !== "else_clause")) return giveUp(session);
  const [taken, skipped] = truth
    ? [then, otherwise && listParts(otherwise)[0]]
    : [otherwise && listParts(otherwise)[0], then];
  if (skipped) runWhen(false, session, (inner) => evaluate(skipped, { ...inner, values: new Map(inner.values) }));
  return taken ? evaluate(taken, session) : prints("");
}

function takeElements(value: PipelineValue, index: Node | undefined, session: PowerShellState): PipelineValue {
  const ends = index?.text.split("..").map((end) => end.trim()) ?? [];
  if (ends.length > 2 || !ends.every((end) => /^(-?\d+|\$\w+)$/.test(end))) return giveUp(session);
  const [from = Number.NaN, to = from] = ends.map((end) => Number(expandWord(end, session)));
  return selectLines(value, (lines) => {
    // A file of one line is a string and not an array, so an index picks its characters.
    const isArray = value.isArray || session.run.past || measure(slice(lines, "lines", 0, 2), NO_LIMITS).lines > 1;
    return isArray ? takeIndexRange(lines, from, to) : undefined;
  });
}

/** The grammar wraps an expression in one node for each level of precedence. */
function unwrap(node: Node): Node {
  let inner = node;
  while (inner.type.endsWith("_expression") && inner.childCount === 1 && inner.firstChild) inner = inner.firstChild;
  return inner;
}

function listParts(node: Node): Node[] {
  return node.namedChildren.filter(({ type }) => type !== "comment" && type !== "empty_statement");
}
