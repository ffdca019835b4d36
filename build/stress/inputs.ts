/** Scenarios of odd input. */
import { join } from "node:path";
import { shellQuote } from "../../src/lib/text.ts";
import { dig } from "../../src/lib/values.ts";
import { BIG, check, Site } from "./site.ts";

const NAMES = [
  "a b",
  `it's "quoted"`,
  "line\nbreak",
  "tab\there",
  "Ünïcödé 日本語 🙂",
  "$(touch x)`y`",
  "-n",
  "back\\slash",
  "*[a]?",
];

export async function oddPaths(outer: Site): Promise<string> {
  for (const name of NAMES) {
    const site = new Site(outer.binary, join(outer.root, name), `${outer.env.HOME}`);
    site.create("mode: redirect", { [name]: BIG });
    const before = site.userFiles();
    check(
      (await site.command(["setup", "--client", "claude"])).exitCode === 0,
      `setup failed in ${JSON.stringify(name)}`,
    );
    check((await site.denies(name)) && !(await site.denies(name)), `not one denial for ${JSON.stringify(name)}`);
    const reply = await site.hook("Bash", { command: `cat ./${shellQuote(name)}` }, { session_id: "shell" });
    check(reply.includes('"deny"'), `no denial for cat ${JSON.stringify(name)}`);
    const [caught] = JSON.parse((await site.command(["report", "--json"])).stdout).files;
    check(site.log().length === 3 && caught.path === site.path(name), `the log lost ${JSON.stringify(name)}`);
    await site.command(["remove"]);
    check(site.userFiles() === before, `remove changed files in ${JSON.stringify(name)}`);
    outer.slowest = Math.max(outer.slowest, site.slowest);
  }
  return `${NAMES.length} names, each as the repository's and as a file's`;
}

export async function deepNesting(site: Site): Promise<string> {
  site.create("mode: outline\nrouting_mode: on");
  const nest = (open: string, inner: string, close: string, depth: number): string =>
    open.repeat(depth) + inner + close.repeat(depth);
  const shells = [
    ["( ", " )"],
    ["{ ", "; }"],
    ["echo $(", ")"],
    ["if true; then ", "; fi"],
    [`echo \${x:-`, "}"],
    ["true && ", ""],
    ["env ", ""],
  ];
  const texts = (depth: number): Record<string, string> => ({
    "flow.yaml": `a: ${nest("[\n", "1", "]\n", depth)}`,
    "block.yaml": Array.from({ length: Math.min(depth, 2000) }, (_, level) => `${" ".repeat(level)}k:\n`).join(""),
    "aliases.yaml": `a0: &a0 x\n${Array.from({ length: Math.min(depth, 2000) }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]\n`).join("")}`,
    "deep.json": nest('{"a":\n', "1", "}\n", depth),
    "deep.ts": nest("function f() {\n", "", "}\n", depth),
    "deep.sh": nest("f() {\n", "", "}\n", depth),
  });

  let calls = 0;
  for (const depth of [100, 3000, 100_000]) {
    for (const [open = "", close = ""] of shells) {
      await site.hook("Bash", { command: nest(open, "cat big.txt", close, depth) });
      calls++;
    }
    for (const [name, content] of Object.entries(texts(depth))) {
      site.write(name, content);
      const ran = {
        hook_event_name: "PostToolUse",
        session_id: `${depth}`,
        tool_response: { type: "text", file: { content, startLine: 1 } },
      };
      await site.hook("Read", { file_path: site.path(name), allow_large: true }, ran);
      calls++;
      if (!name.endsWith(".yaml")) continue;
      for (const key of ["unknown", "mode", "routing", "prices", "exempt_paths"]) {
        const nested = content.replace(/^/gm, " ");
        site.write(".token-optimizer.yaml", `${key}:\n${nested}`);
        await site.denies("big.txt");
        calls++;
        const { exitCode, milliseconds } = await site.command(["explain", "big.txt"]);
        check(
          exitCode === 0 && milliseconds < 10_000,
          `explain exited with ${exitCode} after ${milliseconds} ms on ${name} at ${depth}`,
        );
      }
      site.write(".token-optimizer.yaml", "mode: outline\n");
    }
  }
  return `${calls} calls with shell, code, YAML, JSON and configs nested up to 100,000 deep`;
}

const MAX_MEGABYTES = 200;

/** For each format, lines that make the most parts, nodes or nesting for their size. A `@` becomes a serial number. */
const DENSE_LINES: Record<string, string[]> = {
  md: ["# heading @ of a very long document\n", "#\n"],
  yaml: ["- k@: v\n"],
  json: ['"k@":[1 1 1 1 1 1 1 1 1 1 1 1 1 1]\n'],
  jsonl: ['{"key number @ of very many records":1}\n'],
  csv: [`${"a;".repeat(20)}\n`],
  log: [`ERROR a@.py ${"1 ".repeat(14)}\n`],
  tpl: ['{{define "a@"}}{{define "b"}}{{define "c"}}\n'],
  ts: [`${"a;".repeat(20)}\n`, `${"(".repeat(40)}\n`],
  tsx: [`${"<a>".repeat(14)}\n`],
  js: ["function f@(){} function g(){} class a{}\n"],
  py: [`${"AB=1;".repeat(8)}\n`],
  go: [`${"(".repeat(40)}\n`],
  rs: ["fn f@(){} fn g(){} fn h(){} fn i(){}\n"],
  java: [`${'"" '.repeat(14)}\n`],
  cs: [`${"{}".repeat(20)}\n`],
  cpp: [`${"a;".repeat(20)}\n`, "#define A@ 1111111111111111111111111\n"],
  rb: [`${"a ".repeat(20)}\n`],
  php: [`${"$a;".repeat(14)}\n`],
  sh: [`${"a|".repeat(20)}\n`],
  kt: [`${"a;".repeat(20)}\n`, `${'"" '.repeat(14)}\n`, `${"@a(".repeat(14)}\n`],
  scala: [`${"a;".repeat(20)}\n`, `${"(".repeat(40)}\n`],
  dart: [`${"a b;".repeat(10)}\n`, `${"a<".repeat(20)}\n`],
  swift: ["func f@(){} /**/ /**/ /**/ /**/ /**/ /**/\n", `${'"\\('.repeat(14)}\n`],
  proto: ["message A@ { message B { message C { oneof d {\n"],
  css: [`${"a{}".repeat(14)}\n`, `${"/**/".repeat(10)}\n`],
  toml: [`k@=[${"1,".repeat(16)}]\n`],
  sql: ["CREATE TABLE t@ (a int); DROP TABLE t;\n", `${"a ".repeat(20)}\n`],
  html: [`${"<p>".repeat(14)}\n`, "<script>\nfunction f@(){}\n\n</script><style>\na{}\n\n</style>\n"],
  vue: [`${"a={}".repeat(10)}\n`],
  xml: [`${"<a/>".repeat(10)}\n`, `${"<!---->a".repeat(5)}\n`],
  rst: ["heading @ of a very long document\n====\n"],
  tf: [`${"a{}".repeat(14)}\n`],
};

export async function peakMemory(site: Site): Promise<string> {
  site.create("mode: outline\nrouting_mode: on");
  const peaks: [name: string, megabytes: number][] = [];
  const measure = async (name: string, payload: string): Promise<unknown> =>
    peaks.push([name, Math.round(await site.peakMegabytes(payload))]);
  const fill = (unit: string, bytes: number): string =>
    unit.repeat(bytes / (Buffer.byteLength(JSON.stringify(unit)) - 2));

  for (const [ending, units] of Object.entries(DENSE_LINES)) {
    for (const unit of units) {
      for (const bytes of [150_000, 300_000, 600_000, 1_600_000, 1_980_000, 3_600_000]) {
        let serial = 0;
        // One character outside Latin-1 doubles the size of a text in memory.
        const content = `${fill(unit, bytes).replaceAll("@", () => `${serial++}`)}語`;
        const name = `${peaks.length}.${ending}`;
        site.write(name, content);
        const ran = {
          hook_event_name: "PostToolUse",
          tool_response: { type: "text", file: { content, startLine: 1 } },
        };
        await measure(`${bytes} bytes of ${name}`, site.payload("Read", { file_path: site.path(name) }, ran));
      }
    }
  }
  for (const unit of ["a ", "a\n", "a. ", "`a`", "aA", "fix a.", "\uFDFA"]) {
    for (const bytes of [250_000, 2_000_000, 16_000_000]) {
      const prompt = { hook_event_name: "UserPromptSubmit", prompt: `語${fill(unit, bytes)}` };
      await measure(`a prompt of ${bytes} bytes of ${JSON.stringify(unit)}`, site.payload("", {}, prompt));
    }
  }
  const large = `語${fill("a\n", 16_000_000)}`;
  site.write("large.txt", "a\n".repeat(30_000_000));
  site.write("line.txt", "a".repeat(60_000_000));
  site.write("wide.txt", `a\n${"a".repeat(3_000_000)}\n`.repeat(3));
  const commands = [
    large,
    fill("cat big.txt;", 64_000),
    `a=aaaaaaaa; ${"a=$a$a; ".repeat(40)} echo $a`,
    `echo ${"{a,b}".repeat(40)}`,
    `sed "${"p;".repeat(400)}" wide.txt | tail -n 900`,
    `awk '{print ${"$0,".repeat(400)}$0}' wide.txt | tail -n 900`,
    `echo ${"$(cat wide.txt)".repeat(400)}`,
    `sed "${"p;".repeat(400)}" wide.txt`,
    `awk '{print ${"$0 ".repeat(400)}}' wide.txt`,
    "cat -n large.txt | tac | tac | tac | tac | tail -n 900",
    ...["large.txt", "line.txt"].flatMap((file) =>
      ["tail -n 99999999", "head -n -1", "tac", "sed p", "awk 1", "cat -n"].map(
        (program) => `${program} ${file} | tail -n 900`,
      ),
    ),
  ];
  for (const command of commands) await measure(command.slice(0, 40), site.payload("Bash", { command }));
  await measure("a large write", site.payload("Write", { file_path: site.path("a"), content: large }));
  const ran = {
    hook_event_name: "PostToolUse",
    tool_response: { type: "text", file: { content: large, startLine: 1 } },
  };
  await measure("a large result", site.payload("Read", { file_path: site.path("big.txt") }, ran));
  for (const count of [190_000, 5_000_000]) {
    await measure(`${count} objects`, site.payload("Read", { file_path: "big.txt", extra: new Array(count).fill({}) }));
  }

  const over = peaks.filter(([, megabytes]) => megabytes >= MAX_MEGABYTES);
  check(over.length === 0, `over ${MAX_MEGABYTES} MB: ${JSON.stringify(over)}`);
  const highest = peaks.sort((a, b) => b[1] - a[1]).slice(0, 5);
  return `${peaks.length} dense or huge payloads; the highest, in MB: ${JSON.stringify(highest)}`;
}

export async function savedFiles(site: Site): Promise<string> {
  const usage = { input_tokens: 7, output_tokens: 1 };
  const row = {
    type: "assistant",
    sessionId: "s",
    cwd: site.root,
    message: { id: "m", model: "claude-opus-5-6", usage },
  };
  const files = {
    ".token-optimizer.yaml": "mode: redirect\nmax_lines: 500\n",
    ".claude/settings.json": '{\n  "model": "sonnet"\n}\n',
    ".claude/skills/notes/SKILL.md": "---\ndescription: Use when taking notes\n---\n# Notes\n",
    "../home/.claude/projects/p/s.jsonl": `${JSON.stringify(row)}\n`,
  };
  const forms: Record<string, (text: string) => string | Buffer> = {
    clean: (text) => text,
    CRLF: (text) => text.replaceAll("\n", "\r\n"),
    "a byte-order mark": (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`,
    "no final newline": (text) => text.trimEnd(),
    "UTF-16": (text) => Buffer.from(`\uFEFF${text}`, "utf16le"),
  };

  site.create("");
  let expected: string | undefined;
  for (const [form, save] of Object.entries(forms)) {
    for (const [name, text] of Object.entries(files)) site.write(name, save(text));
    const before = site.userFiles();
    const denied = await site.denies("big.txt", { session_id: form });
    const setup = await site.command(["setup", "--client", "claude", "--routing", "shadow"]);
    await site.command(["remove"]);
    check(site.userFiles() === before, `setup and remove changed a file with ${form}`);
    if (form === "UTF-16") {
      check(setup.stderr.includes("save it as UTF-8"), `with UTF-16, setup said: ${setup.stderr}`);
      continue;
    }
    const json = async (...args: string[]): Promise<unknown> =>
      JSON.parse((await site.command([...args, "--json"])).stdout);
    const read = [
      dig(await json("skills", "budget"), "listing"),
      dig(await json("report"), "usage", "totals", "input_tokens"),
    ];
    const seen = JSON.stringify([denied, setup.exitCode, ...read]);
    expected ??= seen;
    check(seen === expected, `with ${form}: ${seen} ${setup.stderr}`);
  }
  check(expected === '[true,0,"- notes: Use when taking notes",7]', `the clean files gave ${expected}`);
  return "config, settings, skill and transcript read alike with CRLF, a byte-order mark or no final newline; UTF-16 is refused";
}
