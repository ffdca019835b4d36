import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { renderOutline } from "../../src/outline/render.ts";

const entry = (name, start, end, depth = 0) => ({
  name,
  kind: "function",
  start,
  end,
  depth,
  signature: `function ${name}(first: string, second: number)`,
});
const many = (count, depth = 0) =>
  Array.from({ length: count }, (_, index) => entry(`größe${index}`, 10 * index + 2, 10 * index + 9, depth));
const render = (entries, maxBytes) => renderOutline({ format: "typescript", entries }, maxBytes);

test("shows ranges, signatures and nesting when all fits", () => {
  const outline = { format: "x", summary: "2 things", entries: [entry("a", 1, 9), entry("b", 3, 3, 1)] };
  expect(renderOutline(outline, 500)).toEqual({
    text: "2 things\nL1-9 function a(first: string, second: number)\n  L3 function b(first: string, second: number)",
    folded: false,
  });
});

test("shortens signatures before it drops an entry", () => {
  const { text, folded } = render(many(10), 400);
  expect(folded).toBe(true);
  expect(text).toMatch(/^L2-9 function größe0\(.*…\n/);
  expect(text).toEndWith("(Folded: long signatures shortened.)");
  expect(text.split("\n")).toHaveLength(11);
});

test("drops the smallest nested entries first", () => {
  const small = Array.from({ length: 8 }, (_, index) => entry(`small${index}`, index + 2, index + 2, 1));
  const entries = [entry("a", 1, 40), ...small, entry("large", 10, 39, 1), entry("b", 41, 90), entry("c", 91, 140)];
  expect(render(entries, 105).text).toBe(
    "L1-40 a\n  L10-39 large\nL41-90 b\nL91-140 c\n(Folded: names only; 8 smaller nested entries left out.)",
  );
});

test("packs a lone class's methods rather than lose them", () => {
  const { text } = render([entry("Only", 1, 500), ...many(50, 1)], 1050);
  expect(text).toStartWith("L1-500 Only\n  L2-9 größe0 L12-19 größe1 ");
  expect(text.match(/größe\d+/g)).toHaveLength(50);
});

test("merges neighbours last, and still accounts for each", () => {
  const { text } = render(many(500), 700);
  const counts = [...text.matchAll(/\+(\d+) more/g)].map((match) => Number(match[1]) + 1);
  expect(counts.reduce((sum, count) => sum + count)).toBe(500);
  expect(Buffer.byteLength(text)).toBeGreaterThan(630);
});

test("keeps the arguments of a macro that names many definitions", () => {
  const tests = many(10).map((each, index) => ({ ...each, name: "TEST", signature: `TEST(Db, Case${index})` }));
  expect(render([...tests, entry("main", 200, 210)], 310).text).toContain("L92-99 TEST(Db, Case9)");
});

test("gives nothing when nothing useful fits", () => {
  expect(render(many(500), 60)).toBeUndefined();
});

test("never exceeds its budget, and always uses one of 300 bytes", () => {
  const property = fc.property(
    fc.array(fc.nat(3), { minLength: 1, maxLength: 300, size: "max" }),
    fc.nat(3000),
    (wishes, maxBytes) => {
      let depth = -1;
      const entries = many(wishes.length).map((each, index) => {
        depth = Math.min(wishes[index], depth + 1);
        return { ...each, depth };
      });
      const rendering = render(entries, maxBytes);
      expect(Buffer.byteLength(rendering?.text ?? "")).toBeLessThanOrEqual(maxBytes);
      if (maxBytes >= 300) expect(rendering.text).toStartWith("L2-");
    },
  );
  fc.assert(property, { seed: 1 });
});

test("names that share a prefix keep their own ranges before any are merged", () => {
  const entries = Array.from({ length: 20 }, (_, index) => {
    const name = `aws_${index % 2 ? "cloudwatch_metric_alarm" : "sqs_queue_redrive_policy"}.n${index}`;
    return { name, signature: name, kind: "resource", start: 10 * index + 1, end: 10 * index + 9, depth: 0 };
  });
  const { text } = renderOutline({ format: "terraform", entries }, 400);
  expect(text).toStartWith("aws_sqs_queue_redrive_policy.* L1-9 n0 L21-29 n2 ");
  expect(text.match(/L\d+-\d+ n\d+/g)).toHaveLength(20);
});

test("constants go before any signature is cut, and a run of them keeps one range", () => {
  const constants = [1, 2, 3, 4, 5, 6].map((line) => ({ ...entry(`LIMIT_${line}`, line, line), kind: "constant" }));
  expect(render([...constants, entry("run", 8, 90)], 150).text).toBe(
    "L1-6 6 constants\nL8-90 function run(first: string, second: number)\n(Folded: 6 constants left out.)",
  );
  expect(render(constants, 150).text).toContain("LIMIT_6");
});

test.each([400, 900, 3000])("the imports keep their names in %d bytes", (maxBytes) => {
  const imports = { ...entry("imports", 1, 1), kind: "imports", signature: "imports os, a.b" };
  expect(render([imports, ...many(60)], maxBytes).text).toStartWith("L1 imports os, a.b");
});
