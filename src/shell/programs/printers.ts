/** Programs that print every line of their input. */
import { type Stream, slice } from "../../lib/stream/stream.ts";
import type { CommandResult } from "../output.ts";
import { mayChange, type Shell, takeStdin } from "../shell.ts";
import { concat, mapLines, reverse, terminate } from "../transforms.ts";
import type { Filter, Io } from "./filter.ts";
import { getLastValue, parseOptions } from "./options.ts";

export const cat: Filter = (args, io) => {
  const options = parseOptions(args, "nbsuvETAet", { number: "n", "number-nonblank": "b", "squeeze-blank": "s" });
  if (!options) return undefined;
  const { given, operands } = options;
  for (const letter of given.keys()) if ("vETAet".includes(letter)) io.rewrites();
  const text = concat(openStreams(io, operands));
  const squeezed = given.has("s") ? squeeze(text) : text;
  if (given.has("b")) return numberLines(squeezed, (line, next) => (line === "\n" ? "" : `${next().padStart(6)}\t`));
  return given.has("n") ? numberLines(squeezed, (_line, next) => `${next().padStart(6)}\t`) : squeezed;
};

export const nl: Filter = (args, io) => {
  const long = { "body-numbering": "b:", "number-width": "w:", "number-separator": "s:", "number-format": "n:" };
  const options = parseOptions(args, "b:w:s:n:v:", long);
  if (!options) return undefined;
  const style = getLastValue(options, "b") ?? "t";
  const width = Number(getLastValue(options, "w") ?? 6);
  const separator = getLastValue(options, "s") ?? "\t";
  if (!/^[atn]$/.test(style) || !(width >= 1 && width <= 100)) return undefined;
  return numberLines(concat(openStreams(io, options.operands).map(terminate)), (line, next) => {
    const numbered = style === "a" || (style === "t" && line !== "\n");
    return numbered ? next().padStart(width) + separator : " ".repeat(width + separator.length);
  });
};

export const tac: Filter = (args, io) => {
  const options = parseOptions(args, "");
  return options && concat(openStreams(io, options.operands).map(reverse));
};

/** Without a terminal, a pager copies its input. */
export const pager: Filter = (args, io) => {
  const options = parseOptions(args, "NRrSFXiMmfEeKqd");
  return options && !args.some((arg) => arg.startsWith("+")) ? concat(openStreams(io, options.operands)) : undefined;
};

/** Without a terminal, bat adds no decoration. */
export const bat: Filter = (args, io) => {
  const long = { plain: "p", number: "n", "no-pager": "P", "line-range": "r:", language: "l:" };
  const options = parseOptions(args, "pPnr:l:", { ...long, style: "y:", paging: "g:", color: "c:", theme: "t:" });
  if (!options) return undefined;
  const [range = ":", ...others] = options.given.get("r") ?? [];
  const [, from, colon, plus, to] = range.match(/^(\d*)(?:(:)(\+)?(\d*))?$/) ?? [];
  if (from === undefined || others.length > 0) return undefined;
  const skip = Math.max(0, Number(from) - 1);
  const end = colon ? Number(to || Infinity) + (plus ? skip + 1 : 0) : skip + 1;
  return concat(
    openStreams(io, options.operands).map((stream) => slice(stream, "lines", skip, Math.max(0, end - skip))),
  );
};

/** sort and rev: as many lines come out as go in. */
export const rearrange: Filter = (args, io) => {
  const options = parseOptions(args, "nrfhVk:t:");
  io.rewrites();
  return options && concatOperands(io, options.operands);
};

export function tee(args: string[], shell: Shell): CommandResult {
  mayChange(shell, args);
  return { output: takeStdin(shell), ok: undefined };
}

export function openStreams(io: Io, operands: string[]): Stream[] {
  return io.inputs(operands).map(({ stream }) => stream);
}

/** The lines of all operands. Undefined if one cannot be read: programs differ on whether they then go on. */
export function concatOperands(io: Io, operands: string[]): Stream | undefined {
  const inputs = openStreams(io, operands);
  return inputs.length < operands.length ? undefined : concat(inputs.map(terminate));
}

/** Puts a prefix before each line. `next` takes the next line number. */
function numberLines(stream: Stream, prefix: (line: string, next: () => string) => string): Stream {
  return mapLines(stream, () => {
    let number = 0;
    const next = (): string => `${++number}`;
    return (line) => prefix(line, next) + line;
  });
}

function squeeze(stream: Stream): Stream {
  return mapLines(stream, () => {
    let previous = "";
    return (line) => {
      const repeated = line === "\n" && previous === "\n";
      previous = line;
      return repeated ? "" : line;
    };
  });
}
