import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { NO_LIMITS } from "../../src/lib/stream/measure.ts";
import { classifyCall } from "../support/classify.ts";
import { Repo } from "../support/repo.ts";

const hasGnuTools = Bun.spawnSync(["sh", "-c", "tac --version"]).stdout.includes("GNU");

const ragged = (count, end = "\n") =>
  Array.from({ length: count }, (_, n) => "é.".repeat(n % 7 > 4 ? 0 : (n * 37) % 41) + end).join("");
const repo = new Repo({
  a: ragged(30),
  open: `${ragged(12)}tail`,
  crlf: ragged(20, "\r\n"),
  empty: "",
  long: ragged(900),
  "sp ace": ragged(7),
  "d/a": ragged(9),
  "d/b.txt": ragged(15),
  "d/.c": ragged(3),
});

const pick = fc.constantFrom;
const text = (strings, ...parts) => fc.tuple(...parts).map((values) => String.raw({ raw: strings }, ...values));
const n = fc.oneof(fc.integer({ min: 1, max: 35 }), fc.integer({ min: 1, max: 1000 }));
const range = fc.tuple(n, n).map(([a, b]) => [a, a + b - 1]);
const file = pick(
  "a",
  "open",
  "crlf",
  "empty",
  "long",
  "'sp ace'",
  '"sp ace"',
  "d/*",
  "d/{a,b.txt}",
  "./d/../a",
  "absent",
);
const files = fc.array(file, { minLength: 1, maxLength: 3 }).map((names) => names.join(" "));

const sedStep = fc.oneof(
  text`${range}${pick("p", "d", "!p", "!d")}`,
  text`${n}${pick("p", "q", "Q", ",$p", ",$d", ",+3p")}`,
  pick("$p", "$d", "p"),
);
const awkPattern = fc.oneof(
  range.map(([a, b]) => `NR>=${a} && NR<=${b}`),
  text`NR==${n},NR==${n}`,
  text`NR${pick("<", ">", "==")}${n}`,
  text`NR<${n} || NR>${n}`,
);
const filter = fc.oneof(
  pick("cat", "cat -n", "cat -b", "cat -s", "cat -sn", "nl", "nl -ba", "nl -ba -w3 -s': '", "tac", "head", "tail"),
  text`head ${pick("-n ", "-n", "-", "-c ", "-n -", "-c -", "--lines=", "-q -n ")}${n}`,
  text`tail ${pick("-n ", "-n +", "-c ", "-c +", "-v -n ")}${n}`,
  text`sed ${pick("", "-n ")}'${fc.array(sedStep, { minLength: 1, maxLength: 3 }).map((steps) => steps.join(";"))}'`,
  text`awk '${awkPattern} ${pick("", "{print}", '{print NR": "$0}', "{ print NR, $0; exit }")}'`,
);
const pipeline = fc
  .tuple(fc.oneof(text`${filter} ${files}`, text`${filter} < ${file}`), fc.array(filter, { maxLength: 2 }))
  .map(([first, rest]) => [first, ...rest].join(" | "));
const { command } = fc.letrec((tie) => ({
  command: fc.oneof(
    { maxDepth: 2 },
    pipeline,
    text`${tie("command")} ${pick(";", "&&", "||", "\n")} ${tie("command")}`,
    text`${pick("cd d", "cd absent", "echo one two", "false", "[ -f a ]")} ${pick(";", "&&", "||")} ${tie("command")}`,
    text`( ${tie("command")} ) ${pick("", "> /dev/null", "2>/dev/null", ">&2", "| tail -n 9", "| head -c 500")}`,
    text`for f in ${files}; do ${filter} "$f"; done`,
    pipeline.map((inner) => `bash -c '${inner.replaceAll("'", "'\\''")}'`),
  ),
}));

test.skipIf(!hasGnuTools)(
  "the sizer agrees with bash to the byte, or says that its figure is a lower bound",
  async () => {
    let exact = 0;
    await fc.assert(
      fc.asyncProperty(command, async (line) => {
        const env = { PATH: process.env.PATH, LC_ALL: "C" };
        const { stdout } = Bun.spawnSync(["bash", "-c", line], { cwd: repo.root, env, stdin: "ignore" });
        const real = { bytes: stdout.length, lines: stdout.toString("latin1").match(/[^\n]*\n|[^\n]+/g)?.length ?? 0 };
        const { size } = await classifyCall(repo, "Bash", { command: line }, NO_LIMITS);
        if (size && !size.moreLines) {
          exact++;
          expect({ lines: size.lines, bytes: size.bytes }).toEqual(real);
        } else {
          expect(size?.lines ?? 0).toBeLessThanOrEqual(real.lines);
          expect(size?.bytes ?? 0).toBeLessThanOrEqual(real.bytes);
        }
      }),
      { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 400) },
    );
    expect(exact).toBeGreaterThan(300);
  },
);
