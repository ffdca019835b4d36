import { expect, test } from "bun:test";
import { claude } from "../../../src/clients/claude/client.ts";
import { codex } from "../../../src/clients/codex/client.ts";
import { createNoteTaker } from "../../../src/levers/read-gate/note-taker.ts";
import { partOf, request, result } from "../../support/ledger.ts";
import { gated, lines, program } from "../../support/repo.ts";

const takeGateNotes = createNoteTaker();
await takeGateNotes.prepare();

const noteOf = (message) => takeGateNotes()({ event: result("exec", {}, message), cwd: "/" });

test.each(["a.py", 'odd, "name" and more.py'])("our own messages about %s are noted with its path", (name) => {
  const files = { [name]: program(30), "b.py": lines(20) };
  const denying = gated(undefined, files);
  expect(noteOf(denying.readFile(name))).toEqual({ kind: "hold", remedy: "redirect", paths: [denying.path(name)] });
  const both = noteOf(denying.bash(`cat b.py '${name}'`, { session_id: "other" }));
  expect(both.paths).toEqual([denying.path(name), denying.path("b.py")]);

  const outlining = gated("mode: outline\n", files);
  const after = { hook_event_name: "PostToolUse", tool_response: { stdout: files[name].trimEnd(), stderr: "" } };
  const payload = outlining.payload("Bash", { command: `cat '${name}'` }, after);
  const reply = outlining.reply(payload, { env: { AI_AGENT: "claude-code_9-0-0" } });
  const outline = reply.hookSpecificOutput.updatedToolOutput.stdout;
  expect(noteOf(outline)).toEqual({ kind: "hold", remedy: "outline", paths: [outlining.path(name)] });
});

test.each([
  [claude, "PowerShell"],
  [codex, "bash"],
])("a PowerShell read in a log from Windows is noted with the path that a file read has: %#", (client, tool) => {
  const commands = ["Get-Content .\\src\\a.go", "cd src; (gc 'a.go')[0..599]", "type D:/work/src/a.go | select -f 600"];
  const events = commands.map((command) => result(tool, { command }, lines(600)));
  const all = [request("1", 100, 0, 1), ...events, request("2", 100, 100, 1)];
  const { steps } = partOf(all, { client, cwd: "D:\\work", noteTakers: { read_gate: takeGateNotes } }).threads[0];
  const note = { kind: "read", via: "shell", paths: ["D:\\work\\src\\a.go"], lines: 600, acts: false };
  expect(steps[0].added.map(({ notes }) => notes.read_gate)).toMatchObject([note, note, note]);
});
