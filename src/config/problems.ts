import { basename } from "node:path";
import { LineCounter, parseDocument } from "yaml";
import { MAX_CONFIG_BYTES, type Problem, type Project } from "../core/project.ts";
import { attempt, UserError } from "../lib/errors.ts";
import { readText } from "../lib/files.ts";
import { findPair } from "./edit.ts";

export interface LocatedProblem extends Problem {
  line: number | undefined;
  /** The message has the form `file:line: key: cause`. */
  message: string;
}

/** Adds line numbers. The hook's fast parser has none, so this parses again, for people only. */
export function locateProblems({ configPath = "", problems }: Project): LocatedProblem[] {
  return [...Map.groupBy(problems, ({ file = configPath }) => file)].flatMap(([file, own]) => locateInFile(file, own));
}

function locateInFile(file: string, problems: Problem[]): LocatedProblem[] {
  const lineCounter = new LineCounter();
  const text = attempt(() => readText(file, MAX_CONFIG_BYTES)) ?? "";
  const document = attempt(() => parseDocument(text, { lineCounter, prettyErrors: false, uniqueKeys: false }));

  return problems.map((problem) => {
    const syntax = problem.cause.startsWith("YAML") ? document?.errors[0] : undefined;
    const offset = syntax?.pos[0] ?? findPair(document, problem.key)?.key.range[0];
    // An unclosed bracket or quote is reported past the last line.
    const line = offset === undefined ? undefined : lineCounter.linePos(Math.min(offset, text.trimEnd().length)).line;
    const cause = syntax ? `not valid YAML: ${syntax.message.slice(0, 160)}` : problem.cause;
    const place = [basename(file), line].filter(Boolean).join(":");
    return { ...problem, cause, line, message: [place, problem.key, cause].filter(Boolean).join(": ") };
  });
}

export function requireValidConfig(project: Project): void {
  const errors = locateProblems(project).filter((problem) => problem.severity === "error");
  if (errors.length > 0) throw new UserError(errors.map((problem) => problem.message).join("; "));
}
