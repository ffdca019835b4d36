import { expect, test } from "bun:test";
import { claude } from "../../src/clients/claude/client.ts";
import { codex } from "../../src/clients/codex/client.ts";
import { copilot } from "../../src/clients/copilot/client.ts";
import { parseEvent } from "../../src/clients/shared/events.ts";
import { classifyCall } from "../support/classify.ts";
import { callIn } from "../support/clients.ts";
import { setup } from "../support/install.ts";
import { gated, lines, program, Repo } from "../support/repo.ts";

const repo = gated(undefined, { "sub/in side.txt": lines(500), "~/notes.txt": lines(450) });
const classify = (command, tool = "PowerShell") => classifyCall(repo, tool, { command });

test.each([
  ["cat big.txt", 600],
  ["Get-Content ~\\notes.txt", 450],
  ["Set-Location sub\ngc '.\\in side.txt' `\n -Tail 480", 480],
  ['(Get-Content big.txt)[0..449] -join "`n"', 450],
  ["[Console]::OutputEncoding=[System.Text.Encoding]::UTF8; $ErrorActionPreference = 'Stop'; gc big.txt", 600],
  ["Get-ChildItem; Write-Host 'big:'; gc big.txt; rg -n x small.txt; (gc big.txt).Count", 600],
  [`pwsh -NoProfile -ExecutionPolicy Bypass -Command "gc 'big.txt' -Head 400"`, 400],
  ["powershell.exe -nop -c 'gc big.txt | select -Skip 100'", 500, "Bash"],
])("%j only reads", async (command, count, ...[tool]) => {
  expect(await classify(command, tool)).toMatchObject({ acts: false, gate: "max_lines", size: { lines: count } });
});

test.each([
  "gc big.txt; npm test",
  "gc big.txt; git diff -- a",
  "gc big.txt; Remove-Item small.txt",
  "gc big.txt; gc small.txt > copy.txt",
  "gc big.txt 2> errors.txt",
  "gc big.txt; gc (Remove-Item small.txt)",
  'gc big.txt; echo "$(Remove-Item small.txt)"',
  'gc big.txt; "$(Remove-Item small.txt)"',
  "gc big.txt; $x = Remove-Item small.txt",
  "gc big.txt; $env:MODE = 'x'",
  "gc big.txt; (Get-Item small.txt).Delete()",
  "gc big.txt; (Get-Item small.txt).IsReadOnly = $true",
  "gc big.txt; ls | Select-String { Remove-Item $_ }",
  "gc big.txt; if (Test-Path absent) { Remove-Item small.txt }",
  "gc big.txt; .\\build.ps1",
  "gc big.txt; pwsh -File build.ps1",
  "gc big.txt || make",
  "gc big.txt &",
  "gc big.txt | Tee-Object copy.txt",
  "gc big.txt | Set-Content copy.txt",
  "gc big.txt | ForEach-Object { $_ }",
  "gc big.txt | Measure-Object",
  "gc big.txt | Select-Object Length",
  "gc big.txt > $null",
  "(gc big.txt) > copy.txt",
  "(gc big.txt).Count",
  "$text = gc big.txt",
  "gc big.txt -Wait",
  "gc big.txt -t 500",
  "gc big.txt -TotalCount $unknown",
  "cd $unknown; gc big.txt",
  "$ErrorActionPreference = 'Stop'; gc absent; gc big.txt",
  "gc 'big.txt",
  "echo 'a; gc big.txt'",
  "echo a # ; gc big.txt",
  `gc /${repo.path("big.txt")}`,
  `gc big.txt ${"(".repeat(4000)}`,
  `gc big.txt; ${"'a' ".repeat(20_000)}`,
])("a command that may act, prints little or cannot be sized passes: %#", async (command) => {
  const { gate, acts } = await classify(command);
  expect({ command, isHeld: Boolean(gate && !acts) }).toEqual({ command, isHeld: false });
});

test("a denial suggests a PowerShell read that is within the limits, and comes once", async () => {
  const call = (command) => repo.hook(repo.payload("PowerShell", { command }));
  const { input } = callIn(call("Get-Content big.txt"), "PowerShell");
  expect(input.command).toBe(`Get-Content -LiteralPath '${repo.path("big.txt")}' | Select-Object -First 200`);
  expect(await classify(input.command)).toMatchObject({ gate: undefined, size: { lines: 200 } });
  expect(call("Get-Content big.txt")).toBeUndefined();
});

test("a file with CRLF and a byte-order mark is outlined with its true lines", () => {
  const text = program(30);
  const outlining = gated("mode: outline\n", { "app.py": `\uFEFF${text.replaceAll("\n", "\r\n")}` });
  const stdout = text.split("\n").slice(20).join("\r\n").trimEnd();
  const after = { hook_event_name: "PostToolUse", tool_response: { stdout } };
  const reply = outlining.reply(outlining.payload("PowerShell", { command: "gc app.py | select -Skip 20" }, after));
  expect(reply.hookSpecificOutput.updatedToolOutput.stdout).toContain("L21-38 def step_1(order)");
});

test.each([
  [codex, "C:\\work", "cat a", true],
  [codex, "/work", "cat a", false],
  [codex, "/work", "Get-Content a", true],
  [copilot, "C:\\work", "cat a", true],
  [claude, "C:\\work", "cat a", false],
])("the shell of a call named Bash follows from the client and its system: %#", (client, cwd, command, expected) => {
  const { request } = parseEvent(repo.payload("Bash", { command }, { cwd }), client, {});
  expect(Boolean(request.isPowerShell)).toBe(expected);
});

test.each([
  ["Set-Content a.py 'x'", ["a.py"]],
  ["set-content -LiteralPath 'it''s.py' -Value \"x`n\" -Encoding utf8", ["it's.py"]],
  ["@'\r\nx = 'y'\r\n'@ | Set-Content -Path .\\sub\\a.py -NoNewline; python a.py", ["./sub/a.py"]],
  ['$text = @"\nx\n"@\n$text | Out-File -Encoding utf8 "a b.py"', ["a b.py"]],
  ["'x' > a.py", ["a.py"]],
  ["'x' >> a.py", []],
  ["'x' | Out-File a.py -Append", []],
  ["Set-Content a.py 'x' -WhatIf", []],
  ["(gc a.py) -replace 'a','b' | Set-Content a.py", []],
  ['Set-Content a.py "$(gc a.py -Raw)x"', []],
  ["Set-Content $name 'x'", []],
])("%j replaces %j", (command, paths) => {
  expect(parseEvent(repo.payload("PowerShell", { command }), claude, {}).overwrites).toEqual(paths);
});

test.each([
  ["claude", ".claude/settings.json", "|PowerShell"],
  ["copilot-cli", ".github/hooks/preToolUse.json", "|powershell"],
])("setup adds the tool to %s's earlier matchers", (client, file, name) => {
  const installed = setup(new Repo(), client, { mode: "outline" });
  const current = installed.read(file);
  expect(current.split(name)).toHaveLength(3);
  installed.edit(file, (text) => text.replaceAll(name, ""));
  expect(setup(installed, client).read(file)).toBe(current);
});
