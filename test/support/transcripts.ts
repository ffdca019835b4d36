/** Made-up logs in each client's format. */

export const OPUS = "claude-opus-5-6";
export const TIME = "2026-12-01T12:00:00.000Z";
export const jsonl = (rows) =>
  `${rows.map((row) => (typeof row === "string" ? row : JSON.stringify(row))).join("\n")}\n`;

export const usage = (input, write = 0, read = 0, output = 0) => ({
  input_tokens: input,
  cache_creation_input_tokens: write,
  cache_read_input_tokens: read,
  output_tokens: output,
});

export const answer = (id, used, { model = OPUS, content = [], ...row } = {}) => ({
  type: "assistant",
  timestamp: TIME,
  message: { id, model, usage: used, content },
  ...row,
});

/** Writes a Claude Code transcript. Its rows get the repository as their folder unless they name one. */
export function claudeLog(repo, name, rows) {
  const placed = rows.map((row) => (typeof row === "string" ? row : { cwd: repo.root, ...row }));
  return repo.write({ [`~/.claude/projects/-repo/${name}.jsonl`]: jsonl(placed) });
}

/** A conversation that grows as a real one does: each request writes to the cache what the last one added. */
export class Conversation {
  rows = [];
  context = 0;
  added = 20_000;

  constructor(repo, session, model = OPUS) {
    Object.assign(this, { repo, session, model });
  }

  request(content = []) {
    const id = `${this.session}-${this.rows.length}`;
    this.rows.push(answer(id, usage(0, this.added, this.context, 100), { model: this.model, content }));
    this.context += this.added;
    this.added = 100;
    return this;
  }

  idle(requests) {
    for (let count = 0; count < requests; count++) this.request();
    return this;
  }

  call(name, input, content) {
    this.lastCall = `call-${this.session}-${this.rows.length}`;
    this.request([{ type: "tool_use", id: this.lastCall, name, input }]);
    this.rows.push({
      type: "user",
      message: { content: [{ type: "tool_result", tool_use_id: this.lastCall, content }] },
    });
    this.added += Math.round(content.length / 2.4);
    return this;
  }

  read = (name, content, range = {}) => this.call("Read", { file_path: this.repo.path(name), ...range }, content);
  edit = (name) => this.call("Edit", { file_path: this.repo.path(name) }, "Edited.");

  /** A read that the real hook denies. */
  denied(name) {
    return this.read(name, `PreToolUse:Read hook error: ${this.repo.readFile(name, {}, { session_id: this.session })}`);
  }

  delegate(prompt, model, used) {
    this.call("Agent", { subagent_type: "platform-bulk-reader", prompt }, "The worker's answer.");
    const name = `${this.session}/subagents/agent-${this.rows.length}`;
    const meta = { agentType: "platform-bulk-reader", toolUseId: this.lastCall };
    this.repo.write({ [`~/.claude/projects/-repo/${name}.meta.json`]: JSON.stringify(meta) });
    claudeLog(this.repo, name, [answer(name, used, { model, isSidechain: true })]);
    return this;
  }

  compact() {
    this.rows.push({ type: "system", subtype: "compact_boundary" });
    return this;
  }

  save = () => claudeLog(this.repo, this.session, this.rows);
}

export const codexMeta = (cwd, id, session = id) => ({
  type: "session_meta",
  payload: { id, session_id: session, cwd, source: id === session ? "exec" : { subagent: { thread_spawn: {} } } },
});

export const codexLogs = (response_id, thread_id, session_id, used, model = "gpt-6.2-sol") => ({
  timestamp: TIME,
  type: "token_usage_record",
  payload: { response_id, thread_id, session_id, model, usage: used, thread_token_usage: { input_tokens: 999_999 } },
});

/** Four conversations that grow to 360,000 tokens and stay long, so that compacting earlier pays. */
export function withLongConversations(repo) {
  for (const session of ["a", "b", "c", "d"]) {
    const conversation = new Conversation(repo, session);
    for (let count = 0; count < 340; count++) conversation.request().added = 1000;
    conversation.save();
  }
  return repo;
}
