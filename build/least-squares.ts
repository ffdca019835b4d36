export interface DataPoint {
  x: number[];
  y: number;
  weight: number;
}

const SWEEPS = 5000;

/** The non-negative coefficients that minimise the weighted squared error plus a ridge, by coordinate descent. */
export function leastSquares(observations: DataPoint[], ridge: number): number[] {
  const indexes = [...(observations[0]?.x.keys() ?? [])];
  const total = (term: (one: DataPoint) => number): number =>
    observations.reduce((sum, one) => sum + one.weight * term(one), 0);
  const equations = indexes.map((i) => ({
    row: indexes.map((j) => total(({ x }) => (x[i] ?? 0) * (x[j] ?? 0)) + (i === j ? ridge : 0)),
    target: total(({ x, y }) => (x[i] ?? 0) * y),
  }));

  const coefficients = indexes.map(() => 0);
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const [i, { row, target }] of equations.entries()) {
      const residual = row.reduce((rest, value, j) => rest - value * (coefficients[j] ?? 0), target);
      coefficients[i] = Math.max(0, (coefficients[i] ?? 0) + residual / (row[i] ?? 1));
    }
  }
  return coefficients;
}
