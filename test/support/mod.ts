/** Our mod in the real Claude Code, with a scripted stand-in for the binary. */
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MOD_TEXT } from "../../src/clients/claude/mod/embedded.ts";

/** Claude Code loads a plugin from a folder among the user's skills. */
export function installMod(repo, text = MOD_TEXT) {
  const folder = "~/.claude/skills/mod-under-test";
  return repo.write({
    [`${folder}/.claude-plugin/plugin.json`]: JSON.stringify({ name: "mod-under-test" }),
    [`${folder}/hooks/hooks.json`]: JSON.stringify({ modules: ["./register.js"] }),
    [`${folder}/hooks/register.js`]: text,
  });
}

/** Puts a script in the binary's place, or nothing at all. */
export function replaceBinary(repo, script) {
  const path = join(repo.bin, "token-optimizer");
  rmSync(path);
  if (script) writeFileSync(path, script, { mode: 0o755 });
}

/**
 * `answer` gets an event's facts and those of all earlier events, and returns effects. It runs in another process, so
 * it can use nothing around it. The function that is returned lists the payloads so far.
 */
export function scriptBinary(repo, answer) {
  const record = join(repo.folder, "events.jsonl");
  const list = (text) =>
    text
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  replaceBinary(
    repo,
    `#!${process.execPath}
const fs = require("node:fs"), record = ${JSON.stringify(record)};
fs.appendFileSync(record, fs.readFileSync(0, "utf8") + "\\n");
const earlier = (${list})(fs.readFileSync(record, "utf8")).map(({ facts }) => facts);
console.log(JSON.stringify({ effects: (${answer})(earlier.pop(), earlier) ?? [] }));`,
  );
  return () => (existsSync(record) ? list(readFileSync(record, "utf8")) : []);
}
