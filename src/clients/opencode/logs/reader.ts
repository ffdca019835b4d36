/** Turns the messages of one session into events. A subagent's session is a thread of its parent's conversation. */
import type { ContextText, LogEvent, SizedText, UsageRecord } from "../../../core/logs.ts";
import { contextAfter, promptSize, type Tokens } from "../../../core/prices.ts";
import { asAmount, asFields, asList, asText, dig, type Fields } from "../../../lib/values.ts";
import { addQuote } from "../../shared/logs/quotes.ts";
import { decodeText, isText, joinTexts, measureValue } from "../../shared/logs/texts.ts";
import { addResult, describeCall } from "../../shared/logs/tool-calls.ts";
import { findSubagent, findTools } from "../tools.ts";
import { countTokens, DISJOINT, type DoubleCounting, findBilling, findCounting, identifyModel } from "./usage.ts";

export interface SessionFacts {
  id: string;
  parent: string | undefined;
  directory: string | undefined;
  version: string | undefined;
  created: number;
  /** 2.x's count of all that it spent, in the form of a message. */
  totals?: RowUsage;
  /** The totals leave out the requests that a fork copied. That holds for a fork made by 2.x, but not by 1.x. */
  totalsLackCopies?: boolean;
}

/** All that the reader must remember of a session. It holds no text. */
export interface MessageReaderState {
  brokenRows: number;
  unknownRows: number;
  /** The part of the session's totals that records have been given for. */
  counted: { tokens: Tokens; usd: number };
  /** How many records have been given for what the totals hold beyond the rows. */
  remainders?: number;
  /** The latest request that added to the session's context. */
  latest?: AnswerFacts;
  /** The trigger of the compaction that the user or the client has asked for. */
  trigger?: "auto" | "manual";
}

/** The `tokens` and `cost` of a row. */
type RowUsage = Fields;

interface AnswerFacts {
  provider: string | undefined;
  model: string;
  agent: string | undefined;
  effort: string | undefined;
  sent: number;
  time: number;
}

const UNITS = ["input", "cacheWrite", "cacheRead", "output"] as const;
/** A title's request holds the first prompt, and little else. A larger remainder is of reverted or retried requests. */
const LARGEST_TITLE = { prompt: 8000, output: 1000 };
/** The rows of 2.x that add nothing to a context. */
const SILENT_TYPES = new Set(["agent-switched", "model-switched", "location-switched"]);

export class MessageReader {
  private readonly thread: string | undefined;
  private setup = "";

  constructor(
    private readonly session: SessionFacts,
    private readonly emit: (event: LogEvent) => void,
    readonly state: MessageReaderState = {
      brokenRows: 0,
      unknownRows: 0,
      counted: { tokens: countTokens({}), usd: 0 },
    },
  ) {
    this.thread = session.parent && session.id;
  }

  /** Reads a message of 1.x or earlier, with its parts. */
  readMessage(id: string, message: Fields, parts: Fields[]): void {
    if (message.role === "user") {
      for (const part of parts) this.readPromptPart(part);
    } else if (message.role === "assistant") {
      this.readAnswer(id, message, parts);
    } else {
      this.state.unknownRows++;
    }
  }

  /** Reads a message of 2.x. */
  readRow(id: string, type: string, row: Fields): void {
    if (type === "assistant" || type === "compaction") {
      const { providerID, id: model, variant } = asFields(row.model);
      const answer = this.describeAnswer(row, providerID, model, variant);
      this.addRequest(id, answer, row, DISJOINT, type === "compaction");
      this.count(answer, row);
      for (const block of asList(row.content)) this.readBlock(asFields(block));
      if (type === "compaction" && row.status === "completed") {
        this.addCompaction(answer, row.reason === "manual" ? "manual" : "auto");
        this.addText("compaction", "summary", row.summary);
      }
    } else if (type === "user") {
      this.addPrompt(row.text);
    } else if (type === "synthetic" || type === "system") {
      this.addText("other", "reminder", row.text);
    } else if (type === "skill") {
      this.emit({ kind: "skill", name: `${row.name}`, thread: this.thread });
      this.addText("prompts", "skill_body", row.text, `${row.name}`);
    } else if (type === "shell") {
      this.addText("prompts", "command", row.command);
      this.addText("prompts", "command", dig(row, "output", "output"));
    } else if (type === "idle") {
      if (row.outcome === "interrupted") this.emit({ kind: "interruption", thread: this.thread });
    } else if (!SILENT_TYPES.has(type)) {
      this.state.unknownRows++;
    }
  }

  addPrefix(part: string, name: string, characters: number): void {
    this.emit({ kind: "text", text: { cause: "prefix", part, name, characters, replaces: true }, thread: this.thread });
  }

  /** Gives a record for what the session's totals hold beyond its rows. Every row must have been read. */
  addRemainder(): void {
    const { counted, latest } = this.state;
    const { id, totals, created } = this.session;
    if (!totals) return;
    const tokens = countTokens(totals.tokens);
    for (const unit of UNITS) tokens[unit] = Math.max(0, tokens[unit] - counted.tokens[unit]);
    if (contextAfter(tokens) === 0) return;
    const usd = Math.max(0, (asAmount(totals.cost) ?? 0) - counted.usd);
    const isTitle = promptSize(tokens) <= LARGEST_TITLE.prompt && tokens.output <= LARGEST_TITLE.output;
    // The title's model is not logged. Where its cost is, that stands for the model's price.
    const isQuoted = isTitle && usd > 0;
    const record: UsageRecord = {
      id: `${id} beyond ${UNITS.map((unit) => tokens[unit]).join(" ")} ${this.state.remainders ?? 0}`,
      time: isTitle ? created : (latest?.time ?? created),
      ...identifyModel(latest?.provider)(isQuoted || !latest ? "unknown" : latest.model),
      tokens,
      actor: this.thread ? "worker" : "parent",
      agent: this.thread && latest?.agent,
      thread: this.thread,
      purpose: isTitle ? "side" : "unitemised",
      isRemainder: true,
    };
    addQuote(record, latest?.provider, usd);
    this.emit({ kind: "request", record });
    this.state.remainders = (this.state.remainders ?? 0) + 1;
    this.addCounted(tokens, usd);
  }

  private readPromptPart({ type, text, synthetic, ignored, auto }: Fields): void {
    if (type === "compaction") this.state.trigger = auto === false ? "manual" : "auto";
    if (type !== "text" || ignored) return;
    if (synthetic) this.addText("other", "reminder", text);
    else this.addPrompt(text);
  }

  /** Early versions put a whole turn in one message, which has only the last request's tokens. Each step has its own. */
  private readAnswer(id: string, message: Fields, parts: Fields[]): void {
    const answer = this.describeAnswer(message, message.providerID, message.modelID, message.variant);
    const counting = findCounting(this.session.version ?? "");
    const isSummary = message.summary === true;
    const steps = parts.filter(({ type }) => type === "step-finish");
    let step = 0;
    const addStep = (): void => {
      const usage = steps.length > 1 ? (steps[step] as RowUsage) : message;
      this.addRequest(step === 0 ? id : `${id} ${step}`, answer, usage, counting, isSummary);
    };
    addStep();
    this.count(answer, message);
    if (isSummary && !message.error) this.addCompaction(answer, this.state.trigger);
    for (const part of parts) {
      if (part.type === "step-finish") {
        if (++step < steps.length) addStep();
      } else if (!isSummary) {
        this.readBlock(part);
      } else if (part.type === "text" && !message.error) {
        this.addText("compaction", "summary", part.text);
      }
    }
    if (dig(message, "error", "name") === "MessageAbortedError")
      this.emit({ kind: "interruption", thread: this.thread });
  }

  /** Reads a part of an answer, which is much the same in 1.x and 2.x. */
  private readBlock(block: Fields): void {
    if (block.type === "text") this.addText("agent_text", "text", block.text);
    else if (block.type === "reasoning") this.addText("agent_text", "thinking", block.text);
    if (block.type !== "tool") return;
    const { thread } = this;
    const [tool, state] = [`${block.tool ?? block.name}`, asFields(block.state)];
    const input = asFields(state.input);
    this.addText("agent_text", "tool_input", { length: measureValue(input) }, tool);
    const failed = state.status === "error";
    if (!failed && state.status !== "completed") return;
    const call = describeCall(findTools(input), `${block.callID ?? block.id}`, tool, input, this.session.directory);
    call.agent = findSubagent(tool, input);
    const skill = tool === "skill" && !failed ? decodeText(input.name ?? input.id) : undefined;
    if (skill) this.emit({ kind: "skill", name: skill, thread });
    const error = isText(state.error) ? state.error : dig(state, "error", "message");
    const output = joinTexts(failed ? error : (state.output ?? state.content));
    this.emit({ kind: "tool", use: addResult(call, output, failed), thread });
  }

  /** A compaction's row in 2.x can lack the model, which is then the session's. */
  private describeAnswer(row: Fields, provider: unknown, model: unknown, variant: unknown): AnswerFacts {
    const { latest } = this.state;
    const { created, streamed, completed } = asFields(row.time);
    const agent = asText(row.agent ?? row.mode);
    return {
      provider: asText(provider) ?? latest?.provider,
      model: asText(model) ?? latest?.model ?? "unknown",
      agent: !agent || agent === "compaction" ? latest?.agent : agent,
      effort: variant === "default" ? undefined : asText(variant),
      sent: asAmount(created) ?? Number.NaN,
      time: asAmount(streamed ?? completed ?? created) ?? Number.NaN,
    };
  }

  /** Records a request, unless it is a fork's copy. What the copies added to the context is the fork's opening. */
  private addRequest(
    id: string,
    answer: AnswerFacts,
    usage: RowUsage,
    counting: DoubleCounting,
    isCompaction: boolean,
  ): void {
    const { provider, agent, effort, sent, time } = answer;
    const tokens = countTokens(usage.tokens, counting, provider, answer.model);
    if (contextAfter(tokens) === 0 || this.isCopy(answer)) return;
    const { thread } = this;
    const { model, terms } = identifyModel(provider)(answer.model);
    const usd = asAmount(usage.cost);
    const record: UsageRecord = {
      id,
      time,
      sent: sent || undefined,
      model,
      tokens,
      actor: thread ? "worker" : "parent",
      agent: thread && agent,
      thread,
      effort,
      purpose: isCompaction ? "compaction" : undefined,
      terms,
    };
    addQuote(record, provider, usd);
    this.emit({ kind: "request", record });
    if (isCompaction) return;
    this.state.latest = answer;
    const billing = findBilling(provider, usd);
    if (thread || this.setup === `${provider} ${billing}`) return;
    this.setup = `${provider} ${billing}`;
    this.emit({ kind: "setup", setup: { provider, billing } });
  }

  /** Counts a request as OpenCode's totals do: with its figures as logged, even if they count some tokens twice. */
  private count(answer: AnswerFacts, { tokens, cost }: RowUsage): void {
    if (this.session.totalsLackCopies && this.isCopy(answer)) return;
    this.addCounted(countTokens(tokens), asAmount(cost) ?? 0);
  }

  private addCounted(tokens: Tokens, usd: number): void {
    const { counted } = this.state;
    counted.tokens.input += tokens.input;
    counted.tokens.cacheWrite += tokens.cacheWrite;
    counted.tokens.cacheRead += tokens.cacheRead;
    counted.tokens.output += tokens.output;
    counted.usd += usd;
  }

  /** A fork copies every message under a new id, with its time and its tokens. */
  private isCopy({ sent }: AnswerFacts): boolean {
    return sent < this.session.created;
  }

  private addCompaction(answer: AnswerFacts, trigger: MessageReaderState["trigger"]): void {
    this.emit({ kind: "compaction", trigger, time: answer.time, thread: this.thread });
  }

  private addPrompt(text: unknown): void {
    if (!isText(text) || text.length === 0) return;
    const prompt: ContextText = { cause: "prompts", part: "prompt", characters: text.length };
    this.emit({ kind: "text", text: prompt, thread: this.thread, typed: text });
  }

  private addText(cause: ContextText["cause"], part: string, text: unknown, name?: string): void {
    const characters = (text as SizedText | undefined)?.length;
    if (characters) this.emit({ kind: "text", text: { cause, part, name, characters }, thread: this.thread });
  }
}
