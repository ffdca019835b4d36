/** A number for people to read, together with how it is known. */
import { dollars, grouped, percent } from "../lib/format.ts";

export type Basis = "measured" | "estimated" | "unavailable";

type FigureValue = number | null | undefined;
type NumberFormat = (value: number) => string;

export const UNAVAILABLE = "unavailable";

export class Figure {
  readonly basis: Basis;

  constructor(
    readonly value: FigureValue,
    basis: Basis,
    private readonly format: NumberFormat = grouped,
    /** A partial total leaves out parts that are unknown, so the true one is at least this. */
    readonly partial = false,
  ) {
    this.basis = value === null || value === undefined ? "unavailable" : basis;
  }

  /** The text shows the basis too, so that it survives a pipe or a copy. */
  toString(): string {
    if (this.value === null || this.value === undefined) return UNAVAILABLE;
    const digits = this.format(this.value) + (this.partial ? "+" : "");
    if (this.basis !== "estimated") return digits;
    // A minus sign right after the tilde would be easy to miss.
    return digits.startsWith("-") ? `~ ${digits}` : `~${digits}`;
  }
}

export function measured(value: FigureValue, format?: NumberFormat, partial?: boolean): Figure {
  return new Figure(value, "measured", format, partial);
}

export function estimated(value: FigureValue, format?: NumberFormat, partial?: boolean): Figure {
  return new Figure(value, "estimated", format, partial);
}

export function estimatedUsd(usd: FigureValue): Figure {
  return estimated(usd, dollars);
}

export function estimatedShare(share: FigureValue): Figure {
  return estimated(share, percent);
}
