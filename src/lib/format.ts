/** Figures for people. JSON holds the plain numbers. */

export function grouped(count: number): string {
  return Math.round(count).toLocaleString("en-US");
}

/** To the cent, or to four places for less than ten of them. */
export function dollars(usd: number, places = usd !== 0 && Math.abs(usd) < 0.1 ? 4 : 2): string {
  const size = Math.abs(usd);
  const digits = size.toLocaleString("en-US", { minimumFractionDigits: places, maximumFractionDigits: places });
  return `${usd < 0 ? "-" : ""}$${digits}`;
}

export function percent(share: number): string {
  return `${(100 * share).toFixed(1)}%`.replace("-0.0", "0.0");
}
