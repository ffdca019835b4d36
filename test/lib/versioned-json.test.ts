import { expect, test } from "bun:test";
import { Type } from "@sinclair/typebox";
import { parseVersioned } from "../../src/lib/versioned-json.ts";

const format = {
  schema: Type.Object({ version: Type.Literal(3), names: Type.Array(Type.String()) }),
  migrations: [({ title }) => ({ name: title }), ({ name }) => ({ names: [name] })],
  remedy: "delete it",
};

test.each(['{"version":1,"title":"a"}', '{"version":2,"name":"a"}', '\uFEFF{"version":3,\r\n"names":["a"]}'])(
  "%s opens at the current version",
  (text) => expect(parseVersioned("f.json", text, format)).toEqual({ version: 3, names: ["a"] }),
);

test.each([
  ['{"version":4}', "f.json has version 4, and this release reads up to 3; upgrade token-optimizer"],
  ['{"version":0}', "f.json has no valid version; delete it"],
  ['{"version":2,"name":7}', "f.json: wrong value at /names/0: expected string; delete it"],
  ['{"version":3,}', "f.json:1: not valid JSON: a trailing comma; delete it"],
])("%s is refused with the file and the cause", (text, message) => {
  expect(() => parseVersioned("f.json", text, format)).toThrow(message);
});
