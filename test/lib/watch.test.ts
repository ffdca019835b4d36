import { expect, test } from "bun:test";
import { memoizedInWatch, watchReads } from "../../src/lib/files.ts";

test("settings are read once in a watch for each folder and environment, and anew outside it", async () => {
  let readings = 0;
  const read = memoizedInWatch(() => ++readings);
  const env = {};
  const { result } = await watchReads(async () => [read("a", env), read("a", env), read("b", env), read("a", {})]);
  expect(result).toEqual([1, 1, 2, 3]);
  expect([read("a", env), read("a", env)]).toEqual([4, 5]);
  expect((await watchReads(async () => read("a", env))).result).toBe(6);
});
