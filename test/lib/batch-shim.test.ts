import { expect, test } from "bun:test";
import { join } from "node:path";
import { bypassBatchShim } from "../../src/lib/batch-shim.ts";
import { Repo } from "../support/repo.ts";

const PROMPT = 'Say "done",\nat 100%';

function bypass(lastLine) {
  const repo = new Repo({ "npm/client.cmd": `@ECHO off\r\nIF EXIST "%dp0%\\node.exe" (\r\n)\r\n${lastLine}\r\n` });
  repo.fakeClient("node", "v20");
  const command = bypassBatchShim([repo.path("npm/client.cmd"), PROMPT], repo.env);
  return command.map((word) => word.replace(join(repo.bin, "/"), "").replace(join(repo.root, "/"), ""));
}

test.each([
  ["npm's for a program", '"%dp0%\\node_modules\\a\\claude.exe"   %*', ["npm/node_modules/a/claude.exe"]],
  [
    "npm's for a script",
    'endLocal & "%_prog%"  "%dp0%\\node_modules\\a\\codex.js" %*',
    ["node", "npm/node_modules/a/codex.js"],
  ],
  ["pnpm's", '"%~dp0\\node.exe"  "%~dp0\\..\\global\\codex.js" %*', ["node", "global/codex.js"]],
  ["one of the user's own", "call elsewhere.exe --flag %*", ["npm/client.cmd"]],
])("a batch file like %s leads to the right program", (_, line, program) => {
  expect(bypass(line)).toEqual([...program, PROMPT]);
});
