/**
 * Lazy text, and the cuts that reading tools make in it. A chunk is a Latin-1 string, so its length is its size in
 * bytes. Nothing is read until a consumer pulls, and a consumer that stops early stops the file read with it.
 */
export interface Stream {
  chunks(): Iterable<string>;
  /** The chunks from last to first, where that is cheaper than reading everything. */
  backward?(): Iterable<string>;
  /** The total size, where it is known without reading. */
  bytes?: number;
}

export type Unit = "lines" | "bytes";

export const CHUNK_BYTES = 64 * 1024;
export const EMPTY: Stream = { chunks: () => [], bytes: 0 };

export function literal(text: string): Stream {
  const chunk = Buffer.from(text).toString("latin1");
  return { chunks: () => [chunk], bytes: chunk.length };
}

export function textOf(stream: Stream): string {
  return Buffer.from(whole(stream), "latin1").toString();
}

export function concat(streams: Stream[]): Stream {
  const sized = streams.every((stream) => stream.bytes !== undefined);
  return {
    bytes: sized ? streams.reduce((sum, stream) => sum + (stream.bytes ?? 0), 0) : undefined,
    *chunks() {
      for (const stream of streams) yield* stream.chunks();
    },
    *backward() {
      for (const stream of streams.toReversed()) yield* backward(stream);
    },
  };
}

/** `count` units, after the first `skip`. */
export function slice(stream: Stream, unit: Unit, skip: number, count = Infinity): Stream {
  if (count === 0) return EMPTY;
  if (skip === 0 && count === Infinity) return stream;
  return {
    *chunks() {
      let toSkip = skip;
      let toTake = count;
      for (const chunk of stream.chunks()) {
        const [start, skipped] = advance(chunk, unit, 0, toSkip);
        const [end, taken] = toTake === Infinity ? [chunk.length, 0] : advance(chunk, unit, start, toTake);
        toSkip -= skipped;
        toTake -= taken;
        yield chunk.slice(start, end);
        if (toTake === 0) return;
      }
    },
  };
}

export function last(stream: Stream, unit: Unit, count: number): Stream {
  return {
    *chunks() {
      const kept: string[] = [];
      let seen = 0;
      for (const chunk of backward(stream)) {
        kept.push(chunk);
        seen += advance(chunk, unit, 0, Infinity)[1];
        if (seen > count) break;
      }
      const text = kept.reverse().join("");
      yield text.slice(startOfLast(text, unit, count));
    },
  };
}

export function allButLast(stream: Stream, unit: Unit, count: number): Stream {
  return {
    *chunks() {
      const text = whole(stream);
      yield text.slice(0, startOfLast(text, unit, count));
    },
  };
}

/** The lines from last to first, each with the terminator it had. */
export function reverse(stream: Stream): Stream {
  return {
    bytes: stream.bytes,
    *chunks() {
      let opening = "";
      for (const chunk of backward(stream)) {
        const [first = "", ...rest] = splitLines(chunk + opening);
        opening = first;
        yield rest.reverse().join("");
      }
      yield opening;
    },
  };
}

/** Adds the final newline if it is missing. */
export function terminate(stream: Stream): Stream {
  return {
    *chunks() {
      let open = false;
      for (const chunk of stream.chunks()) {
        if (chunk) open = !chunk.endsWith("\n");
        yield chunk;
      }
      if (open) yield "\n";
    },
  };
}

/** Replaces each line, terminator included, by what `edit` returns for it. Undefined ends the stream. */
export function mapLines(
  stream: Stream,
  makeEdit: () => (line: string, number: number, isLast: boolean) => string | undefined,
): Stream {
  return {
    *chunks() {
      const edit = makeEdit();
      let number = 0;
      let out = "";
      // The newest line waits here: it may be cut short by the chunk's end, or be the last.
      let pending = "";
      for (const chunk of stream.chunks()) {
        const lines = splitLines(pending + chunk);
        pending = lines.pop() ?? "";
        for (const line of lines) {
          const edited = edit(line, ++number, false);
          if (edited === undefined) return yield out;
          out += edited;
          if (out.length >= CHUNK_BYTES) {
            yield out;
            out = "";
          }
        }
      }
      yield pending ? out + (edit(pending, ++number, true) ?? "") : out;
    },
  };
}

/** Moves up to `count` units along a chunk. Gives the offset reached and the whole units passed. */
export function advance(chunk: string, unit: Unit, from: number, count: number): [offset: number, passed: number] {
  if (unit === "bytes") {
    const passed = Math.min(count, chunk.length - from);
    return [from + passed, passed];
  }
  let offset = from;
  let passed = 0;
  for (; passed < count; passed++) {
    offset = chunk.indexOf("\n", offset) + 1;
    if (offset === 0) return [chunk.length, passed];
  }
  return [offset, passed];
}

function startOfLast(text: string, unit: Unit, count: number): number {
  const unterminated = unit === "lines" && text !== "" && !text.endsWith("\n");
  const total = advance(text, unit, 0, Infinity)[1] + Number(unterminated);
  return advance(text, unit, 0, Math.max(0, total - count))[0];
}

function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

function whole(stream: Stream): string {
  return [...stream.chunks()].join("");
}

function backward(stream: Stream): Iterable<string> {
  return stream.backward?.() ?? [...stream.chunks()].reverse();
}
