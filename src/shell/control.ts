/** The shell's grammar: lists, pipelines, conditions and loops. */
import { type AndOr, type For, type If, type Pipeline, type PipelineNode, parse, type Statement } from "unbash";
import { negate, runAndOr, runWhen } from "./branches.ts";
import { runSimpleCommand } from "./command.ts";
import { type CommandResult, joinResults, makeDoubtfulResult, prints } from "./output.ts";
import { testFile } from "./programs/builtins.ts";
import { withRedirects } from "./redirects.ts";
import { createSubshell, giveUp, runUnmodelled, type Shell } from "./shell.ts";
import { expandWords } from "./words.ts";

const MAX_DEPTH = 40;

export function runScript(source: string, shell: Shell): CommandResult {
  const script = parse(source);
  if (!script.errors?.length) return runList(script.commands, shell);
  giveUp(shell);
  return makeDoubtfulResult("shell_unparsed");
}

function runList(statements: readonly Statement[], shell: Shell): CommandResult {
  return joinResults(
    statements.map(({ command, background }) => (background ? runUnmodelled(shell) : runNode(command, shell))),
  );
}

function runNode(node: PipelineNode | AndOr, shell: Shell): CommandResult {
  shell.run.budget.spend();
  if (shell.lost || shell.depth > MAX_DEPTH) return giveUp(shell);
  shell.depth++;
  const result = dispatch(node, shell);
  shell.depth--;
  return result;
}

function dispatch(node: PipelineNode | AndOr, shell: Shell): CommandResult {
  switch (node.type) {
    case "Command":
      return withRedirects(node.redirects, shell, () => runSimpleCommand(node, shell));
    case "Redirected":
      return withRedirects(node.redirects, shell, () => runNode(node.command, shell));
    case "Pipeline":
      return runPipeline(node, shell);
    case "AndOr":
      return runAndOr(node, shell, runNode);
    case "Subshell":
      return runList(node.body.commands, createSubshell(shell));
    case "BraceGroup":
      return runList(node.body.commands, shell);
    case "If":
      return runIf(node, shell);
    case "For":
      return runFor(node, shell);
    case "TestCommand": {
      const { expression } = node;
      const operand = expression.type === "TestUnary" && expandWords([expression.operand], shell);
      return operand ? testFile([expression.operator, ...operand], shell) : runUnmodelled(shell);
    }
    default:
      return giveUp(shell);
  }
}

function runPipeline({ commands, prefixes }: Pipeline, shell: Shell): CommandResult {
  let result: CommandResult | undefined;
  for (const command of commands) {
    result = runNode(command, commands.length > 1 ? createSubshell(shell, result?.output) : shell);
  }
  const { output, ok } = result ?? prints("");
  const negated = prefixes.filter((prefix) => prefix.type === "Negation").length % 2 === 1;
  return { output, ok: negated ? negate(ok) : ok };
}

function runIf(node: If, shell: Shell): CommandResult {
  const results: CommandResult[] = [];
  let ok: boolean | undefined = true;
  let reached: boolean | undefined = true;
  const branches = [node, ...node.elif].map((branch) => [branch.clause, branch.then]);
  for (const [clause, then] of [...branches, [undefined, node.else]]) {
    const test = runWhen(reached, shell, (inner) => runList(clause?.commands ?? [], inner));
    const runs: boolean | undefined = reached && test.ok;
    const body = runWhen(runs, shell, (inner) => runList(then?.commands ?? [], inner));
    results.push(test, body);
    if (runs !== false) ok = body.ok;
    reached &&= negate(runs);
  }
  return { ...joinResults(results), ok };
}

function runFor({ name, wordlist, body }: For, shell: Shell): CommandResult {
  const values = wordlist && expandWords(wordlist, shell);
  if (!values) return giveUp(shell);
  return joinResults(
    values.map((value) => {
      shell.variables.set(name.value, value);
      return runList(body.commands, shell);
    }),
  );
}
