/** Decompresses a Zstandard or gzip file a piece at a time, without waiting on the event loop. */
import { readSync } from "node:fs";

/** Fills part of a buffer with the next bytes, and returns how many there were. It returns 0 at the end. */
export type ReadInto = (buffer: Buffer, offset: number, length: number) => number;

export type Compression = "zstd" | "gzip";

/** The decoder under a zlib stream. The public calls are either asynchronous or hold the whole output in memory. */
interface Decoder {
  _handle: { writeSync(flush: number, ...inputAndOutput: [Buffer, number, number, Buffer, number, number]): void };
  /** After a write: the room left in the output, and the bytes left of the input. */
  _writeState: [number, number];
}

const INPUT_BYTES = 64 * 1024;
/** The flush mode, which has the same value for Zstandard and gzip. */
const NO_FLUSH = 0;

/**
 * Calls `use` with a reader of the file's decompressed bytes. Damage throws an error with a `syscall`, as a failed read
 * does.
 */
export function withDecompressed(fd: number, compression: Compression, use: (read: ReadInto) => void): void {
  // A static import of node:zlib would cost every run 10 ms, and few runs meet a compressed file.
  const { createGunzip, createZstdDecompress } = process.getBuiltinModule("node:zlib");
  const stream = (compression === "zstd" ? createZstdDecompress() : createGunzip()).on("error", () => {});
  const { _handle: handle, _writeState: state } = stream as unknown as Decoder;
  const input = Buffer.allocUnsafe(INPUT_BYTES);
  let [start, end] = [0, 0];
  try {
    use((buffer, offset, length) => {
      for (;;) {
        if (start === end) [start, end] = [0, readSync(fd, input)];
        handle.writeSync(NO_FLUSH, input, start, end - start, buffer, offset, length);
        if (stream.errored) throw Object.assign(stream.errored, { syscall: "read" });
        // What follows the end of a gzip stream, such as padding, is never consumed.
        if (state[0] === length && start < end && state[1] === end - start) return 0;
        start = end - state[1];
        if (state[0] < length || end === 0) return length - state[0];
      }
    });
  } finally {
    stream.close();
  }
}
