import { describe, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { COMMANDS } from "../../src/cli/commands.ts";
import { gated, Repo } from "../support/repo.ts";

test("with no terminal, no arguments print help", () => {
  const { code, out } = new Repo().run([]);
  expect(code).toBe(0);
  for (const { name } of COMMANDS) expect(out).toContain(name);
  expect(out).not.toContain("\u001b");
});

test("every command has help with an example, and an unknown one is bad usage", () => {
  const repo = new Repo();
  for (const { name } of COMMANDS.flatMap((command) => command.commands ?? command)) {
    expect(repo.run(`${name} --help`).out).toContain(`EXAMPLE\n\n  token-optimizer ${name}`);
  }
  expect(repo.run("setpu")).toMatchObject({ code: 2, err: expect.stringContaining("unknown command setpu") });
});

test("a mistyped command or flag gets a suggestion, if one is near", () => {
  const repo = new Repo();
  expect(repo.run("reprot").err).toContain("Did you mean report?");
  expect(repo.run("setup --dryrun")).toMatchObject({ code: 2, err: expect.stringContaining("mean --dry-run?") });
  expect(repo.run("frobnicate").err).not.toContain("Did you mean");
});

test("demo shows a pass, a redirect, the worker, the repeat, an outline and the report, and leaves nothing behind", () => {
  const repo = new Repo();
  const { steps, report } = repo.runJson("demo");
  expect(steps.map(({ decision }) => decision)).toEqual(["pass", "redirect", "pass", "pass", "outline", "pass"]);
  expect(steps[4].reason).toContain("L8-19");
  expect(report.decisions).toEqual({ outline: 1, redirect: 1, redirect_exhausted: 1 });
  expect(repo.run("demo").out).toContain("repeat the same call");
  expect(readdirSync(repo.folder).sort()).toEqual(["home", "repo"]);
});

test("probe --live needs consent, and VS Code cannot be probed", () => {
  const repo = new Repo().fakeClient("claude", "2.1.358");
  expect(repo.run("probe --live --client claude")).toMatchObject({
    code: 2,
    err: expect.stringContaining("pass --yes"),
  });
  expect(repo.run("probe --client vscode")).toMatchObject({ code: 1, out: expect.stringContaining("unverified") });
});

describe("optimize.sh's flags", () => {
  test("run the hook, by name or by default, and ignore what they do not know", () => {
    const repo = gated("mode: off", { "other.yaml": "mode: redirect" });
    for (const args of [
      "--mode=hook --platform=claude --config=other.yaml",
      "--config=other.yaml --what --platform=claude",
    ]) {
      const stdin = JSON.stringify({ sessionId: args, toolName: "READ", toolArgs: '{"path":"big.txt"}' });
      expect(repo.run(args, { stdin }).out).toContain('"deny"');
    }
  });

  test("classify, explain and report", () => {
    const repo = gated("mode: audit");
    expect(repo.run("--mode=classify --path=big.txt --what").out).toBe("oversized\n");
    expect(repo.run("--mode=classify --path=big.txt --offset=500 --limit=junk").out).toBe("pass\n");
    expect(repo.run("--mode=explain --platform=claude --path=/dev/null").out).toContain(
      "\neffective mode:       audit\n",
    );
    repo.readFile("big.txt");
    expect(repo.run("--mode=report").out).toMatch(/^would_redirect {11}1\n.*^big\.txt +1$/ms);
  });

  test("always exit 0", () => {
    for (const args of ["--source-only", "--mode=classify", "--mode=nonsense", "-h"]) {
      expect(gated().run(args).code).toBe(0);
    }
  });
});
