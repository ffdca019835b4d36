import { expect, test } from "bun:test";
import { Value } from "@sinclair/typebox/value";
import * as fc from "fast-check";
import { defaultConfig, parseConfig } from "../../src/project/repository.ts";
import { composeSchema } from "../../src/project/schema.ts";

const ConfigSchema = await composeSchema();

test("an empty file gives optimize.sh's defaults", () => {
  expect(parseConfig("# nothing\n")).toEqual({ config: defaultConfig(), problems: [] });
  expect(defaultConfig()).toMatchObject({
    version: 1,
    enabled: true,
    mode: "audit",
    worker_agent: "platform-bulk-reader",
    max_lines: 350,
    max_bytes: 32768,
    max_range_ratio: 80,
    default_read_limit: 0,
    summary_words: 600,
    cumulative_lines: 8000,
    cumulative_bytes: 524288,
    max_delegations_per_task: 3,
    max_worker_retries: 1,
    max_worker_seconds: 120,
    exempt_agent_types: ["platform-bulk-reader"],
    log: ".token-optimizer/decisions.log",
    state_dir: ".token-optimizer/state",
  });
});

test.each([
  ["max_lines", 1, 1e8],
  ["max_bytes", 1, 2 ** 30],
  ["max_range_ratio", 1, 100],
  ["default_read_limit", 0, 1e8],
  ["summary_words", 1, 1e5],
  ["cumulative_lines", 1, 1e8],
  ["cumulative_bytes", 1, 2 ** 30],
  ["max_delegations_per_task", 1, 100],
  ["max_worker_retries", 0, 10],
  ["max_worker_seconds", 1, 3600],
])("%s takes %d to %d", (key, min, max) => {
  for (const value of [min, max]) {
    expect(parseConfig(`${key}: ${value}`)).toMatchObject({ config: { [key]: value }, problems: [] });
  }
  for (const value of [min - 1, max + 1, 1.5, "many"]) {
    expect(parseConfig(`${key}: ${value}`).problems).toEqual([
      { severity: "error", key, cause: `must be a whole number from ${min} to ${max}` },
    ]);
  }
});

test.each([
  ["CRLF", "mode: redirect\r\nmax_lines: 100\r\nenabled: false\r\n"],
  ["other letter case", "Mode: Redirect\nMAX_LINES: 100\nenabled: FALSE\n"],
  ["quotes", 'mode: "redirect"\nmax_lines: "100"\nenabled: "false"\n'],
  ["document markers and empty values", "---\nmode: redirect\nmax_lines: 100\nenabled: false\nlog:\n---\n"],
  ["flow style", "{mode: redirect, max_lines: 100, enabled: false}"],
])("%s changes nothing", (_name, text) => {
  expect(parseConfig(text)).toEqual({
    config: { ...defaultConfig(), mode: "redirect", max_lines: 100, enabled: false },
    problems: [],
  });
});

test("an empty list of agent types is the default, and an empty list of paths is none", () => {
  expect(parseConfig("exempt_agent_types: []\nexempt_paths: []").config).toMatchObject({
    exempt_agent_types: ["platform-bulk-reader"],
    exempt_paths: [],
  });
});

test("an unknown key only warns", () => {
  expect(parseConfig("constructor: 1\nmode: off")).toMatchObject({
    config: { mode: "off" },
    problems: [{ severity: "warning", key: "constructor" }],
  });
});

test.each(["mode: [redirect", "just text", "- a\n- b", "mode: off\n---\nmode: audit", "[".repeat(100_000)])(
  "a broken file is an error, not the defaults (%#)",
  (text) => expect(parseConfig(text).problems).toMatchObject([{ severity: "error" }]),
);

test("a newer version asks for an upgrade", () => {
  expect(parseConfig("version: 2").problems[0].cause).toContain("newer release");
});

test("whatever the file holds, the result satisfies the schema", () => {
  const key = fc.constantFrom(...Object.keys(ConfigSchema.properties));
  fc.assert(
    fc.property(fc.dictionary(key, fc.jsonValue()), (document) => {
      expect(Value.Check(ConfigSchema, parseConfig(JSON.stringify(document)).config)).toBe(true);
    }),
    { seed: 1, numRuns: 300 },
  );
});
