/** Results that are slow to work out and safe to lose, such as the last plan. Only the latest few are kept. */
import { deserialize, serialize } from "bun:jsc";
import type { Database } from "bun:sqlite";
import { attempt } from "../../lib/errors.ts";

const MOST_MEMOS = 20;

export class Memos {
  constructor(private readonly database: Database) {}

  /**
   * Returns undefined if the key is missing, or if another version of the runtime wrote a value that this one cannot
   * read.
   */
  read<T>(key: string): T | undefined {
    const row = this.database.query<{ value: Uint8Array }, [string]>("SELECT value FROM memos WHERE key = ?").get(key);
    return row ? attempt(() => deserialize(row.value)) : undefined;
  }

  write(key: string, value: object): void {
    const save = this.database.transaction(() => {
      const bytes = serialize(value, { binaryType: "nodebuffer" }) as unknown as Buffer;
      this.database.query("INSERT OR REPLACE INTO memos VALUES (?, ?)").run(key, bytes);
      this.database.run(
        `DELETE FROM memos WHERE rowid NOT IN (SELECT rowid FROM memos ORDER BY rowid DESC LIMIT ${MOST_MEMOS})`,
      );
    });
    save.immediate();
  }
}
