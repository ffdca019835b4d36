/** sed with line-number addresses. A pattern address depends on the file's content, so it is not sized. */
import { EMPTY, type Stream, slice } from "../../lib/stream/stream.ts";
import { concat, mapLines, terminate } from "../transforms.ts";
import type { Filter } from "./filter.ts";
import { matchWhole, parseOptions } from "./options.ts";
import { openStreams } from "./printers.ts";

/** One command of a sed script. The last line, `$`, is Infinity. */
interface Instruction {
  from: number;
  to: number;
  negated: boolean;
  verb: string;
}

const ADDRESS = String.raw`(?:([1-9]\d*|\$)(?:\s*,\s*(\+?\d+|\$))?)?\s*(!?)\s*`;
/** A substitution that can neither print, write a file, run a command nor join lines. */
const SUBSTITUTE = String.raw`s([/|#,:@])(?:\\.|(?!\5)[^\\\n])+\5(?:\\.|(?!\5)[^\\\n])*\5[gI\d]*`;
const INSTRUCTION = new RegExp(String.raw`[\s;]*${ADDRESS}([pdqQ]|${SUBSTITUTE})[ \t]*(?:[;\n][\s;]*|$)`, "gy");

export const sed: Filter = (args, io) => {
  if (args.some((arg) => /^(-[nEr]*i|--in-place)/.test(arg))) {
    io.edits(args);
    return EMPTY;
  }
  const options = parseOptions(args, "ne:Eru", { quiet: "n", silent: "n", expression: "e:", "regexp-extended": "E" });
  if (!options) return undefined;
  const { given, operands } = options;
  const script = given.get("e")?.join("\n") ?? operands.shift();
  const program = script === undefined ? undefined : parseScript(script);
  if (!program) return undefined;
  if (program.some(({ verb }) => verb === "s")) io.rewrites();
  const opened = openStreams(io, operands);
  const inputs = opened.filter(({ bytes }) => bytes !== 0);
  // If the script can quit early, its exit status depends on whether it gets as far as a missing file.
  if (opened.length < operands.length && program.some(({ verb }) => /q/i.test(verb))) return undefined;
  return execute(
    program,
    given.has("n"),
    concat(inputs.map((one, i) => (i < inputs.length - 1 ? terminate(one) : one))),
  );
};

function parseScript(script: string): Instruction[] | undefined {
  const program = matchWhole(script, INSTRUCTION)?.map(([, start, end, bang, body = ""]): Instruction => {
    const from = start === "$" ? Infinity : Number(start ?? 1);
    const until = end?.startsWith("+") ? from + Number(end) : end === "$" || !start ? Infinity : Number(end ?? from);
    const quitsOverRange = end !== undefined && /^[qQ]/.test(body);
    return { from, to: quitsOverRange ? Number.NaN : until, negated: bang === "!", verb: body.charAt(0) };
  });
  // `N,+M` starts late if line N was deleted first.
  if (script.includes("+") && program?.slice(0, -1).some(({ verb }) => verb === "d")) return undefined;
  return program?.every(({ from, to }) => to >= from) ? program : undefined;
}

function execute(program: Instruction[], quiet: boolean, input: Stream): Stream {
  const [only, ...others] = program;
  const oneRange = quiet && only?.verb === "p" && !only.negated && only.from !== Infinity && others.length === 0;
  if (oneRange) return slice(input, "lines", only.from - 1, only.to - only.from + 1);

  const prints = program.filter(({ verb }) => verb === "p");
  const end = quiet ? Math.max(0, ...prints.map(({ to, negated }) => (negated ? Infinity : to))) : Infinity;
  return mapLines(input, () => {
    let quit = false;
    return (line, number, isLast) => {
      if (quit || number > end) return undefined;
      let copies = 0;
      let printsAtEnd = !quiet;
      for (const { from, to, negated, verb } of program) {
        const within = from === Infinity ? isLast : number >= from && number <= to;
        if (within === negated || verb === "s") continue;
        if (verb === "p") {
          copies++;
          continue;
        }
        quit = verb !== "d";
        printsAtEnd &&= verb === "q";
        break;
      }
      copies += Number(printsAtEnd);
      return line.endsWith("\n") ? line.repeat(copies) : `${line}\n`.repeat(copies).slice(0, -1);
    };
  });
}
