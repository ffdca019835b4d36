/**
 * pi's logs for the benchmark, in the form that pi 1.11 writes. Their texts are cut from this project's source and
 * manual, so they have the escapes and the other characters of real ones. Some sessions branch, and some are forks.
 */
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Fields } from "../src/lib/values.ts";

const ROOT = join(import.meta.dir, "..");
const [MODEL, PROVIDER] = ["claude-sonnet-5-5", "anthropic"];
const CACHE_MILLISECONDS = 300_000;
const FORK_SHARE = 0.05;
const BRANCH_SHARE = 0.05;

/** Returns the paths of the logs. */
export function writePiLogs(home: string, megabytes: number): string[] {
  const folder = join(home, ".pi", "agent", "sessions", "--repo--");
  mkdirSync(folder, { recursive: true });
  const writer = new SessionWriter();
  const paths: string[] = [];
  for (let written = 0; written < megabytes * 1e6; ) {
    const parentSession = writer.draw() < FORK_SHARE ? paths.at(-1) : undefined;
    const timestamp = writer.start(Date.UTC(2026, 9, 1) + paths.length * 7_200_000, parentSession !== undefined);
    const header = { type: "session", version: 3, id: crypto.randomUUID(), timestamp, cwd: "/repo", parentSession };
    for (let turns = Math.ceil(30 * writer.draw() ** 2); turns > 0; turns--) writer.addTurn();
    const text = `${[JSON.stringify(header), ...writer.rows].join("\n")}\n`;
    paths.push(join(folder, `${timestamp.replace(/[:.]/g, "-")}_${header.id}.jsonl`));
    writeFileSync(paths.at(-1) as string, text);
    written += Buffer.byteLength(text);
  }
  return paths;
}

class SessionWriter {
  rows: string[] = [];
  private readonly code = readAll("src/**/*.ts");
  private readonly prose = readAll("docs/*.md");
  private seed = 1;
  private count = 0;
  private time = 0;
  /** The latest row, the tokens in its context and how many of those are cached; and the same before the latest turn. */
  private leaf = { id: null as string | null, tokens: 0, cached: 0 };
  private turnStart = this.leaf;

  /** A number from 0 up to 1, the same in every run. */
  draw(): number {
    this.seed = (this.seed * 48_271) % 2_147_483_647;
    return this.seed / 2_147_483_647;
  }

  /** A fork keeps the rows of the session before it. Returns the time for the header. */
  start(time: number, isFork: boolean): string {
    this.time = Math.max(time, isFork ? this.time : 0);
    const timestamp = new Date(this.time).toISOString();
    if (isFork) return timestamp;
    this.rows = [];
    this.leaf = { id: null, tokens: 0, cached: 0 };
    this.addRow({ type: "model_change", provider: PROVIDER, modelId: MODEL });
    const toolsAdded = ["read", "bash", "edit", "write"].map((name) => ({
      name,
      description: this.prose.slice(0, 400),
      parameters: { type: "object", properties: { path: { type: "string", description: this.prose.slice(0, 300) } } },
    }));
    const sections = { preamble: this.prose.slice(0, 2500), project_context: this.prose.slice(2500, 5000) };
    this.addMessage({ role: "system", content: "", sections, toolsAdded }, 8000);
    this.turnStart = this.leaf;
    return timestamp;
  }

  addTurn(): void {
    if (this.draw() < BRANCH_SHARE) this.leaf = this.turnStart;
    this.turnStart = this.leaf;
    const pause = Math.floor(3 * CACHE_MILLISECONDS * this.draw() ** 3);
    this.time += pause;
    if (pause > CACHE_MILLISECONDS) this.leaf = { ...this.leaf, cached: 0 };
    const text = this.cut(this.prose, 1000);
    this.addMessage({ role: "user", content: [{ type: "text", text }] }, text.length);
    for (let calls = Math.floor(30 * this.draw() ** 2); calls > 0; calls--) this.addCall();
    this.addAnswer({ type: "text", text: this.cut(this.prose, 4000) }, "stop");
  }

  private addCall(): void {
    const { name, input, text, details } = this.drawCall();
    const id = `toolu_${this.count.toString(36).padStart(24, "0")}`;
    this.addAnswer({ type: "toolCall", id, name, arguments: input }, "toolUse");
    const content = [{ type: "text", text }];
    this.addMessage(
      { role: "toolResult", toolCallId: id, toolName: name, content, details, isError: false },
      text.length,
    );
  }

  private drawCall(): { name: string; input: Fields; text: string; details?: Fields } {
    const [kind, path] = [this.draw(), `src/file-${Math.floor(200 * this.draw())}.ts`];
    if (kind < 0.35) return { name: "read", input: { path }, text: this.cut(this.code, 30_000) };
    if (kind < 0.8)
      return { name: "bash", input: { command: `rg -n export ${path}` }, text: this.cut(this.code, 8000) };
    const [oldText, newText] = [this.cut(this.code, 1500), this.cut(this.code, 3000)];
    const details = { diff: oldText + newText, firstChangedLine: 12 };
    return { name: "edit", input: { path, edits: [{ oldText, newText }] }, text: `Edited ${path}.`, details };
  }

  private addAnswer(block: Fields, stopReason: string): void {
    const thinking = this.draw() < 0.5 ? this.cut(this.prose, 2000) : "";
    const thought = { type: "thinking", thinking, thinkingSignature: Buffer.from(thinking).toString("base64") };
    const characters = JSON.stringify(block).length + thinking.length;
    const { tokens, cached } = this.leaf;
    const counts = { input: 3, output: Math.ceil(characters / 3), cacheRead: cached, cacheWrite: tokens - cached };
    const [input, output, cacheRead, cacheWrite] = [
      6e-6,
      counts.output * 1e-5,
      cached * 1e-7,
      counts.cacheWrite * 2.5e-6,
    ];
    const total = input + output + cacheRead + cacheWrite;
    const cost = { input, output, cacheRead, cacheWrite, total, totalFromProvider: false };
    this.leaf = { ...this.leaf, cached: tokens };
    const message = {
      role: "assistant",
      content: thinking ? [thought, block] : [block],
      api: "anthropic-messages",
      provider: PROVIDER,
      model: MODEL,
      usage: { ...counts, totalTokens: tokens + 3 + counts.output, cost, cacheWrite1h: 0 },
      stopReason,
      responseId: `msg_${this.count.toString(36).padStart(24, "0")}`,
      durationMs: 4000,
      thinkingLevel: "medium",
    };
    this.addMessage(message, characters);
  }

  private addMessage(message: Fields, characters: number): void {
    this.addRow({ type: "message", message: { ...message, timestamp: this.time } });
    this.leaf.tokens += Math.ceil(characters / 3);
  }

  private addRow({ type, ...fields }: Fields): void {
    const id = Bun.hash
      .crc32(`${this.count++}`)
      .toString(16)
      .padStart(8, "0");
    this.time += Math.ceil(8000 * this.draw());
    const timestamp = new Date(this.time).toISOString();
    this.rows.push(JSON.stringify({ type, id, parentId: this.leaf.id, timestamp, ...fields }));
    this.leaf = { ...this.leaf, id };
  }

  /** Cuts a random piece from a text. Most pieces are far shorter than the limit, `most`. */
  private cut(text: string, most: number): string {
    const start = Math.floor((text.length - most) * this.draw());
    return text.slice(start, start + 20 + Math.floor(most * this.draw() ** 3));
  }
}

function readAll(glob: string): string {
  const paths = [...new Bun.Glob(glob).scanSync({ cwd: ROOT, absolute: true })].sort();
  return paths.map((path) => readFileSync(path, "utf8")).join("\n");
}
