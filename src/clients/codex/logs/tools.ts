/** Pairs a rollout's tool calls with their results. Every way of running a command becomes a `bash` call. */
import { fileURLToPath } from "node:url";
import type { LogEvent, Pending, ToolUse } from "../../../core/logs.ts";
import { attempt } from "../../../lib/errors.ts";
import { sum } from "../../../lib/statistics.ts";
import { asFields, asList, asText, dig, type Fields } from "../../../lib/values.ts";
import { textIn } from "../../shared/conventions.ts";
import { codexTail } from "../rows.ts";

type Call = Omit<ToolUse, "output">;

const SHELL_TOOLS = ["exec_command", "shell", "shell_command", "local_shell", "container.exec"];
/** In code mode the model calls its tools from a script, which `exec` starts and `wait` follows. */
const SCRIPT_TOOLS = ["exec", "wait"];
/** The lines that the client puts before a command's output. */
const HEADER = /^(?:.+\n){1,6}?Output:\n/;
const SCRIPT_ERROR = "Script error:\n";

export class ToolCalls {
  private readonly pending: Pending = new Map();
  /** The commands that scripts have run since the last script's result, each with all that it printed. */
  private executed: ToolUse[] = [];
  /** Commands that outlived their call, by session. `write_stdin` gets the rest of their output. */
  private readonly running = new Map<string, Call>();

  readItem(item: Fields): LogEvent[] {
    const type = `${item.type}`;
    if (type.endsWith("_call") && item.call_id) this.pending.set(item.call_id, this.describeCall(item));
    if (!type.endsWith("_output")) return [];
    const call = this.pending.get(item.call_id) ?? { id: `${item.call_id}`, tool: "exec", input: {}, cwd: undefined };
    this.pending.delete(item.call_id);
    const output = item.tools ? JSON.stringify(item.tools) : textIn(dig(item, "output", "content") ?? item.output);
    return this.finishCall(call, output).map((use) => ({ kind: "tool", use }));
  }

  /** Takes the client's record of a command or an edit, unless the model called for it directly. */
  readExecution(row: Fields): LogEvent[] {
    const item = asFields(dig(row, "payload", "item"));
    if (this.pending.has(item.id)) return [];
    const id = `${item.id}`;
    if (item.type === "CommandExecution" && !this.running.has(`${item.process_id}`)) {
      const cwd = attempt(() => fileURLToPath(`${item.cwd}`)) ?? asText(item.cwd);
      const [input, output] = [{ command: commandOf(item.command) }, textIn(item.aggregated_output)];
      this.executed.push({ id, tool: "bash", input, cwd, output, failed: item.exit_code !== 0 });
    }
    return codexTail
      .editedPaths(row)
      .map((path) => ({ kind: "tool", use: { id, tool: "edit", input: { path }, cwd: undefined, output: "" } }));
  }

  private describeCall(item: Fields): Call {
    const name = asText(item.name) ?? `${item.type}`.replace(/_call$/, "");
    const given = item.arguments ?? item.action;
    const input = asFields(typeof given === "string" ? attempt(() => JSON.parse(given)) : given);
    const call = { id: `${item.call_id}`, tool: name, input, cwd: asText(input.workdir ?? input.working_directory) };
    if (SHELL_TOOLS.includes(name)) {
      return { ...call, tool: "bash", input: { command: commandOf(input.cmd ?? input.command) } };
    }
    if (name === "write_stdin") return { ...call, ...this.running.get(`${input.session_id}`), id: call.id };
    if (name === "apply_patch") return { ...call, input: { command: item.input ?? input.input } };
    if (name === "spawn_agent") return { ...call, agent: asText(input.agent_type) ?? "default" };
    const server = asText(item.namespace);
    return server?.startsWith("mcp__") ? { ...call, tool: `${server.replace(/__$/, "")}__${name}` } : call;
  }

  private finishCall(call: Call, output: string): ToolUse[] {
    if (SCRIPT_TOOLS.includes(call.tool)) return this.finishScript(call, output);
    if (call.agent) {
      const thread = attempt(() => JSON.parse(output).agent_id);
      return [{ ...call, id: asText(call.input.task_name ?? thread) ?? call.id, output }];
    }
    if (call.tool !== "bash" && call.tool !== "apply_patch") return [{ ...call, output }];
    const wrapped = output.startsWith('{"output":') ? attempt(() => JSON.parse(output)) : undefined;
    const header = output.match(HEADER)?.[0] ?? "";
    const session = header.match(/session ID (\d+)/)?.[1];
    if (session) this.running.set(session, call);
    const status = dig(wrapped, "metadata", "exit_code") ?? header.match(/(?:Exit code:|with code) (-?\d+)/)?.[1];
    const text = wrapped ? textIn(wrapped.output) : output.slice(header.length);
    return [{ ...call, output, text, failed: Number(status ?? 0) !== 0 }];
  }

  /** The model gets only what the script prints. That is shared among its commands by the size of their outputs. */
  private finishScript(call: Call, output: string): ToolUse[] {
    const commands = this.executed;
    this.executed = [];
    // What a hook said in place of a command's output is the script's error.
    const errorAt = output.lastIndexOf(SCRIPT_ERROR);
    const error = errorAt < 0 ? [] : [{ ...call, output: output.slice(errorAt + SCRIPT_ERROR.length) }];
    const printed = (errorAt < 0 ? output : output.slice(0, errorAt)).replace(HEADER, "");
    if (errorAt >= 0 && printed.trim() === "") return error;
    if (commands.length === 0) return [{ ...call, output: printed }, ...error];

    const total = sum(commands.map((command) => command.output.length + 1));
    let before = 0;
    const shares = commands.map((command) => {
      const start = Math.round((printed.length * before) / total);
      before += command.output.length + 1;
      const share = printed.slice(start, Math.round((printed.length * before) / total));
      return { ...command, output: share, text: command.output.slice(0, share.length) };
    });
    return [...shares, ...error];
  }
}

/** A command is logged as text, or as the arguments of a program, which is usually a shell with `-c` or `-lc`. */
export function commandOf(command: unknown): string | undefined {
  const words = asList(command);
  return asText(command) ?? asText(/^-(l?c|Command)$/.test(`${words.at(-2)}`) ? words.at(-1) : words.join(" "));
}
