/** Copilot CLI counts its charges in billionths of a credit, and a credit is one cent. */
export const NANO_AIU_PER_USD = 1e11;
