/** A sentence that names the known word nearest to a mistyped one, or nothing if none is near. */
export function suggestNearest(typed: string, known: string[]): string {
  const word = typed.toLowerCase();
  const [nearest] = known
    .map((name) => ({ name, edits: word.length > 3 && name.startsWith(word) ? 1 : measureEditDistance(word, name) }))
    .filter(({ name, edits }) => edits <= Math.min(2, name.length / 2))
    .sort((a, b) => a.edits - b.edits);
  return nearest ? ` Did you mean ${nearest.name}?` : "";
}

/** Computes the Levenshtein distance, one row at a time. */
function measureEditDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (const [line, letter] of [...a].entries()) {
    const next = [line + 1];
    for (const [column, other] of [...b].entries()) {
      const [diagonal = 0, above = 0] = row.slice(column);
      next.push(Math.min(diagonal + Number(letter !== other), above + 1, (next[column] ?? 0) + 1));
    }
    row = next;
  }
  return row.at(-1) ?? 0;
}
