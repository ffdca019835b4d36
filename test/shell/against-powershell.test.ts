import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { NO_LIMITS } from "../../src/lib/stream/measure.ts";
import { spellCharacterRead, spellLineRead } from "../../src/shell/powershell/spelling.ts";
import { readWholeText } from "../../src/shell/transforms.ts";
import { classifyCall } from "../support/classify.ts";
import { PWSH, runInPowerShell } from "../support/powershell.ts";
import { Repo } from "../support/repo.ts";

const ragged = (count, end = "\n") =>
  Array.from({ length: count }, (_, n) => (n % 7 > 4 ? "" : n + "é.".repeat((n * 37) % 41)) + end).join("");
const ODD_NAMES = ["it's", "it’s", "$(x) `y;", "[id].txt", "-Raw"];
const repo = new Repo({
  a: ragged(30),
  open: `${ragged(12)}tail`,
  crlf: `\uFEFF${ragged(20, "\r\n")}`,
  cr: ragged(9, "\r"),
  one: "one line\n",
  empty: "",
  long: ragged(900),
  "sp ace": ragged(7),
  "d/a": ragged(9),
  "d/b.txt": ragged(15),
  "d/.c": ragged(3),
  ...Object.fromEntries(ODD_NAMES.map((name) => [`odd/${name}`, "first\nsecond\nthird\n"])),
});

const pick = fc.constantFrom;
const text = (strings, ...parts) => fc.tuple(...parts).map((values) => String.raw({ raw: strings }, ...values));
const n = fc.oneof(fc.nat(12), fc.nat(35), fc.nat(1000));
const file = pick(...`a open crlf cr one empty long absent d\\a .\\d\\b.txt "d/../a" 'a'`.split(" "), "'sp ace'");
const paths = fc.oneof(
  text`${pick("", "", "-Path ", "-LiteralPath ", "-pat ", "-lp ", "-PATH:")}${file}`,
  text`${file}${pick(",", ", ")}${file}`,
  pick("d\\*", "d/*.txt", "$PWD/a", '"$pwd\\a"'),
);
const bound = fc.oneof(
  pick("", "", "-Raw", "-ra", "-Encoding UTF8", "-ErrorAction SilentlyContinue", "2>$null"),
  text`${pick("-TotalCount ", "-Head ", "-first ", "-to ", "-TotalCount:", "-Tail ", "-LAST ", "-ta ")}${n}`,
);
// On Linux, `cat` is the system's program and no alias.
const reader = pick("Get-Content", "get-content", "gc", "type", "GC");
const read = fc.oneof(text`${reader} ${paths} ${bound}`, text`${reader} ${bound} ${paths}`);
const selection = fc.oneof(
  text`${pick("-First", "-Last", "-Skip", "-SkipLast", "-f", "-l", "-Index")} ${n}`,
  text`-Skip ${n} ${pick("-First", "-Last", "-SkipLast")} ${n}`,
  text`-Index (${n}..${n})`,
  text`-Index ${n},${n}`,
);
const range = fc.oneof(
  fc.tuple(n, n).map(([from, count]) => `${from}..${from + count}`),
  fc.tuple(n, n).map(([to, count]) => `${-1 - to - count}..${-1 - to}`),
  text`${pick("", "-")}${n}`,
);
const source = fc.oneof(read, read, text`${pick("", "@")}(${read})[${range}]`);
const pipeline = fc
  .tuple(source, fc.array(text`${pick("Select-Object", "select")} ${selection}`, { maxLength: 2 }))
  .map(([first, rest]) => [first, ...rest].join(" | "));
const statement = fc.oneof(
  { arbitrary: pipeline, weight: 6 },
  text`${read} ${pick("&&", "||")} ${pipeline}`,
  text`${read} | ${pick("Out-String", "Out-Null", "Write-Output")}`,
  text`$Lines = ${read}; $lines[${range}]`,
  text`$p = ${pick("'a'", '"d\\a"')}; $n = ${n}; gc $p -Head $n`,
  text`if (Test-Path ${file}) { ${pipeline} } else { 'none' }`,
  text`${pick("cd d", "Set-Location -Path .\\d", "sl absent", "echo a 'b c'", '"a`tb"')}${pick("; ", " && ")}${read}`,
);
const script = fc
  .tuple(fc.array(statement, { minLength: 1, maxLength: 2 }), pick("; ", "\n", "\r\n", " # note\n"))
  .map(([statements, separator]) => statements.join(separator));

test.skipIf(!PWSH)("the sizer prints what PowerShell prints, or says that its figure is a lower bound", async () => {
  const scripts = await fc.sample(script, {
    seed: Number(process.env.SEED ?? 1),
    numRuns: Number(process.env.RUNS ?? 250),
  });
  const printed = runInPowerShell(repo, scripts);
  const wrong = [];
  let exact = 0;
  for (const [index, command] of scripts.entries()) {
    const { size, stream, partial } = await classifyCall(repo, "PowerShell", { command }, NO_LIMITS);
    const real = printed[index];
    if (!size) continue;
    exact += Number(!partial);
    const isRight = partial ? size.bytes <= Buffer.byteLength(real) : readWholeText(stream) === real;
    if (!isRight) wrong.push({ command, sized: size.bytes, real: Buffer.byteLength(real) });
  }
  expect(wrong).toEqual([]);
  expect(exact).toBeGreaterThan(scripts.length * 0.6);
});

test.skipIf(!PWSH)("the suggested reads work, whatever the file is called", () => {
  const scripts = ODD_NAMES.map((name) => repo.path(`odd/${name}`)).flatMap((path) => [
    spellLineRead(path, { first: 2, count: 1 }),
    spellCharacterRead(path, 3),
  ]);
  expect(runInPowerShell(repo, scripts)).toEqual(ODD_NAMES.flatMap(() => ["second\n", "fir\n"]));
});
