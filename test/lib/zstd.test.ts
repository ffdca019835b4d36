import { afterAll, expect, test } from "bun:test";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { forEachRow } from "../../src/lib/json-lines.ts";

const folder = mkdtempSync(join(tmpdir(), "zstd-"));
afterAll(() => rmSync(folder, { recursive: true }));
const rows = Array.from({ length: 30_000 }, (_, n) => ({ n, text: Bun.hash(`${n}`).toString().repeat(3) }));
const compress = (some) => Bun.zstdCompressSync(some.map((row) => `${JSON.stringify(row)}\n`).join(""));

function rowsIn(bytes) {
  const [path, found] = [join(folder, "log.jsonl.zst"), []];
  writeFileSync(path, bytes);
  forEachRow(path, [], (row) => found.push(row) > 0);
  return found;
}

test("a compressed file gives every row, across frames", () => {
  expect(rowsIn(Buffer.concat([compress(rows.slice(0, 9)), compress(rows.slice(9))]))).toEqual(rows);
});

test("a file that was cut short gives the rows before the cut", () => {
  const found = rowsIn(compress(rows).subarray(0, 200_000)).filter(Boolean);
  expect(found.length).toBeGreaterThan(1000);
  expect(found).toEqual(rows.slice(0, found.length));
});

test("a file that is not compressed fails as a read does", () => {
  expect(() => rowsIn("plain text\n")).toThrow(expect.objectContaining({ syscall: "read" }));
});
