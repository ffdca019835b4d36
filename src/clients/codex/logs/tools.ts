/** Pairs a rollout's tool calls with their results. Every way of running a command becomes a `bash` call. */
import { fileURLToPath } from "node:url";
import type { LogEvent, ToolCall, ToolUse } from "../../../core/logs.ts";
import { attempt } from "../../../lib/errors.ts";
import { sum } from "../../../lib/statistics.ts";
import { asFields, asList, asText, dig, type Fields } from "../../../lib/values.ts";
import { textIn } from "../../shared/conventions.ts";
import { decodeText, isText, type RowText, readOpening } from "../../shared/logs/texts.ts";
import { addResult, describeCall, forgetInputs, forgetTexts, type PendingCalls } from "../../shared/logs/tool-calls.ts";
import { codexTail } from "../rows.ts";
import { CODEX_TOOLS, SCRIPT_TOOLS, SHELL_TOOLS } from "../tools.ts";

type ToolEvent = Extract<LogEvent, { kind: "tool" }>;

/** The lines that the client puts before a command's output. */
const HEADER = /^(?:.+\n){1,6}?Output:\n/;
const HEADER_LENGTH = 200;
const SCRIPT_ERROR = "Script error:\n";

export class ToolCalls {
  private pending: PendingCalls = new Map();
  /** The commands that scripts have run since the last script's result, each with all that it printed. */
  private executed: ToolEvent[] = [];
  /** The commands that outlived their call, by session. `write_stdin` gets the rest of their output. */
  private running = new Map<string, ToolCall>();

  /** Drops the inputs and outputs of pending calls, so that the state can be saved. */
  forgetTexts(): this {
    this.pending = forgetInputs(this.pending);
    this.running = forgetInputs(this.running);
    this.executed = this.executed.map(forgetTexts);
    return this;
  }

  readItem(item: Fields): LogEvent[] {
    const type = `${item.type}`;
    if (type.endsWith("_call") && item.call_id) this.pending.set(item.call_id, this.readCall(item));
    if (!type.endsWith("_output")) return [];
    const call = this.pending.get(item.call_id) ?? describeCall(CODEX_TOOLS, `${item.call_id}`, "exec", {}, undefined);
    this.pending.delete(item.call_id);
    return this.finishCall(call, readOutput(item)).map((use) => ({ kind: "tool", use }));
  }

  /**
   * Reads the client's record of a command or an edit that a script made. The model's direct calls are read elsewhere.
   */
  readExecution(row: Fields): LogEvent[] {
    const item = asFields(dig(row, "payload", "item"));
    if (this.pending.has(item.id)) return [];
    const id = `${item.id}`;
    if (item.type === "CommandExecution" && !this.running.has(`${item.process_id}`)) {
      const cwd = attempt(() => fileURLToPath(`${item.cwd}`)) ?? asText(item.cwd);
      const call = describeCall(CODEX_TOOLS, id, "bash", { command: readCommandText(item.command) }, cwd);
      this.executed.push({ kind: "tool", use: addResult(call, textIn(item.aggregated_output), item.exit_code !== 0) });
    }
    return codexTail.editedPaths(row).map((path) => ({
      kind: "tool",
      use: addResult(describeCall(CODEX_TOOLS, id, "edit", { path }, undefined), ""),
    }));
  }

  private readCall(item: Fields): ToolCall {
    const name = asText(item.name) ?? `${item.type}`.replace(/_call$/, "");
    const given = item.arguments ?? item.action;
    const input = asFields(typeof given === "string" ? attempt(() => JSON.parse(given)) : given);
    const [id, cwd] = [`${item.call_id}`, asText(input.workdir ?? input.working_directory)];
    const describe = (tool: string, own = input): ToolCall => describeCall(CODEX_TOOLS, id, tool, own, cwd);
    if (SHELL_TOOLS.includes(name)) return describe("bash", { command: readCommandText(input.cmd ?? input.command) });
    if (name === "write_stdin") return { ...(this.running.get(`${input.session_id}`) ?? describe(name)), id };
    if (name === "apply_patch") return describe(name, { command: item.input ?? input.input });
    if (name === "spawn_agent") {
      // A worker's rollout names the call that started it by its task or, in older versions, by its own thread.
      return { ...describe(name), id: asText(input.task_name) ?? id, agent: asText(input.agent_type) ?? "default" };
    }
    const server = asText(item.namespace);
    return describe(server?.startsWith("mcp__") ? `${server.replace(/__$/, "")}__${name}` : name);
  }

  private finishCall(call: ToolCall, output: RowText): ToolUse[] {
    if (SCRIPT_TOOLS.includes(call.tool)) return this.finishScript(call, output.toString());
    if (call.agent) {
      const thread = attempt(() => JSON.parse(output.toString()).agent_id);
      return [{ ...addResult(call, output), id: asText(thread) ?? call.id }];
    }
    if (call.tool !== "bash" && call.tool !== "apply_patch") return [addResult(call, output)];
    const opening = readOpening(output, HEADER_LENGTH);
    const wrapped = opening.startsWith('{"output":') ? attempt(() => JSON.parse(output.toString())) : undefined;
    // Some versions start the header with the whole command.
    const header =
      HEADER.exec(opening)?.[0] ?? ((opening.startsWith("Command: ") && HEADER.exec(output.toString())?.[0]) || "");
    const session = header.match(/session ID (\d+)/)?.[1];
    if (session) this.running.set(session, call);
    const status = dig(wrapped, "metadata", "exit_code") ?? header.match(/(?:Exit code:|with code) (-?\d+)/)?.[1];
    const printed = typeof output === "string" ? output.slice(header.length) : undefined;
    return [addResult(call, output, Number(status ?? 0) !== 0, wrapped ? textIn(wrapped.output) : printed)];
  }

  /**
   * Ends a script. The model gets only what it prints, which is divided among its commands by the size of their
   * outputs.
   */
  private finishScript(call: ToolCall, output: string): ToolUse[] {
    const commands = this.executed.map(({ use }) => use);
    this.executed = [];
    // A hook's reply in place of a command's output appears as the script's error.
    const errorAt = output.lastIndexOf(SCRIPT_ERROR);
    const error = errorAt < 0 ? [] : [addResult(call, output.slice(errorAt + SCRIPT_ERROR.length))];
    const printed = (errorAt < 0 ? output : output.slice(0, errorAt)).replace(HEADER, "");
    if (errorAt >= 0 && printed.trim() === "") return error;
    if (commands.length === 0) return [addResult(call, printed), ...error];

    const total = sum(commands.map((command) => command.output.length + 1));
    let before = 0;
    const shares = commands.map((command) => {
      const start = Math.round((printed.length * before) / total);
      before += command.output.length + 1;
      const share = printed.slice(start, Math.round((printed.length * before) / total));
      const text = typeof command.output === "string" ? command.output.slice(0, share.length) : undefined;
      return addResult(command, share, command.failed, text);
    });
    return [...shares, ...error];
  }
}

function readOutput({ tools, output }: Fields): RowText {
  if (tools) return JSON.stringify(tools);
  const content = dig(output, "content") ?? output;
  return isText(content)
    ? content
    : asList(content)
        .map((block) => decodeText(dig(block, "text")) ?? "")
        .join("");
}

/** A command is logged as text, or as the arguments of a program, which is usually a shell with `-c` or `-lc`. */
export function readCommandText(command: unknown): string | undefined {
  const words = asList(command);
  return asText(command) ?? asText(/^-(l?c|Command)$/.test(`${words.at(-2)}`) ? words.at(-1) : words.join(" "));
}
