import { prints, type Result } from "../output.ts";
import type { Shell } from "../shell.ts";

/** What is known of a PowerShell process. */
export interface Session extends Shell {
  /** Its variables, by their names in lower case. */
  values: Map<string, Value>;
}

/** The objects that a command or an expression gives. `output` is how they print, with a line feed after each. */
export interface Value extends Result {
  /** Each object is one line of the output, so that selecting objects is selecting lines. */
  isLines?: boolean;
  /** It is an array even if it holds one object. */
  isArray?: boolean;
  /** It is this one string or number. */
  text?: string;
  /** It is this one Boolean. */
  truth?: boolean;
}

export function textValue(text: string): Value {
  return { ...prints(`${text}\n`), text };
}
