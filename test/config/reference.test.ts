import { expect, test } from "bun:test";
import { PAGE, withCurrentKeys } from "../../build/config-reference.ts";

test("the config's reference page matches the schema (bun run docs rewrites it)", async () => {
  const page = await Bun.file(PAGE).text();
  expect(page).toBe(withCurrentKeys(page));
});
