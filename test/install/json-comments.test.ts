/** Settings in JSON with comments: ours go in beside the user's, and come out without a trace. */
import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { putSetting, undoSetting } from "../../src/changes/settings.ts";
import { createRecord } from "../../src/store/install-record.ts";

const FILE = "/settings.json";
const setting = (path, value) => ({ file: FILE, path, value, dialect: "jsonc", owner: "lever", client: "client" });

function open(text) {
  const state = { text, record: createRecord() };
  const write = (_name, written) => {
    state.text = written;
  };
  return Object.assign(state, { draft: { read: () => state.text, write, isLink: () => false } });
}

test.each([
  ['{\n  "a": 1 // mine\n}\n', '{\n  "a": 1, // mine\n  "b": true\n}\n'],
  ['{\n  "a": 1, /* x, y */ // mine\n}\n', '{\n  "a": 1, /* x, y */ // mine\n  "b": true,\n}\n'],
  ['{\n  "a": 1,\n  // "c": 2\n}\n', '{\n  "a": 1,\n  "b": true,\n  // "c": 2\n}\n'],
  ["{\n  // nothing yet\n}\n", '{\n  // nothing yet\n  "b": true\n}\n'],
  ['\uFEFF{\r\n\t"a": "//" // mine\r\n}', '\uFEFF{\r\n\t"a": "//", // mine\r\n\t"b": true\r\n}'],
])("a comment stays where it is in %j", (before, after) => {
  const state = open(before);
  putSetting(state, setting(["b"], true));
  expect(state.text).toBe(after);
  undoSetting(state, state.record.settings[0]);
  expect(state.text).toBe(before);
});

test("comments that the user adds around our setting outlast it", () => {
  const state = open('{\n  "a": 1\n}\n');
  putSetting(state, setting(["b", "c"], true));
  state.text = state.text.replace('"a": 1,', '"a": 1, // one').replace('"c": true', '// two\n    "c": true // three');
  undoSetting(state, state.record.settings[0]);
  expect(state.text.match(/\/\/ \w+/g)).toEqual(["// one", "// two", "// three"]);
  expect(Bun.JSONC.parse(state.text)).toEqual({ a: 1, b: {} });
});

test("a file of a client that allows no comments is still refused", () => {
  expect(() => putSetting(open("{ // no\n}"), { ...setting(["b"], true), dialect: undefined })).toThrow("a comment");
});

const gap = fc
  .array(fc.constantFrom(" ", "\n", "\n  ", "\r\n\t", "/* a, } */", "// b, /* \n", "/* c\n * d */", " // e\r\n"), {
    maxLength: 3,
  })
  .map((parts) => parts.join(""));
const spell = (depth) => {
  const value = depth > 0 ? spell(depth - 1) : fc.constantFrom("1", '"// text"', "[1, /* f */ 2,]");
  const member = fc.tuple(fc.constantFrom("p", "q", "r"), gap, gap, value, gap);
  return fc
    .tuple(fc.uniqueArray(member, { selector: ([key]) => key }), fc.boolean(), gap)
    .map(([members, hasComma, last]) => {
      const spelt = members.map(([key, before, inner, source, after]) => `${before}"${key}":${inner}${source}${after}`);
      return `{${spelt.join(",")}${hasComma && members.length > 0 ? "," : ""}${last}}`;
    });
};
const key = fc.constantFrom("p", "q", "s");

test("any settings, put into any such file and undone, leave every byte", () => {
  const paths = fc.uniqueArray(fc.tuple(key, key, key), { selector: String, minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(spell(2), paths, (before, chosen) => {
      const state = open(before);
      for (const path of chosen) putSetting(state, { ...setting(path, { ours: 2 }), replaces: true });
      const parsed = Bun.JSONC.parse(state.text);
      for (const [a, b, c] of chosen) expect(parsed[a][b][c]).toEqual({ ours: 2 });
      for (const entry of state.record.settings.toReversed()) undoSetting(state, entry);
      expect(state.text).toBe(before);
    }),
    { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 300) },
  );
});
