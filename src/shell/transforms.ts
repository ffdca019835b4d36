/** What the reading programs do to a stream. */
import { Unsizable } from "../lib/stream/budget.ts";
import { advance, CHUNK_BYTES, EMPTY, type Sink, type Stream, type Unit } from "../lib/stream/stream.ts";

const BATCH_LINES = 100;
/** A command that makes us hold more text than this at once is not sized. */
const MAX_HELD_BYTES = 16 * 1024 * 1024;
const MAX_LINE_BYTES = 4 * 1024 * 1024;

export function readWholeText(stream: Stream): string {
  return Buffer.from(listChunks(stream).join(""), "latin1").toString();
}

export function concat(streams: Stream[]): Stream {
  if (streams.length < 2) return streams[0] ?? EMPTY;
  const bytes = streams.reduce((sum, stream) => sum + (stream.bytes ?? Number.NaN), 0);
  return {
    bytes: Number.isNaN(bytes) ? undefined : bytes,
    read: (sink) => streams.every((stream) => stream.read(sink)),
    readBackward: (sink) => streams.toReversed().every((stream) => readBackward(stream, sink)),
  };
}

export function takeLast(stream: Stream, unit: Unit, count: number): Stream {
  return {
    read(sink) {
      let text = "";
      let seen = 0;
      readBackward(stream, (chunk) => {
        text = chunk + text;
        limitHeld(text.length, MAX_HELD_BYTES);
        seen += advance(chunk, unit, 0, Infinity)[1];
        return seen <= count;
      });
      return sink(text.slice(startOfLast(text, unit, count)));
    },
  };
}

export function dropLast(stream: Stream, unit: Unit, count: number): Stream {
  return {
    read(sink) {
      const text = listChunks(stream).join("");
      return sink(text.slice(0, startOfLast(text, unit, count)));
    },
  };
}

/** The lines from last to first, each with the terminator it had. */
export function reverse(stream: Stream): Stream {
  return {
    bytes: stream.bytes,
    read(sink) {
      let opening = "";
      const wanted = readBackward(stream, (chunk) => {
        const [first = "", ...rest] = splitLines(chunk + opening);
        opening = first;
        limitHeld(opening.length, MAX_LINE_BYTES);
        return sink(rest.reverse().join(""));
      });
      return wanted && sink(opening);
    },
  };
}

/** Adds the final newline if it is missing. */
export function terminate(stream: Stream): Stream {
  return {
    read(sink) {
      let open = false;
      const wanted = stream.read((chunk) => {
        if (chunk) open = !chunk.endsWith("\n");
        return sink(chunk);
      });
      return wanted && (!open || sink("\n"));
    },
  };
}

/** Replaces each line, terminator included, by what `edit` returns for it. Undefined ends the stream. */
export function mapLines(
  stream: Stream,
  makeEdit: () => (line: string, number: number, isLast: boolean) => string | undefined,
): Stream {
  return {
    read(sink) {
      const editLine = makeEdit();
      // An edit may repeat its line many times. The copies take no memory until they are read, so their size is checked
      // first.
      const edit: typeof editLine = (line, number, isLast) => {
        const edited = editLine(line, number, isLast);
        limitHeld(edited?.length ?? 0, MAX_LINE_BYTES);
        return edited;
      };
      let number = 0;
      let wanted = true;
      const batch: string[] = [];
      const flush = (): boolean => sink(batch.splice(0).join(""));
      // The newest line waits here: it may be cut short by the chunk's end, or be the last.
      let pending = "";
      const finished = stream.read((chunk) => {
        const text = pending + chunk;
        let start = 0;
        for (let end = text.indexOf("\n") + 1; end > 0 && end < text.length; end = text.indexOf("\n", end) + 1) {
          const edited = edit(text.slice(start, end), ++number, false);
          if (edited === undefined) return false;
          start = end;
          // Batches are small, so that a later `head` stops the editing early.
          if (batch.push(edited) < BATCH_LINES && edited.length < CHUNK_BYTES) continue;
          wanted = flush();
          if (!wanted) return false;
        }
        pending = text.slice(start);
        limitHeld(pending.length, MAX_LINE_BYTES);
        return true;
      });
      if (finished && pending) batch.push(edit(pending, ++number, true) ?? "");
      return wanted && flush();
    },
  };
}

function startOfLast(text: string, unit: Unit, count: number): number {
  const unterminated = unit === "lines" && text !== "" && !text.endsWith("\n");
  const total = advance(text, unit, 0, Infinity)[1] + Number(unterminated);
  return advance(text, unit, 0, Math.max(0, total - count))[0];
}

function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

export function listChunks(stream: Stream): string[] {
  const chunks: string[] = [];
  let bytes = 0;
  stream.read((chunk) => {
    bytes += chunk.length;
    limitHeld(bytes, MAX_HELD_BYTES);
    return chunks.push(chunk) > 0;
  });
  return chunks;
}

function limitHeld(bytes: number, limit: number): void {
  if (bytes > limit) throw new Unsizable("scan_limit");
}

function readBackward(stream: Stream, sink: Sink): boolean {
  return stream.readBackward?.(sink) ?? listChunks(stream).reverse().every(sink);
}
