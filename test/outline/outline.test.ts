import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { buildOutline, MAX_CHARACTERS } from "../../src/outline/outline.ts";
import { Repo } from "../support/repo.ts";
import { outline, sample, signatures, windowOf } from "./support.ts";

const SEEDED = { seed: 1, numRuns: 300 };
const extensions = fc.constantFrom(
  ..."ts tsx js py go rs java cs c cpp rb php sh tf kt scala dart swift proto css toml sql html vue svelte xml rst".split(
    " ",
  ),
);

test.each([
  ["lib/A.MJS", "js", "javascript"],
  ["C:\\src\\a.pyi", "py", "python"],
  ["Rakefile", "rb", "ruby"],
  [".bashrc", "sh", "shell"],
  ["bin/deploy", "sh", "shell"],
  ["setup.sh.tpl", "sh", "shell"],
  ["a.hpp", "cpp", "cpp"],
])("%s is recognised", async (path, extension, format) => {
  expect((await outline(path, sample(extension))).format).toBe(format);
});

test("says why there is no outline", async () => {
  expect(await outline("notes.txt", "some\nprose\n")).toBe("unknown_format");
  expect(await outline("a.js", "function a(){}function b(){}")).toBe("no_structure");
  expect(await outline("a.py", "def only():\n    pass\n")).toBe("no_structure");
  expect(await outline("a.py", "\n".repeat(MAX_CHARACTERS + 1))).toBe("too_large");
});

test.each(["a.ts", "a.cpp", "a.md"])("%s is given up when there is no time, and works afterwards", async (path) => {
  const text = "# A\nclass A {};\n# B\nclass B {};\n";
  expect(await buildOutline({ path, text, firstLine: 1 }, 0)).toBe("too_slow");
  expect((await outline(path, text)).entries.map((entry) => entry.name)).toEqual(["A", "B"]);
});

test("deep nesting does not overflow the stack", async () => {
  const code = `function a() {}\n${"if (x) {\n".repeat(20_000)}${"}\n".repeat(20_000)}function b() {}\n`;
  // This is close to the memory limit, so it gets a process of its own, as it would in the hook.
  const { entries } = new Repo({ "a.js": code }).runJson("outline a.js --all");
  expect(entries.map(({ signature }) => signature)).toEqual(["function a()", "function b()"]);
  const data = `{\n"a": 1,\n"b": ${"[".repeat(50_000)}${"]".repeat(50_000)}\n}`;
  expect(await signatures("a.json", data)).toEqual(["a", "b: array, 1 item"]);
});

test("a signature is short, and its control characters are visible", async () => {
  const [first, second] = await signatures("a.md", `# a\u001b[2Jb\rc\n# ${"x".repeat(400)}\n`);
  expect(first).toBe("# a\\u001b[2Jb\\rc");
  expect(second).toBe(`# ${"x".repeat(117)}…`);
});

test("CRLF, a byte-order mark and a first line only shift the outline", async () => {
  const property = fc.asyncProperty(extensions, fc.nat(5000), async (extension, shift) => {
    const { entries } = await outline(`a.${extension}`, sample(extension));
    const moved = await outline(`a.${extension}`, `\uFEFF${sample(extension).replaceAll("\n", "\r\n")}`, 1 + shift);
    expect(moved.entries).toEqual(
      entries.map((each) => ({ ...each, start: each.start + shift, end: each.end + shift })),
    );
  });
  await fc.assert(property, { ...SEEDED, numRuns: 100 });
});

test("any window, read as any format, gives ordered entries inside its own lines", async () => {
  const formats = fc.option(fc.oneof(extensions, fc.constantFrom("md", "yaml", "json", "csv", "log")));
  const property = fc.asyncProperty(
    extensions,
    formats,
    fc.nat(12),
    fc.nat(30),
    async (extension, format, skip, length) => {
      for (const path of [`a.${extension}`, `a.${format ?? extension}`]) {
        const text = windowOf(sample(extension), skip + 1, skip + 1 + length);
        const { entries = [] } = await outline(path, text, skip + 1);
        for (const [index, { start, end, depth }] of entries.entries()) {
          expect(start).toBeGreaterThanOrEqual(entries[index - 1]?.start ?? skip + 1);
          expect(end).toBeGreaterThanOrEqual(start);
          expect(end).toBeLessThanOrEqual(skip + text.split("\n").length);
          expect(depth).toBeLessThanOrEqual((entries[index - 1]?.depth ?? -1) + 1);
        }
      }
    },
  );
  await fc.assert(property, SEEDED);
});
