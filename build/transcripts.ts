/**
 * Claude Code transcripts for the benchmark. The mix of the made-up ones follows public ones from early 2026: 17 KB and five
 * rows a request, a fifth of the bytes on rows with usage, and one large read in forty requests.
 */
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Fields } from "../src/lib/values.ts";

const REQUESTS = 70;
const LINE = '\tif err := store.Save(ctx, "key"); err != nil {\n';

/** With `source`, a folder of real transcripts, copies of those with fresh ids take the place of the made-up ones. */
export function writeTranscripts(home: string, bytes: number, source?: string): void {
  const folder = join(home, ".claude", "projects", "-repo");
  mkdirSync(folder, { recursive: true });
  const originals = source
    ? [...new Bun.Glob("**/*.jsonl").scanSync({ cwd: source, absolute: true, dot: true })].sort()
    : [];
  if (source && originals.length === 0) throw new Error(`${source} has no transcripts`);
  for (let index = 0, written = 0; written < bytes; index++) {
    const original = originals[index % originals.length];
    const text = original ? copyOf(original, Math.floor(index / originals.length)) : madeUp(index);
    writeFileSync(join(folder, `conversation-${index}.jsonl`), text, { flush: true });
    written += Buffer.byteLength(text);
  }
}

function copyOf(path: string, copy: number): string {
  return readFileSync(path, "utf8").replace(/"(msg|req)_/g, `$&${copy}-`);
}

function madeUp(conversation: number): string {
  const rows = Array.from({ length: REQUESTS }, (_, request) => rowsOf(conversation, request)).flat();
  return rows.map((row) => `${JSON.stringify(row)}\n`).join("");
}

function rowsOf(conversation: number, request: number): Fields[] {
  const id = `${conversation}_${request}`;
  const row = (type: string, fields: Fields): Fields => ({
    parentUuid: crypto.randomUUID(),
    isSidechain: false,
    cwd: "/repo",
    sessionId: `conversation-${conversation}`,
    version: "2.1.33",
    type,
    ...fields,
    uuid: crypto.randomUUID(),
    timestamp: new Date(Date.UTC(2026, 0, 1 + (conversation % 90), 9, request)).toISOString(),
  });
  const usage = {
    input_tokens: 3,
    cache_creation_input_tokens: 2000,
    cache_read_input_tokens: 20_000 + 2000 * request,
    output_tokens: 90,
  };
  const answer = (block: Fields): Fields =>
    row("assistant", {
      message: { model: "claude-opus-4-6", id: `msg_${id}`, role: "assistant", content: [block], usage },
      requestId: `req_${id}`,
    });
  const filePath = `/repo/file-${request}.go`;
  const content = LINE.repeat(request % 40 === 5 ? 900 : 70);
  return [
    answer({ type: "thinking", thinking: "A thought. ".repeat(180) }),
    answer({ type: "tool_use", id: `toolu_${id}`, name: "Read", input: { file_path: filePath } }),
    row("progress", { data: { type: "hook_progress", command: "true" } }),
    row("progress", { data: { type: "bash_progress", output: LINE.repeat(60) } }),
    row("user", {
      message: { role: "user", content: [{ tool_use_id: `toolu_${id}`, type: "tool_result", content }] },
      toolUseResult: { type: "text", file: { filePath, content } },
    }),
  ];
}
