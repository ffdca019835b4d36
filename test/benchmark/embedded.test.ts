import { describe, expect, test } from "bun:test";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { Value } from "@sinclair/typebox/value";
import { parseAllDocuments } from "yaml";
import { compile } from "../../build/compile.ts";
import { CriteriaSchema, scoreAnswer } from "../../src/benchmark/criteria.ts";
import { readEmbeddedSuite } from "../../src/benchmark/embedded.ts";
import { run, withScratch } from "../../src/lib/scratch.ts";
import { defaultConfig } from "../../src/project/repository.ts";

const ROOT = join(import.meta.dir, "..", "..");
/** Copilot CLI refuses to read a larger file whole, so the gate would have nothing to save. */
const LARGEST_WHOLE_READ = 20_000;

const suite = readEmbeddedSuite();
const { tasks } = JSON.parse(suite["manifest.json"]);
const { max_lines, max_bytes } = defaultConfig();
const bytes = (text) => Buffer.byteLength(text);
const lines = (text) => text.trimEnd().split("\n").length;
const evidenceOf = (id) => Object.entries(suite).filter(([path]) => path.startsWith(`${id}/evidence/`));

test("holds every file of the folder, dot-folders included", () => {
  const folder = join(ROOT, "assets", "benchmark");
  const files = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .map((path) => [relative(folder, path).replaceAll(sep, "/"), readFileSync(path, "utf8")]);
  expect(suite).toEqual(Object.fromEntries(files));
  expect(Object.keys(suite)).toContain("actions-failed-run/evidence/.github/workflows/ci.yml");
});

test("a compiled binary carries the suite", () =>
  withScratch(async ({ folder, repo }) => {
    const [entry, binary] = [join(folder, "entry.ts"), join(folder, "trial")];
    const source = JSON.stringify(join(ROOT, "src", "benchmark", "embedded.ts"));
    writeFileSync(
      entry,
      `import { readEmbeddedSuite } from ${source}; console.log(JSON.stringify(readEmbeddedSuite()));`,
    );
    await compile(entry, binary, { form: "bytecode" });
    const { stdout } = await run([binary], { cwd: repo, env: {}, timeoutSeconds: 30 });
    expect(JSON.parse(stdout)).toEqual(suite);
  }));

test("the manifest lists every task folder, in seven families", () => {
  const folders = new Set(Object.keys(suite).map((path) => path.split("/")[0]));
  expect([...folders].sort()).toEqual([...tasks.map((task) => task.id), "manifest.json"].sort());

  const families = Map.groupBy(tasks, (task) => `${task.family}${task.eligible ? "" : " (not eligible)"}`);
  expect(Object.fromEntries([...families].map(([family, members]) => [family, members.length]))).toEqual({
    "terraform-discovery": 3,
    "helm-gitops": 3,
    "github-actions": 2,
    "source-navigation": 1,
    "scanner-results": 1,
    "small-task-control (not eligible)": 1,
    "difficult-reasoning-control (not eligible)": 1,
  });
});

test("several tasks have a file over the byte limit, yet the suite stays small", () => {
  const heavy = tasks.filter(({ id }) => evidenceOf(id).some(([, text]) => bytes(text) > max_bytes));
  expect(heavy.length).toBeGreaterThanOrEqual(3);
  expect(Math.max(...Object.values(suite).map(bytes))).toBeLessThan(70_000);
  expect(bytes(Object.values(suite).join(""))).toBeLessThan(450_000);
});

describe.each(tasks)("$id", ({ id, family }) => {
  const question = suite[`${id}/task.md`];
  const criteria = JSON.parse(suite[`${id}/criteria.json`]);
  const evidence = evidenceOf(id);

  test("has valid criteria, one of them critical, for just the lines that the question asks for", () => {
    expect([...Value.Errors(CriteriaSchema, criteria)]).toEqual([]);
    expect(criteria.checklist.some((item) => item.critical)).toBe(true);
    expect(question.match(/^[A-Z_]+(?=: <)/gm)).toEqual(criteria.checklist.map((item) => item.field));
  });

  if (family === "small-task-control") {
    test("is small, even taken together", () => {
      const all = evidence.map(([, text]) => text).join("");
      expect(lines(all)).toBeWithin(2, max_lines);
      expect(bytes(all)).toBeLessThan(LARGEST_WHOLE_READ);
    });
  } else {
    test("has a file that trips the gate on every client", () => {
      expect(
        evidence.filter(([, text]) => lines(text) > max_lines && bytes(text) < LARGEST_WHOLE_READ),
      ).not.toBeEmpty();
    });
  }

  test("the ideal answer passes", () => {
    const ideal = criteria.checklist.map(
      ({ field, expected }) => `${field}: ${expected.map((value) => [value].flat()[0])}`,
    );
    expect(scoreAnswer(ideal.join("\n"), criteria)).toEqual({ score: 1, verdict: "pass" });
  });

  test("an empty answer and the question itself score nothing", () => {
    for (const answer of ["", question]) expect(scoreAnswer(answer, criteria)).toEqual({ score: 0, verdict: "fail" });
  });
});

test("JSON and YAML evidence parses, Helm templates aside", () => {
  const evidence = tasks.flatMap(({ id }) => evidenceOf(id)).filter(([path]) => !path.includes("/templates/"));
  for (const [path, text] of evidence) {
    if (path.endsWith(".json")) expect(() => JSON.parse(text), path).not.toThrow();
    if (/\.ya?ml$/.test(path))
      expect(
        parseAllDocuments(text).flatMap((document) => document.errors),
        path,
      ).toEqual([]);
  }
});
