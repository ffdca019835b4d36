/**
 * Logs for the benchmark. The made-up ones are Claude Code's, and their mix follows public ones from early 2026: 17 KB
 * and five rows a request, a fifth of the bytes on rows with usage, and one large read in forty requests.
 */
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Fields } from "../src/lib/values.ts";

const REQUESTS = 70;
const LINE = '\tif err := store.Save(ctx, "key"); err != nil {\n';

/** The part of a log's path that starts at its client's folder. */
const IN_HOME = /\.(claude|codex|copilot)[\\/].*/;
/** Matches the part of a UUID that a copy changes. The first parts can hold a time, which a copy must keep. */
const UUID_END = /(?<=-[\da-f]{4}-[\da-f]{4}-)[\da-f]{4}(?=[\da-f]{8})/g;
/** A copy changes the milliseconds, since ccusage counts Codex requests with the same time and tokens as one. */
const MILLISECONDS = /(?<=:\d\d\.)\d{3}(?=Z")/g;

/**
 * Fills a home with logs, and returns their paths. With `source`, a folder that holds homes with real logs, copies of
 * those with fresh ids take the place of the made-up ones.
 */
export function writeTranscripts(home: string, bytes: number, source?: string): string[] {
  const found = source ? [...new Bun.Glob("**/*.jsonl").scanSync({ cwd: source, absolute: true, dot: true })] : [];
  // The logs are sorted by hash, so that a last, partial copy has each client's share of them.
  const originals = found.filter((path) => IN_HOME.test(path)).sort((a, b) => Bun.hash.crc32(a) - Bun.hash.crc32(b));
  if (source && originals.length === 0)
    throw new Error(`${source} has no .claude, .codex or .copilot folder with logs`);
  const paths: string[] = [];
  for (let index = 0, written = 0; written < bytes; index++) {
    const original = originals[index % originals.length];
    const [name, text] = original
      ? copyLog(original, Math.floor(index / originals.length))
      : [`.claude/projects/-repo/conversation-${index}.jsonl`, madeUp(index)];
    const path = join(home, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    paths.push(path);
    written += Buffer.byteLength(text);
  }
  return paths;
}

/** A name with no UUID in it gets the copy's number. */
function copyLog(path: string, copy: number): [name: string, text: string] {
  const renew = (text: string): string => text.replace(UUID_END, copy.toString(16).padStart(4, "0"));
  const name = path.match(IN_HOME)?.[0] ?? "";
  return [
    name.match(UUID_END) ? renew(name) : name.replace(/(\/events)?\.jsonl$/, `-${copy}$&`),
    renew(readFileSync(path, "utf8"))
      .replace(/"(msg|req|resp)_/g, `$&${copy}-`)
      .replace(MILLISECONDS, (digits) => `${1000 + Number(digits) + copy}`.slice(-3)),
  ];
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
