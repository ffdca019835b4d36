import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { convert } from "../../src/config/convert.ts";
import { composeSchema } from "../../src/project/schema.ts";

test("an identifier is accepted exactly when the schema's pattern matches it", async () => {
  const rule = (await composeSchema()).properties.worker_model;
  const texts = fc.oneof(
    fc.string({ unit: "binary-ascii", maxLength: 3 }),
    fc.stringMatching(/^[aZ0_.:/@[\]é -]{1,5}$/),
  );
  fc.assert(
    fc.property(texts, (text) => {
      expect(convert(rule, text)).toBe(new RegExp(rule.pattern).test(text) ? text : undefined);
    }),
    { seed: 1, numRuns: 3000 },
  );
});
