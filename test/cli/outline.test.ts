import { expect, test } from "bun:test";
import { lines, program, Repo } from "../support/repo.ts";

const repo = new Repo({ "App.PY": `\uFEFF${program(400).replaceAll("\n", "\r\n")}`, "notes.txt": lines(600) });

test("the JSON has every entry, and the text keeps to its budget unless all is asked for", () => {
  const { entries } = repo.runJson("outline App.PY");
  expect(entries).toHaveLength(400);
  expect(entries[2]).toMatchObject({ name: "step_2", kind: "function", start: 41, end: 58 });
  const { out } = repo.run("outline App.PY");
  expect([Buffer.byteLength(out) <= 6000, out.includes("(Folded: ")]).toEqual([true, true]);
  expect(repo.run("outline App.PY --all").out).toEndWith("L7981-7998 def step_399(order)\n");
});

test("a file with no outline gets the reason", () => {
  expect(repo.runJson("outline notes.txt")).toMatchObject({ entries: [], reason: "unknown_format" });
  expect(repo.run("outline notes.txt")).toMatchObject({
    code: 0,
    out: expect.stringContaining("No outline: its format"),
  });
});
