/** Holds the scanner to `JSON.parse`. `SEED=7 RUNS=20000` searches further. */
import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { createScanner, LongText } from "../../src/lib/json-scanner.ts";

const SEARCH = { seed: Number(Bun.env.SEED ?? 1), numRuns: Number(Bun.env.RUNS ?? 500) };

const BLOCK = { type: "parse", text: "measure", input: "measure", content: { text: "measure" } };
const SHAPE = {
  id: "parse",
  at: "parse",
  type: "parse",
  é: "parse",
  text: "measure",
  message: { id: "parse", content: BLOCK },
};
const scan = createScanner(SHAPE);

const KEYS = ["id", "at", "type", "é", "text", "message", "content", "input", "typo", "Id", "", '"', "k".repeat(130)];
const PIECES = [
  '"',
  "\\",
  "\\\\",
  '\\"',
  "\n",
  "\t",
  "\0",
  "/",
  "é",
  "語",
  "😀",
  "\u2028",
  "\ud83d",
  "}",
  "]",
  '","id":"',
  "\\u0041",
  "a",
  "word ",
];
const text = fc.oneof(
  fc.array(fc.constantFrom(...PIECES), { maxLength: 90, size: "max" }).map((pieces) => pieces.join("")),
  fc.tuple(fc.nat(140), fc.constantFrom("", ...PIECES)).map(([length, end]) => "x".repeat(length) + end),
  fc.string({ unit: "binary" }),
);
const number = fc.oneof(fc.nat(), fc.maxSafeInteger(), fc.double({ noNaN: true, noDefaultInfinity: true }));
const { object } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 4 }, text, text, number, fc.constantFrom(true, false, null), tie("list"), tie("object")),
  list: fc.array(tie("value"), { maxLength: 3 }),
  // Pairs, so that the keys come in any order, and some come twice.
  object: fc.array(fc.tuple(fc.constantFrom(...KEYS), tie("value")), { maxLength: 6 }).map((pairs) => ({ pairs })),
}));
const line = fc.tuple(object, fc.array(fc.nat(11), { minLength: 1, maxLength: 30 })).map(([value, choices]) => {
  let next = 0;
  return spell(value, () => choices[next++ % choices.length]);
});

/** JSON as any writer might spell it: `choose` picks each space and each character's escape. */
function spell(value, choose) {
  const pad = (inner) => [" ", "\t", " \r"].at(choose())?.concat(inner, " ") ?? inner;
  const spellCharacter = (character) => {
    const escaped = character.split("").map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
    return choose() === 11 ? escaped.join("") : JSON.stringify(character).slice(1, -1).replace("/", "\\/");
  };
  if (typeof value === "string") return pad(`"${[...value].map(spellCharacter).join("")}"`);
  if (Array.isArray(value)) return pad(`[${pad(value.map((member) => spell(member, choose)).join())}]`);
  if (!value?.pairs) return pad(JSON.stringify(value));
  return pad(`{${pad(value.pairs.map((pair) => pair.map((one) => spell(one, choose)).join(":")).join())}}`);
}

/** What a shape keeps of a parsed value. */
function select(value, shape) {
  if (typeof shape === "string" || typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((member) => select(member, shape));
  return Object.fromEntries(Object.keys(shape).map((key) => [key, select(value[key], shape[key])]));
}

/** Decodes each measured text, whose length and opening must be those of the string. */
function decode(value) {
  if (value instanceof LongText) {
    const decoded = String(value);
    expect([value.length, value.readOpening(7), value.readOpening(60)]).toEqual([
      decoded.length,
      decoded.slice(0, 7),
      decoded.slice(0, 60),
    ]);
    return decoded;
  }
  if (typeof value !== "object" || value === null) return value;
  return Array.isArray(value)
    ? value.map(decode)
    : Object.fromEntries(Object.entries(value).map(([key, one]) => [key, decode(one)]));
}

/** The line lies between others, at any alignment, as it does in a block of a file. */
function scanBetweenLines(bytes, scanner = scan) {
  const before = Buffer.from(`{"id":"${"\\\\".repeat(bytes.length % 4)}"}\n`);
  const block = Buffer.concat([before, bytes, Buffer.from('\n"}]},"id":"the next line"}\n')]);
  return scanner(block, before.length, before.length + bytes.length);
}

test("any spelling of an object gives the fields that JSON.parse gives", () => {
  const check = (json) => expect(decode(scanBetweenLines(Buffer.from(json)))).toEqual(select(JSON.parse(json), SHAPE));
  return fc.assert(fc.property(line, check), SEARCH);
});

test("a line that is cut at any byte is refused, and leaves nothing behind for the next", () => {
  const check = (json) => {
    const bytes = Buffer.from(json.trimEnd());
    const accepted = Array.from(bytes.keys()).filter((length) => scanBetweenLines(bytes.subarray(0, length)));
    expect(accepted).toEqual([]);
    expect(scanBetweenLines(Buffer.from('{"message":{"content":[{}]}}'))).toEqual({ message: { content: [{}] } });
  };
  return fc.assert(fc.property(line, check), { ...SEARCH, numRuns: SEARCH.numRuns / 5 });
});

test("two objects on one line are refused", () => {
  const check = (first, second) => expect(scanBetweenLines(Buffer.from(first + second))).toBeUndefined();
  return fc.assert(fc.property(line, line, check), { ...SEARCH, numRuns: SEARCH.numRuns / 5 });
});

test.each(["[]", '"text"', "1", "null", "", "{", '{"id"}', '{"id":}', '{"id":tru}', '{"id":1 "at":2}', "{id:1}"])(
  "%j is refused",
  (json) => expect(scanBetweenLines(Buffer.from(json))).toBeUndefined(),
);

test("a shortcut ends the scan with the fields before it, or lets it go on", () => {
  const scanner = createScanner({ id: "parse", at: "parse", rest: ({ id }) => id === 1 });
  const read = (id) => scanBetweenLines(Buffer.from(JSON.stringify({ id, rest: { at: 0 }, at: 5 })), scanner);
  expect([read(1), read(2)]).toEqual([{ id: 1 }, { id: 2, at: 5 }]);
});

test("nesting of any depth overflows no stack", () => {
  const deep = `${"[".repeat(100_000)}${"]".repeat(100_000)}`;
  expect(scanBetweenLines(Buffer.from(`{"typo":${deep},"id":1}`))).toEqual({ id: 1 });
  expect(() => scanBetweenLines(Buffer.from(`{"text":${deep}}`))).not.toThrow();
});

const measure = (json) => scanBetweenLines(Buffer.from(`{"text":${json}}`)).text;

test("a measured time is what Date.parse gives", () => {
  const usual = fc.date({ min: new Date(0), max: new Date(4e12), noInvalidDate: true }).map((one) => one.toISOString());
  const damaged = fc
    .tuple(usual, fc.nat(23), fc.constantFrom(..."0123456789-:.TZ z+é"))
    .map(([time, index, character]) => time.slice(0, index) + character + time.slice(index + 1));
  const examples = [
    "2026-03-01T24:30:00.000Z",
    "2026-03-01T24:00:00.000Z",
    "2026-02-31T10:00:00.000Z",
    "",
    "2026-03-01",
  ];
  const check = (time) => expect(measure(JSON.stringify(time)).parseTime()).toBe(Date.parse(time));
  return fc.assert(fc.property(fc.oneof(usual, damaged), check), { ...SEARCH, examples: examples.map((one) => [one]) });
});

test("a measured text never denies a character that it has, however that is spelled", () => {
  const check = (value, choice) => {
    const held = measure(spell(value, () => choice));
    for (const character of ["é", "語", "😀", "a"].filter((one) => value.includes(one)))
      expect(held.mayHoldAny(`?${character}`)).toBe(true);
  };
  expect(measure('"No mark.\\n"').mayHoldAny("?？")).toBe(false);
  return fc.assert(fc.property(text, fc.constantFrom(5, 11), check), SEARCH);
});

test("* stands for the fields that a shape does not name", () => {
  const fields = scanBetweenLines(
    Buffer.from('{"id":"a","b":{"c":"four"}}'),
    createScanner({ id: "parse", "*": "measure" }),
  );
  expect([fields.id, fields.b.c instanceof LongText, fields.b.c.length]).toEqual(["a", true, 4]);
});
