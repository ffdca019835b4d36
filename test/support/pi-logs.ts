/** Made-up sessions of pi. */
import { join } from "node:path";

const START = Date.UTC(2026, 11, 1, 9);

export const usageOf = (input, cacheRead = 0, cacheWrite = 0, output = 10, cost = {}) => ({
  input,
  output,
  cacheRead,
  cacheWrite,
  cost: { total: 0, ...cost },
});

export class PiSession {
  rows = [];
  leaf = null;

  constructor(id, cwd = "/work", time = START) {
    Object.assign(this, { id, cwd, time });
    this.header = { type: "session", version: 3, id, timestamp: new Date(time).toISOString(), cwd };
  }

  get name() {
    return `${this.header.timestamp.replace(/[:.]/g, "-")}_${this.id}`;
  }

  get text() {
    return [this.header, ...this.rows].map((row) => `${JSON.stringify(row)}\n`).join("");
  }

  /** For `Repo.write`. */
  file(folder = "~/.pi/agent/sessions/--work--") {
    return { [join(folder, `${this.name}.jsonl`)]: this.text };
  }

  add(type, fields) {
    const id = Bun.hash.crc32(`${this.id} ${this.rows.length}`).toString(16);
    this.time += 1000;
    this.rows.push({ type, id, parentId: this.leaf, timestamp: new Date(this.time).toISOString(), ...fields });
    this.leaf = id;
    return this;
  }

  message(role, fields) {
    return this.add("message", { message: { role, ...fields, timestamp: this.time } });
  }

  prompt(text = "Go on.") {
    return this.message("user", { content: [{ type: "text", text }] });
  }

  answer(usage, fields = {}) {
    const content = [{ type: "text", text: "Done." }];
    const model = { provider: "anthropic", model: "claude-sonnet-5-5" };
    return this.message("assistant", { content, ...model, usage, stopReason: "stop", ...fields });
  }

  call(usage, name, input, text, result = {}) {
    const id = `call-${this.id}-${this.rows.length}`;
    this.answer(usage, { content: [{ type: "toolCall", id, name, arguments: input }], stopReason: "toolUse" });
    return this.message("toolResult", { toolCallId: id, toolName: name, content: [{ type: "text", text }], ...result });
  }

  fork(id) {
    const fork = new PiSession(id, this.cwd, this.time + 1000);
    fork.header.parentSession = `${this.name}.jsonl`;
    return Object.assign(fork, { rows: [...this.rows], leaf: this.leaf });
  }
}
