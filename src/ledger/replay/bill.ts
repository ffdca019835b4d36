/** The totals of one thread's replay. Every token that the engine bills goes through here. */
import type { Aside } from "../../core/ledger.ts";
import { type Meter, measureReadsFree } from "../../core/meters.ts";
import type { Tokens } from "../../core/prices.ts";
import type { PlacedAside } from "./asides.ts";
import { chooseRates, type Tariff } from "./tariffs.ts";
import type { ReplayRow } from "./timeline.ts";

/** `summary` and `recovery` are the requests of an added compaction. An `aside` is one that the log has. */
export type RequestKind = "step" | "aside" | "ping" | "summary" | "recovery";

/** One request of a replay, for a caller that needs more than totals. */
export interface BilledRequest {
  kind: RequestKind;
  /** The logged request that this one replays, or whose model and terms it takes. */
  source: Aside;
  time: number;
  /** How many such requests there are. It is negative for a logged `recovery` that no longer happens. */
  count: number;
  tokens: Tokens;
  /** The amounts for all `count` requests together. */
  amounts: Record<Meter, number>;
}

/** Receives each request and, before a step, what the rules did to that step. */
export interface Observer {
  onRequest(request: BilledRequest): void;
  onChange?(change: StepChange, row: ReplayRow): void;
}

export type StepChange = "compacted" | "uncompacted" | "lapsed" | "kept_warm";

export interface Bill {
  usd: number;
  readsFree: number;
  compactions: number;
  midTurn: number;
  pings: number;
  /** A context would refill so quickly, and so often, that a client gives up. */
  thrashes: boolean;
  /** The largest context that was compared with the point. Any point above this size gives the same bill. */
  peak: number;
}

export class OpenBill {
  usd = 0;
  readsFree = 0;
  compactions = 0;
  midTurn = 0;
  pings = 0;
  thrashes = false;
  peak = 0;

  constructor(private readonly observer: Observer | undefined) {}

  /** Returns a copy. The ahead-of-time compiler makes slower code for an object that leaves the walk. */
  close(): Bill {
    const { usd, readsFree, compactions, midTurn, pings, thrashes, peak } = this;
    return { usd, readsFree, compactions, midTurn, pings, thrashes, peak };
  }

  /** Bills a request on a row's terms. What it does not read from the cache is billed as the row's new text was. */
  sendPrompt(
    kind: RequestKind,
    row: ReplayRow,
    time: number,
    count: number,
    size: number,
    wouldRead: number,
    output: number,
    hourShare: number,
  ): void {
    const read = Math.max(0, Math.min(wouldRead, size));
    const fresh = size - read;
    const input = row.lifetime && kind !== "ping" ? Math.min(row.input, fresh) : fresh;
    const write = fresh - input;
    this.send(kind, row.step, time, count, row.tariff, input, write, write * hourShare, read, output);
  }

  /** Bills a logged aside with a prompt of another size. */
  sendAside({ request, tariff, count }: PlacedAside, size: number, wouldRead: number, isForHour: boolean): void {
    const { tokens } = request;
    const read = Math.max(0, Math.min(wouldRead, size));
    const input = tokens.cacheWrite > 0 ? Math.min(tokens.input, size - read) : size - read;
    const write = size - read - input;
    const hourWrite = isForHour ? write : write && (write * tokens.cacheWrite1h) / tokens.cacheWrite;
    this.send("aside", request, request.time, count, tariff, input, write, hourWrite, read, tokens.output);
  }

  /** Charges tokens, which can be those of several requests. `prompt` is the size that decides the rates. */
  charge(
    tariff: Tariff,
    prompt: number,
    count: number,
    input: number,
    write: number,
    hourWrite: number,
    read: number,
    output: number,
  ): void {
    const rates = chooseRates(tariff, prompt);
    const writes = (write - hourWrite) * rates.cacheWrite + hourWrite * rates.cacheWrite1h;
    this.usd += count * (input * rates.input + writes + read * rates.cacheRead + output * rates.output);
    this.readsFree += count * measureReadsFree(rates, input + write, output);
  }

  private send(
    kind: RequestKind,
    source: Aside,
    time: number,
    count: number,
    tariff: Tariff,
    input: number,
    cacheWrite: number,
    cacheWrite1h: number,
    cacheRead: number,
    output: number,
  ): void {
    const { usd, readsFree } = this;
    this.charge(tariff, input + cacheWrite + cacheRead, count, input, cacheWrite, cacheWrite1h, cacheRead, output);
    if (tariff.fee !== 0 && (kind === "step" || kind === "aside")) {
      this.usd += count * tariff.fee;
      this.readsFree += count * tariff.fee;
    }
    this.observer?.onRequest({
      kind,
      source,
      time,
      count,
      tokens: { input, cacheWrite, cacheWrite1h, cacheRead, output },
      amounts: { usd: this.usd - usd, reads_free: this.readsFree - readsFree },
    });
  }
}
