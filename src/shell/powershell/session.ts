import { type CommandResult, prints } from "../output.ts";
import type { Shell } from "../shell.ts";

/** What is known of a PowerShell process. */
export interface PowerShellState extends Shell {
  /** The variables, by their names in lower case. */
  values: Map<string, PipelineValue>;
}

/** The objects that a command or an expression gives. `output` is how they print, with a line feed after each. */
export interface PipelineValue extends CommandResult {
  /** Each object is one line of the output, so that selecting objects is selecting lines. */
  isLines?: boolean;
  /** The value is an array even if it holds one object. */
  isArray?: boolean;
  /** Set if the value is a single string or number. */
  text?: string;
  /** Set if the value is a single Boolean. */
  truth?: boolean;
}

export function textValue(text: string): PipelineValue {
  return { ...prints(`${text}\n`), text };
}
