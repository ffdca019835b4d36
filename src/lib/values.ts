/** Narrowing for data that comes from outside: payloads, settings files, transcripts. */

export type Fields = Record<string, unknown>;
export type Env = Record<string, string | undefined>;

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function asFields(value: unknown): Fields {
  return isFields(value) ? value : {};
}

export function asList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function asText(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

/** A whole number from 1 up, given as a number or as a numeric string. */
export function asCount(value: unknown): number | undefined {
  const number = typeof value === "number" || typeof value === "string" ? Number(value) : 0;
  return number >= 1 && number < Infinity ? floor(number) : undefined;
}

/** The value at a path of keys, or undefined if any step is missing. */
export function dig(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((holder, key) => asFields(holder)[key], value);
}

// The first use of `Math` sets up all of its functions, which is a cost that every hook call would pay.

export function least(a: number, b: number): number {
  // biome-ignore lint/complexity/useMathMinMax: see above
  return a < b ? a : b;
}

/** For numbers from 0 up. */
export function floor(number: number): number {
  return number - (number % 1);
}
