/** Scenarios of odd input. */
import { join } from "node:path";
import { shellQuote } from "../../src/text.ts";
import { dig } from "../../src/values.ts";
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
