import type { Sink, Stream } from "./stream.ts";

/** Thrown when a read's size cannot be determined. Such a read passes, and `rule` says why. */
export class Unsizable extends Error {
  constructor(readonly rule: "binary_file" | "unreadable_file" | "scan_limit") {
    super(rule);
  }
}

const MAX_BYTES = 64 * 1024 * 1024;
const MAX_STEPS = 20_000;
const MAX_MILLISECONDS = 1500;

/** Bounds the work spent on one call, so that no file or command holds the hook until the client's timeout. */
export class Budget {
  private bytes = 0;
  private steps = 0;
  private readonly started = Date.now();

  /** A command that a person waits for can afford a larger `scale`. */
  constructor(private readonly scale = 1) {}

  /** Counts units of work that are not text: commands, words, folder entries. */
  spend(steps = 1, bytes = 0): void {
    this.steps += steps;
    this.bytes += bytes;
    const { scale } = this;
    const late = Date.now() - this.started > MAX_MILLISECONDS * scale;
    if (late || this.steps > MAX_STEPS * scale || this.bytes > MAX_BYTES * scale) throw new Unsizable("scan_limit");
  }

  /** The same stream, with every chunk that is read from it counted. */
  meter({ bytes, read, readBackward }: Stream): Stream {
    const counted =
      (sink: Sink): Sink =>
      (chunk) => {
        this.spend(0, chunk.length);
        return sink(chunk);
      };
    return {
      bytes,
      read: (sink) => read(counted(sink)),
      readBackward: readBackward && ((sink) => readBackward(counted(sink))),
    };
  }
}
