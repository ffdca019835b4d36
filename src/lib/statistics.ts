export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function mean(values: number[]): number {
  return sum(values) / values.length;
}

export function median(values: number[]): number | undefined {
  return quantile(values, 0.5);
}

/** Returns a quantile, interpolated between the two nearest values, or undefined if there are no values. */
export function quantile(values: number[], share: number): number | undefined {
  const sorted = values.toSorted((a, b) => a - b);
  const place = share * (sorted.length - 1);
  const [below, above] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]];
  if (below === undefined || above === undefined) return undefined;
  return below === above ? below : below + (above - below) * (place % 1);
}

/** Numbers from 0 up to 1, the same ones for the same seed. A Lehmer generator, which is ample for resampling. */
export function seededRandom(seed: number): () => number {
  const modulus = 2 ** 31 - 1;
  let state = (Bun.hash.crc32(`${seed}`) % (modulus - 1)) + 1;
  return () => {
    state = (state * 48_271) % modulus;
    return (state - 1) / (modulus - 1);
  };
}

export function shuffled<T>(items: T[], seed: number): T[] {
  const random = seededRandom(seed);
  return items
    .map((item) => ({ item, place: random() }))
    .sort((a, b) => a.place - b.place)
    .map(({ item }) => item);
}

/** Adds records of numbers key by key, at any depth. Keys are in the order in which they first appear. */
export function addUp<T extends object>(records: T[]): T {
  const byKey = Map.groupBy(records.flatMap(Object.entries), ([key]) => key);
  const totals = [...byKey].map(([key, entries]) => {
    const values = entries.map(([, value]) => value);
    return [key, typeof values[0] === "number" ? sum(values) : addUp(values)];
  });
  return Object.fromEntries(totals);
}

/** Returns the share of a rate that is new since it was `before`: 0 if it has not risen, and 1 if it was 0. */
export function findNewShare(before: number, after: number): number {
  return after > before ? 1 - before / after : 0;
}
