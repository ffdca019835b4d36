/** Keeps texts in a temporary file, since a large team's exports do not fit in memory together. */
import { readSync } from "node:fs";
import { openNamelessFile } from "../../lib/write.ts";

export class Spool {
  private readonly file = openNamelessFile();
  private size = 0;

  /** Stores a JSON text, and returns a function that reads it back. */
  keepJson<T>(text: string): () => T {
    const packed = Bun.zstdCompressSync(text, { level: 1 });
    this.file.append(packed);
    this.size += packed.length;
    return this.readLater(this.size - packed.length, packed.length);
  }

  /** The closure is made in a function of its own, so that it keeps nothing else in memory. */
  private readLater<T>(offset: number, length: number): () => T {
    return () => {
      const packed = Buffer.allocUnsafe(length);
      readSync(this.file.fd, packed, 0, length, offset);
      return JSON.parse(Bun.zstdDecompressSync(packed).toString());
    };
  }
}
