import { describe, expect, test } from "bun:test";
import { BINARY, gated, Repo } from "../support/repo.ts";

async function onTerminal(repo, args, cols, env = {}) {
  let text = "";
  const terminal = { cols, rows: 50, data: (_terminal, bytes) => (text += Buffer.from(bytes)) };
  const child = Bun.spawn([BINARY, ...args.split(" ")], {
    cwd: repo.root,
    env: { ...repo.env, TERM: "xterm", ...env },
    terminal,
  });
  await child.exited;
  await Bun.sleep(50);
  child.terminal.close();
  return text;
}

test.each([40, 60, 100])("at %d columns, help and tables keep every word and fit", async (cols) => {
  const repo = gated("routing_mode: shadow");
  repo.reply({ hook_event_name: "UserPromptSubmit", session_id: "s", cwd: repo.root, prompt: "Use only Opus/max" });
  for (const args of ["--help", "route status"]) {
    const shown = Bun.stripANSI(await onTerminal(repo, args, cols));
    expect(shown.split("\r\n").filter((line) => line.length > cols && !line.includes(":  "))).toEqual([]);
    expect(shown.split(/[\s:]+/)).toEqual(expect.arrayContaining(repo.run(args).out.split(/[\s:]+/)));
  }
});

test("there is colour only on a terminal, and not with NO_COLOR", async () => {
  const repo = new Repo();
  expect(await onTerminal(repo, "--help", 80)).toContain("\u001b[");
  expect(await onTerminal(repo, "--help", 80, { NO_COLOR: "1" })).not.toContain("\u001b[");
});

describe("completions", () => {
  const CASES = [
    ["for", "forecast"],
    ["route s", "status"],
    ["setup --dry", "--dry-run"],
    ["setup --client claude --routing s", "shadow"],
    ["route explain --sm", "--smart"],
  ];
  const ASK = {
    bash: (line) =>
      `COMP_WORDS=(t ${line}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _token_optimizer; echo "$COMPREPLY"`,
    zsh: (line) =>
      `_describe() { print -l -- \${(M)offers:#$current*} }; words=(t ${line}); CURRENT=$#words; _token-optimizer`,
    fish: (line) => `complete -C 'token-optimizer ${line}'`,
  };

  test.each(Object.keys(ASK).filter((shell) => Bun.which(shell)))("%s offers commands, flags and values", (shell) => {
    const repo = new Repo();
    const script = repo.run(`completions ${shell}`).out;
    for (const [line, expected] of CASES) {
      repo.write({ script: `${shell === "zsh" ? "compdef() {}" : ""}\n${script}\n${ASK[shell](line)}` });
      const { stdout, stderr } = Bun.spawnSync([Bun.which(shell), "script"], {
        cwd: repo.root,
        env: { ...repo.env, PATH: `${repo.bin}:/usr/bin:/bin` },
      });
      expect([`${stdout}`.trim().split(/[\t:]/)[0], `${stderr}`]).toEqual([expected, ""]);
    }
  });
});
