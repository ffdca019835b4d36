/**
 * A lazily read text. A chunk has one character for each byte, so its length is its size. Nothing is read until a sink
 * is given, and the read stops as soon as the sink has had enough.
 */
export interface Stream {
  /** Feeds the sink until either ends. Returns whether the sink still wants more. */
  read(sink: Sink): boolean;
  /** Feeds the sink from the last chunk to the first, where that is cheaper than reading everything. */
  readBackward?(sink: Sink): boolean;
  /** The total size, where it is known without reading. */
  bytes?: number;
}

/** Takes a chunk, and returns whether it wants more. */
export type Sink = (chunk: string) => boolean;
export type Unit = "lines" | "bytes";

export const CHUNK_BYTES = 16 * 1024;
export const EMPTY: Stream = { read: () => true, bytes: 0 };

export function literal(text: string): Stream {
  const chunk = Buffer.from(text).toString("latin1");
  return { read: (sink) => sink(chunk), bytes: chunk.length };
}

/** Returns `count` lines or bytes, after the first `skip` of them. */
export function slice(stream: Stream, unit: Unit, skip: number, count = Infinity): Stream {
  if (count === 0) return EMPTY;
  if (skip === 0 && count === Infinity) return stream;
  return {
    read(sink) {
      let toSkip = skip;
      let toTake = count;
      let wanted = true;
      stream.read((chunk) => {
        const [start, skipped] = advance(chunk, unit, 0, toSkip);
        const [end, taken] = toTake === Infinity ? [chunk.length, 0] : advance(chunk, unit, start, toTake);
        toSkip -= skipped;
        toTake -= taken;
        wanted = sink(chunk.slice(start, end));
        return wanted && toTake > 0;
      });
      return wanted;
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
