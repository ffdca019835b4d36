/** Helpers for long prompts. A million words held as separate strings would take hundreds of megabytes. */

const BATCH = 1000;

/** Builds a text from small pieces, which it joins as it goes. */
export class TextBuilder {
  private joined = "";
  private readonly pieces: string[] = [];

  add(piece: string): void {
    if (this.pieces.push(piece) === BATCH) this.joined += this.pieces.splice(0).join("");
  }

  text(): string {
    return this.joined + this.pieces.join("");
  }
}

/** Visits what `text.split(separator)` would give, one piece at a time. The separator is one character. */
export function forEachPiece(text: string, separator: string, visit: (piece: string) => void): void {
  let start = 0;
  for (let end = text.indexOf(separator); end >= 0; end = text.indexOf(separator, start)) {
    visit(text.slice(start, end));
    start = end + 1;
  }
  visit(text.slice(start));
}
