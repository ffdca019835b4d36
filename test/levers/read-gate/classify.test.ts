import { describe, expect, test } from "bun:test";
import { truncateSync } from "node:fs";
import sample from "../../fixtures/read-cases.json";
import { classifyCall } from "../../support/classify.ts";
import { lines, Repo } from "../../support/repo.ts";

describe("the labelled read cases", async () => {
  const files = Object.entries(sample.files).map(([name, { lines: count, width, crlf, unterminated }]) => {
    const end = crlf ? "\r\n" : "\n";
    const text = ("x".repeat(width - end.length) + end).repeat(count);
    return [name, unterminated ? text.slice(0, -end.length) : text];
  });
  const repo = new Repo(Object.fromEntries(files));
  const results = [];
  for (const { id, tool, input, expect: truth } of JSON.parse(
    JSON.stringify(sample.cases).replaceAll("{repo}", repo.root),
  )) {
    results.push({ id, truth, found: Boolean((await classifyCall(repo, tool, input)).gate) });
  }

  test("raise no false alarm", () => {
    expect(results.filter(({ truth, found }) => truth === "pass" && found)).toEqual([]);
  });

  test("are all found, but for a file that only git can read", () => {
    const missed = results.filter(({ truth, found }) => truth === "oversized" && !found);
    expect(missed.map(({ id }) => id)).toEqual(["bash-git-show-file"]);
  });
});

describe("a file read", () => {
  const repo = new Repo({
    "big.txt": lines(600),
    "one.js": "x".repeat(50_000),
    blob: `\0${lines(600)}`,
    "é.txt": "é\n".repeat(9),
  });
  const read = (file_path, input, config) => classifyCall(repo, "Read", { file_path, ...input }, config);

  test.each([
    [{}, 600],
    [{ offset: 0 }, 600],
    [{ offset: 1 }, 600],
    [{ offset: 2 }, 599],
    [{ offset: "591", limit: "100" }, 10],
    [{ offset: -5, limit: 0 }, 600],
    [{ offset: 601 }, 0],
  ])("with %j is %d lines", (input, count) => {
    expect(read("big.txt", input).size).toMatchObject({ lines: count, bytes: count * 40 });
  });

  test("counts bytes, not characters", () => expect(read("é.txt").size).toMatchObject({ lines: 9, bytes: 27 }));
  test("from offset 1 includes a long first line", () => expect(read("one.js", { offset: 1 }).gate).toBe("max_bytes"));

  test("takes default_read_limit only where it gives no limit", () => {
    expect(read("big.txt", {}, { default_read_limit: 100 }).size.lines).toBe(100);
    expect(read("big.txt", { limit: 400 }, { default_read_limit: 100 }).size.lines).toBe(400);
  });

  test.each(["a.png", "a.JPG", "a.pdf", "a.ipynb"])("of %s is not sized", (name) => {
    repo.write({ [name]: lines(2000) });
    expect(read(name)).toEqual({ sized: false, rule: "not_text" });
  });

  test.each([
    ["blob", "binary_file"],
    ["absent", "missing_file"],
    ["big.txt/below", "missing_file"],
    [".git", "directory"],
    ["/dev/zero", "not_regular_file"],
    ["fifo", "not_regular_file"],
  ])("of %s is %s", (name, rule) => {
    Bun.spawnSync(["mkfifo", repo.path("fifo")]);
    expect(read(name)).toEqual({ sized: false, rule });
  });

  test("stops once the answer is known, and gives up on a window that is too deep", () => {
    repo.write({ "sparse.log": lines(2000) });
    truncateSync(repo.path("sparse.log"), 2 ** 30);
    expect(read("sparse.log").size).toMatchObject({ bytes: 2 ** 30, moreBytes: false, moreLines: true });
    expect(read("sparse.log", { offset: 5000, limit: 1 })).toEqual({ sized: false, rule: "scan_limit" });
  });
});

test.each([
  [{ output_mode: "content" }, "search_unsizable"],
  [{ output_mode: "content", head_limit: 5, multiline: true }, "search_unsizable"],
  [{ output_mode: "content", head_limit: 50, "-C": 3 }, "search_head_limit"],
  [{ output_mode: "content", head_limit: 50 }, "search_bounded"],
  [{ output_mode: "count" }, "search_bounded"],
  [{ output_mode: "files_with_matches" }, "search_bounded"],
])("a search with %j is %s, and never sized", (input, rule) => {
  expect(classifyCall(new Repo(), "Grep", { pattern: "x", ...input })).toMatchObject({ sized: false, rule });
});
