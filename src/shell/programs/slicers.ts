/** The programs that print the start or the end of their input: head and tail. */
import { literal, type Stream, slice, type Unit } from "../../lib/stream/stream.ts";
import { concat, dropLast, takeLast } from "../transforms.ts";
import type { Filter, Io } from "./filter.ts";
import { getLastValue, parseOptions } from "./options.ts";

type Cut = (stream: Stream, unit: Unit, count: number, sign: string) => Stream;

const MULTIPLES: Record<string, number> = { "": 1, k: 1024, K: 1024, kB: 1000, KB: 1000, m: 2 ** 20, M: 2 ** 20 };

export const head: Filter = (args, io) =>
  cutEach(withCountOption(args, /^-(\d+)$/), io, (stream, unit, count, sign) =>
    sign === "-" ? dropLast(stream, unit, count) : slice(stream, unit, 0, count),
  );

export const tail: Filter = (args, io) => {
  // The short form takes one file and no other option.
  const spelled = args.length <= 2 ? withCountOption(args, /^(?:-|(?=\+))(\+?\d+)$/) : args;
  return cutEach(spelled, io, (stream, unit, count, sign) =>
    sign === "+" ? slice(stream, unit, Math.max(0, count - 1)) : takeLast(stream, unit, count),
  );
};

/** Spells `-20` as `-n 20`. */
function withCountOption(args: string[], shortForm: RegExp): string[] {
  const count = args[0]?.match(shortForm)?.[1];
  return count ? ["-n", count, ...args.slice(1)] : args;
}

function cutEach(args: string[], io: Io, cut: Cut): Stream | undefined {
  const options = parseOptions(args, "n:c:qv", { lines: "n:", bytes: "c:", quiet: "q", silent: "q", verbose: "v" });
  if (!options) return undefined;
  const { given, operands } = options;
  const amount = getLastValue(options, "c") ?? getLastValue(options, "n") ?? "10";
  const [, sign = "", digits, suffix = ""] = amount.match(/^([+-]?)(\d+)([kKmM]B?)?$/) ?? [];
  const count = Number(digits) * (MULTIPLES[suffix] ?? Number.NaN);
  const conflicting = (given.has("n") && given.has("c")) || (given.has("q") && given.has("v"));
  if (Number.isNaN(count) || conflicting) return undefined;

  const unit = given.has("c") ? "bytes" : "lines";
  const titled = given.has("v") || (operands.length > 1 && !given.has("q") && count > 0);
  return concat(
    io.inputs(operands, unit === "bytes").flatMap(({ name, stream }, index) => {
      const part = cut(stream, unit, count, sign);
      return titled ? [literal(`${index > 0 ? "\n" : ""}==> ${name} <==\n`), part] : [part];
    }),
  );
}
