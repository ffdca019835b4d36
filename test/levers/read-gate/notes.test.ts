import { expect, test } from "bun:test";
import { takeGateNotes } from "../../../src/levers/read-gate/notes.ts";
import { result } from "../../support/ledger.ts";
import { gated, lines, program } from "../../support/repo.ts";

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
