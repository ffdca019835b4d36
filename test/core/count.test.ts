import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { leastSquares } from "../../build/least-squares.ts";
import { countTokens } from "../../src/core/tokens/count.ts";
import { encodeText } from "../../src/core/tokens/encode.ts";
import { tokensPerByte } from "../../src/core/tokens/quick.ts";
import { tokenizerOf } from "../../src/core/tokens/tokenizers.ts";
import { seededRandom } from "../../src/lib/statistics.ts";
import { asBytes } from "../../src/lib/text.ts";
import { Repo } from "../support/repo.ts";

const own = (name) => readFileSync(join(import.meta.dir, "../..", name), "utf8");

test.each([
  ["gpt-6.2-sol", "o200k_base", false],
  ["claude-3-7-sonnet-20250219", "claude_4_5", false],
  ["claude-opus-4-20250514", "claude_4_5", false],
  ["claude-sonnet-4.6", "claude_4_5", false],
  ["us.anthropic.claude-opus-4-7-v1:0", "claude_4_7", false],
  ["claude-fable-5-2", "claude_4_7", false],
  ["claude-opus-5-6", "claude_4_7", true],
  ["mystery-1", "o200k_base", true],
])("%s counts with %s", (model, tokenizer, assumed) => {
  expect(tokenizerOf(model)).toEqual({ tokenizer, assumed });
});

test("count gives each file's tokens, labelled, and the same for CRLF and a byte-order mark", () => {
  const repo = new Repo({ a: "hello world\n", b: "\uFEFFhello world\r\n", c: "", d: "<|endoftext|>" });
  const counts = repo.runJson("count a b c d --model gpt-6.2-sol");
  expect(counts.map(({ path, tokens }) => `${path}${tokens}`)).toEqual(["a3", "b3", "c0", "d7"]);
  expect(counts[0]).toMatchObject({ basis: "measured", input_usd: 3 * 2e-6 });
  expect(repo.runJson("count a --model haiku")).toMatchObject([{ tokenizer: "claude_4_7", basis: "estimated" }]);
  expect(repo.runJson("count a --model mystery-1")).toMatchObject([{ tokenizer_assumed: true, input_usd: null }]);
  expect(repo.run("count a b --model mystery-1").out).toMatch(/~6 +unpriced +total/);
});

test.each([
  ["count", 2, "one or more files"],
  ["count absent", 1, "absent does not exist"],
  ["count .git", 1, "not a regular file"],
  ["count binary", 1, "not UTF-8 text"],
  ["outline", 2, "name the file"],
  ["outline absent.py", 1, "absent.py does not exist"],
])("%s exits %d", (args, code, cause) => {
  expect(new Repo({ binary: "a\0b" }).run(args)).toEqual({ code, out: "", err: expect.stringContaining(cause) });
});

test.each(["LICENSE", "src/levers/read-gate/decide.ts", "assets/demo/service.tf"])(
  "the hook's estimate of %s is near the count",
  (name) => {
    const bytes = asBytes(own(name));
    for (const tokenizer of ["o200k_base", "claude_4_5", "claude_4_7"]) {
      const ratio = (bytes.length * tokensPerByte(bytes, tokenizer)) / countTokens(own(name), tokenizer);
      expect(Math.abs(ratio - 1)).toBeLessThan(0.3);
    }
  },
);

test("the fit recovers known weights, and makes none negative", () => {
  const points = [
    [1, 0],
    [0, 1],
    [2, 1],
    [1, 3],
  ];
  const fit = (a, b) =>
    leastSquares(
      points.map((x) => ({ x, y: a * x[0] + b * x[1], weight: 1 })),
      0,
    );
  expect(fit(2, 3)).toEqual([expect.closeTo(2), expect.closeTo(3)]);
  expect(fit(2, -1)[1]).toBe(0);
});

test("a very long run is counted from samples, and labelled as an estimate", () => {
  const repo = new Repo({ run: "a".repeat(1_024_000), words: "a ".repeat(5000) });
  expect(repo.runJson("count run words --model gpt-6.2-sol")).toMatchObject([
    { tokens: 128_000, basis: "estimated" },
    { tokens: 5001, basis: "measured" },
  ]);
});

test("the encoder gives the reference library's tokens, on real and on random text", () => {
  const random = seededRandom(1);
  const pick = (list) => list[Math.floor(random() * list.length)];
  const alphabets = [
    "ab",
    "etaoinshrdlu",
    "AZaz09+/",
    " \t\r\n",
    "=-*/'s",
    "éñßİ\u0301",
    "語のテ한",
    "😀👍🏽\u200d",
    "\uFEFF\u0085\ud800я",
  ];
  const run = () => {
    const letters = [...pick(alphabets)];
    return Array.from({ length: pick([1, 2, 5, 20, 300]) }, () => pick(letters)).join("");
  };
  const made = Array.from({ length: 300 }, () => Array.from({ length: 8 }, run).join(""));
  for (const text of ["", own("LICENSE"), own("src/core/tokens/encode.ts"), ...made]) {
    const ranks = [];
    encodeText(text, (rank) => ranks.push(rank));
    expect(ranks).toEqual(encode(text, { disallowedSpecial: new Set() }));
  }
});

test("an estimate from samples of a large, uneven text is near the sum of its parts", () => {
  const parts = ["LICENSE", "bun.lock", "src/core/tokens/encode.ts"].map((name) =>
    own(name).repeat(900_000 / own(name).length),
  );
  const apart = parts.reduce((total, part) => total + countTokens(part, "claude_4_7"), 0);
  expect(Math.abs(countTokens(parts.join(""), "claude_4_7") / apart - 1)).toBeLessThan(0.01);
});
