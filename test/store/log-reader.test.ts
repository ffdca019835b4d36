import { expect, test } from "bun:test";
import { readDecisionLog } from "../../src/store/log-reader.ts";
import { gated, LOG } from "../support/repo.ts";

const line = (day, outcome, detail, target) => `2026-01-0${day}T00:00:00Z\t${outcome}\trule\t${detail}\t${target}\n`;
const by = (conversation, lines) => `Read lines=${lines} client=claude conversation=${conversation}`;
const timeOf = (day) => Date.parse(`2026-01-0${day}T00:00:00Z`);

test("observations of one file in one conversation are folded, and still count one by one", async () => {
  const repo = gated("mode: audit\n", {
    [LOG]: [
      ...[1, 2, 3].map((day) => line(day, "would_redirect", by("a", 400 + day), "/a.txt")),
      line(4, "would_redirect", by("b", 400), "/a.txt"),
      ...[5, 6].map((day) => line(day, "would_redirect", `Read ${day}`, "/old.txt")),
      ...[7, 8].map((day) => line(day, "redirect", by("a", 400), "/b.txt")),
    ].join(""),
  });
  const { lines } = readDecisionLog([repo.path(LOG)], timeOf(2));
  expect(lines.map(({ time, repeats }) => [time, repeats])).toEqual([
    [timeOf(2), { count: 2, lastTime: timeOf(3) }],
    [timeOf(4), undefined],
    [timeOf(5), { count: 2, lastTime: timeOf(6) }],
    [timeOf(7), undefined],
    [timeOf(8), undefined],
  ]);
  expect(repo.runJson("report")).toMatchObject({
    decisions: { would_redirect: 6, redirect: 2 },
    files: [
      { path: "/a.txt", count: 4 },
      { path: "/b.txt", count: 2 },
      { path: "/old.txt", count: 2 },
    ],
  });
});
