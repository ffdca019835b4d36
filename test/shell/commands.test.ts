import { describe, expect, test } from "bun:test";
import { classifyCall } from "../support/classify.ts";
import { lines, Repo } from "../support/repo.ts";

const repo = new Repo({
  big: lines(600),
  small: lines(10),
  "docs/big": lines(5),
  "docs/.hidden": lines(600),
  "a b": lines(400),
  "parts/a.tf": lines(200),
  "parts/b.tf": lines(200),
  "parts/deep/c.tf": lines(50),
  blob: `\0${lines(600)}`,
  "~/notes": lines(500),
});
Bun.spawnSync(["mkfifo", repo.path("fifo")]);
const size = (command) => classifyCall(repo, "Bash", { command });

test.each([
  ["cat < big", 600],
  ["cat - small < big", 610],
  ["cat a\\ b", 400],
  ["cat ~/notes", 500],
  ['cat "$HOME/notes" $PWD/small', 510],
  ["f=big; cat $f", 600],
  ["cat docs/*", 5],
  ["cat parts/*", 400],
  ["cat parts/**/*.tf", 50],
  ["cat parts/[a].t?", 200],
  ["cd nowhere; cat big", 600],
  ["cd docs || exit 1; cat big", 5],
  ["cd docs | true; cat big", 600],
  ["{ cd docs; }; cat big", 5],
  ["bash -lc 'cd docs'; cat big", 600],
  ["cat absent || cat big", 600],
  ["! cat absent && cat big", 600],
  ["test -f big && cat big", 600],
  ["[[ -d big ]] && cat big || cat small", 10],
  ["if [ -f absent ]; then cat small; elif true; then cat big; else cat small; fi", 600],
  ["wc -l big && cat big", 600],
  ["command cat big", 600],
  ["time env LC_ALL=C timeout 5 /usr/bin/cat big", 600],
  ["cat big 2>/dev/null >/dev/stdout", 600],
  ["more big", 600],
  ["bat -pp --line-range 101:500 big", 400],
  ["bat -r 591: big", 10],
  ["grep -n '' big", 600],
  ["sort big", 600],
  ["find parts -name '*.tf' | xargs cat", 450],
  ["find parts -maxdepth 1 -type f -exec head -n 100 {} \\;", 200],
  ["ls parts/*.tf | xargs cat", 400],
  ["cat big | (head -5; cat)", 5],
  ["cat <<< one; cat <<-'E'\n\t$two\n\tE\ncat small", 12],
])("%j prints %d lines, and only reads", async (command, count) => {
  expect(await size(command)).toMatchObject({ size: { lines: count }, acts: false });
});

test.each([
  "cat big; rm small",
  "cat big > copy; cat big",
  "cat big 2> errors",
  "cat big | tee copy",
  "cat big || touch never",
  "npm test; cat big",
  "echo $(touch x); cat big",
  "X=$(touch x) cat big",
  "cat big; sleep 9 &",
  "cat big; sed -n '1w out' small",
  "cat big; awk '{system($0)}' small",
  "cat big; find . -delete",
  "cat big; sort -o small small",
  "cat big; ./cat small",
  "cat big; export A=b",
  "cat big; cat <<E\n$(touch x)\nE",
  "bash -c 'cat big; touch x'",
])("%j is oversized, but may act", async (command) => {
  expect(await size(command)).toMatchObject({ gate: "max_lines", acts: true });
});

test.each([
  "cat $UNSET",
  "cat big >&2",
  "cat big &> /dev/null",
  "cat big | jq .",
  "x=$(cat big)",
  "cat fifo",
  "cat blob",
  "cat /dev/zero",
  "tail -f big",
  "sed -n '/a/,/b/p' big",
  "grep -q y small && cat big",
  "grep -q y small && cd docs; cat big",
  'cd "$D"; cat big',
  "pushd docs; cat big",
  "source env.sh; cat big",
  "exit; cat big",
  "cat() { :; }; cat big",
  "PATH=/nowhere cat big",
  "echo > big; cat big",
  "cp small big; cat big",
  "sed -i 5q big; cat ./big",
  "rm -r parts; cat parts/*.tf",
  "for f in a b; do break; cat big; done",
  "cat 'big",
  "cat '*'",
  "cat big # | x\n)",
  "sed 's/.*//' parts/a.tf | head -c 9",
])("%j raises no alarm", async (command) => {
  expect((await size(command)).gate).toBeUndefined();
});

test.each([
  ["cat $UNSET", "shell_unparsed"],
  ["sed -n '/a/,/b/p' big", "shell_unparsed"],
  ["grep -rn secret .", "search_unsizable"],
  ["rg secret", "search_unsizable"],
  ["rg -l secret", undefined],
  ["rg secret | head -20", undefined],
  ["git log | head -$N", undefined],
  ["sed -i s/a/b/ big", undefined],
  ["cat small", undefined],
  ["cargo run unused 'unclosed", undefined],
])("%j leaves the doubt %s", async (command, rule) => {
  const reading = await size(command);
  expect(reading.doubt && reading.rule).toBe(rule);
});

describe("a command built to be slow", () => {
  test.each([
    ["braces", `cat ${"{a,b}".repeat(40)}`],
    ["a range", "cat {1..999999999}"],
    ["loops", `${"for a in 1 2 3 4 5 6 7 8 9; do ".repeat(12)}cat small;${" done;".repeat(12)}`],
    ["doubling", `cat small ${"| sed p ".repeat(60)} | tail -1`],
    ["a doubling variable", `a=xxxxxxxx; ${"a=$a$a; ".repeat(40)} echo $a | cat`],
    ["nesting", `${"( ".repeat(5000)}cat big${" )".repeat(5000)}`],
    ["a long pipeline", `cat small ${"|cat".repeat(15_000)}`],
    ["a sed script", `sed '${" ".repeat(60_000)}x' big`],
    ["an option", `cat -${"n".repeat(60_000)} big`],
    ["length", `cat big ${"#".repeat(70_000)}`],
  ])("is given up on: %s", async (_name, command) => {
    expect((await size(command)).gate).toBeUndefined();
  });
});
