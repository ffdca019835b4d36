import { expect, test } from "bun:test";
import { EDITOR_SCHEMA, editorSchema, PAGE, withCurrentKeys } from "../../build/config-reference.ts";

test("the config's reference page matches the schema (bun run docs rewrites it)", async () => {
  const page = await Bun.file(PAGE).text();
  expect(page).toBe(withCurrentKeys(page));
});

test("so does the schema for editors, which takes any one key and flags a wrong one", async () => {
  const schema = await Bun.file(EDITOR_SCHEMA).json();
  expect(schema).toEqual(editorSchema());
  const { routing, prices } = schema.properties;
  expect([schema.required, routing.required, schema.additionalProperties]).toEqual([undefined, undefined, false]);
  expect(Object.values(prices.patternProperties)[0].required).toContain("cache_read");
});
