import type { CommandResult } from "../output.ts";
import type { Shell } from "../shell.ts";
import { awk } from "./awk.ts";
import { cd, echo, exit, printf, succeed, testFile } from "./builtins.ts";
import { filter } from "./filter.ts";
import { find, xargs } from "./find.ts";
import { grep, inspector, ls } from "./inspectors.ts";
import { bat, cat, nl, pager, rearrange, tac, tee } from "./printers.ts";
import { sed } from "./sed.ts";
import { head, tail } from "./slicers.ts";
import { command, env, runNestedPowerShell, runNestedShell, timeout } from "./wrappers.ts";

/** A model of a program: what it would print, given these arguments. */
export type Program = (args: string[], shell: Shell) => CommandResult;

export function findProgram(name: string): Program | undefined {
  return Object.hasOwn(PROGRAMS, name) ? PROGRAMS[name] : undefined;
}

const PROGRAMS: Record<string, Program> = {
  cat: filter(cat),
  less: filter(pager),
  more: filter(pager),
  bat: filter(bat),
  batcat: filter(bat),
  nl: filter(nl),
  tac: filter(tac),
  head: filter(head),
  tail: filter(tail),
  sed: filter(sed),
  awk: filter(awk),
  gawk: filter(awk),
  mawk: filter(awk),
  nawk: filter(awk),
  sort: filter(rearrange),
  rev: filter(rearrange),
  tee,
  grep: grep(false),
  egrep: grep(false),
  fgrep: inspector,
  rg: grep(true),
  ls,
  wc: inspector,
  stat: inspector,
  du: inspector,
  pwd: inspector,
  find,
  xargs,
  cd,
  echo,
  printf,
  exit,
  true: succeed(true),
  ":": succeed(true),
  false: succeed(false),
  test: testFile,
  "[": (args, shell) => testFile(args.at(-1) === "]" ? args.slice(0, -1) : [], shell),
  command,
  env,
  timeout,
  bash: runNestedShell,
  sh: runNestedShell,
  zsh: runNestedShell,
  pwsh: runNestedPowerShell,
  "pwsh.exe": runNestedPowerShell,
  powershell: runNestedPowerShell,
  "powershell.exe": runNestedPowerShell,
};
