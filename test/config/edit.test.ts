import { expect, test } from "bun:test";
import { findKeySource, withSource } from "../../src/config/edit.ts";
import { parseConfig } from "../../src/project/repository.ts";

test("a value changes, and its comment, the key's case and the line endings stay", () => {
  expect(withSource("\uFEFF# top\r\nEnabled:   true # why\r\nmode: off", "enabled", "false")).toBe(
    "\uFEFF# top\r\nEnabled:   false # why\r\nmode: off",
  );
});

test("a new key goes after its relative", () => {
  expect(withSource("worker_model: a # b\nmode: off\n", "worker_model_codex", "c")).toBe(
    "worker_model: a # b\nworker_model_codex: c\nmode: off\n",
  );
});

test.each([
  "",
  "\uFEFF",
  "# only a comment",
  "# only a comment\n",
  "---\n",
  "max_lines: 5",
  "max_lines: 5 # five\r\n# end\r\n",
  "  max_lines: 5\n",
  "exempt_paths:\n  - a\n  - b # c\n\n",
  "---\nmax_lines: 5\n...\n",
  "{max_lines: 5}\n",
  "{}",
  "mode: 'audit'\n",
  "log:\n",
])("a key can be set and taken back in %j", (text) => {
  const edited = withSource(text, "mode", "redirect");
  expect(parseConfig(edited.replace("\uFEFF", ""))).toMatchObject({ config: { mode: "redirect" }, problems: [] });
  expect(withSource(edited, "mode", findKeySource(text, "mode"))).toBe(text);
});

test("a key with no value gets one", () => {
  expect(withSource("mode: # later\nlog: a\n", "mode", "off")).toMatch(/^mode: +off # later\nlog: a\n$/);
});

test("a file that does not parse is refused", () => {
  expect(() => withSource("mode: [", "enabled", "false")).toThrow("by hand");
});
