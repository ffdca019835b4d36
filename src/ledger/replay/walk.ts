/**
 * Walks one thread with one clock and one cache. It starts from what was billed, and changes a request only where the
 * rules change the size of its context, or make its cache lapse or last. The agent is assumed to do the same work.
 * A search walks millions of rows, so no row allocates anything unless an observer is watching.
 */
import type { Lifetime } from "../../core/conversation-state.ts";
import { CALL_TOKENS, PING_TOKENS } from "../../core/cost.ts";
import { promptSize } from "../../core/prices.ts";
import type { PlacedAside } from "./asides.ts";
import type { Assumptions } from "./assumptions.ts";
import { type Bill, type Observer, OpenBill } from "./bill.ts";
import { FIVE_MINUTES, measureLifetime } from "./cache.ts";
import { INSTRUCTION_TOKENS, RECOVERY_STEPS, TOKENS_PER_REREAD } from "./overhead.ts";
import { type Pause, type Rules, SLACK } from "./policy.ts";
import { chooseRates } from "./tariffs.ts";
import {
  ASKS,
  type CalmTotals,
  COMPACTED,
  cutStretch,
  IN_TURN,
  MISSED,
  OPENS,
  OTHER_CAUSE,
  REROUTED,
  type ReplayRow,
  type ReplayTimeline,
  SUMMARY_LOGGED,
  SWITCHED,
  UNSETTLED,
} from "./timeline.ts";

/** Claude Code aborts a run after this many refills in a row, each within this many requests. */
const MAX_REFILLS = 3;

export class Walk {
  private readonly bill: OpenBill;
  /** How much larger the replayed context is than the logged one. */
  private offset = 0;
  /** When the cache was last used, and how long it lasts from then. */
  private touched = Number.NaN;
  private span = 0;
  /** The longest that the cache has gone unused since the last step, up to its latest use. */
  private longestWait = 0;
  /**
   * After a logged compaction that no longer happens: the last row of its re-reading, and the most that is left to
   * omit.
   */
  private lastRereadRow = 0;
  private rereadLeft = 0;
  /** The size at which the client last compacted by itself, if the replay has postponed that compaction. */
  private ceiling = Infinity;
  private compactedTokens = 0;
  private nextAside = 0;
  private lastAddedRow = -MAX_REFILLS - 1;
  private refills = 0;
  private readonly pause: Pause = {
    now: 0,
    since: 0,
    contextTokens: 0,
    compactedTokens: 0,
    lifetime: undefined,
    expiresAt: 0,
    rates: undefined,
    inTurn: false,
    isQuestionOpen: false,
    pings: 0,
    isSwitched: false,
  };

  constructor(
    private readonly timeline: ReplayTimeline,
    private readonly rules: Rules,
    private readonly assumptions: Assumptions,
    private readonly observer?: Observer,
  ) {
    this.bill = new OpenBill(observer);
  }

  run(): Bill {
    const { rows } = this.timeline;
    let previous = this.begin();
    for (let index = 1; previous && index < rows.length; index = previous.index + 1) {
      const row = rows[index] as ReplayRow;
      const passed = row.stretch && index > this.lastRereadRow ? this.passStretch(row, row.stretch) : undefined;
      if (passed) {
        previous = passed;
      } else {
        const stays = !(row.flags & COMPACTED) || this.keepsCompaction(row, previous);
        const isCompacted = this.passPause(previous, row, stays);
        if (row.flags & OPENS) this.expectRereading(row, stays);
        if (isCompacted) this.openContext(row, this.findRead(row, previous));
        else if (!stays) this.continueContext(row, previous);
        else if (row.flags & OPENS) this.takeOpening(row, previous);
        else
          this.takeStep(
            row,
            previous,
            this.findSize(row, previous) - this.omitRereading(row),
            this.findRead(row, previous),
          );
        previous = row;
      }
      this.touch(previous);
    }
    if (previous) this.passPause(previous, undefined, true);
    return this.bill.close();
  }

  /**
   * Bills the thread as the clock alone predicts it, ignoring what each step really read. A step finds what the one
   * before it left, less the usual loss, unless the lifetime has passed. A change of model or prefix is taken as
   * billed.
   */
  predict(): Bill {
    const { rows, hasCache } = this.timeline;
    let previous = this.begin();
    for (let index = 1; previous && index < rows.length; index++) {
      const row = rows[index] as ReplayRow;
      this.passPause(previous, row, true);
      const cold = Math.min(row.cached, row.shared);
      const found = this.isWarm(row.start) ? this.findWarmRead(previous, row.start, row.cached, cold) : cold;
      this.sendStep(row, row.size, hasCache && !(row.flags & (OPENS | SWITCHED)) ? found : row.read);
      this.touch(row);
      previous = row;
    }
    if (previous) this.passPause(previous, undefined, true);
    return this.bill.close();
  }

  /** Bills the first row and what precedes it, and returns that row. */
  private begin(): ReplayRow | undefined {
    const { rows, asides, firstBilled } = this.timeline;
    while (asides[this.nextAside]?.row === 0) this.passAside(asides[this.nextAside++] as PlacedAside, Number.NaN, 0);
    const first = rows[0];
    if (first && firstBilled === 0) this.takeOpening(first, undefined);
    if (first) this.touch(first);
    return first;
  }

  private touch(row: ReplayRow): void {
    this.touched = row.start;
    this.span = this.findSpan(this.findLifetime(row));
    this.longestWait = 0;
  }

  /** Restarts the cache's lifetime, as a request in a pause does. */
  private refresh(time: number): void {
    this.longestWait = Math.max(this.longestWait, time - this.touched);
    this.touched = time;
  }

  /** Whether the cache is unexpired at a time. An undated request is assumed to have found it so. */
  private isWarm(time: number): boolean {
    return !(time > this.touched + this.span);
  }

  private findLifetime(row: ReplayRow): Lifetime | undefined {
    return row.lifetime && (this.rules.lifetime ?? row.lifetime);
  }

  private findSpan(lifetime: Lifetime | undefined): number {
    return this.rules.cacheMilliseconds ?? measureLifetime(lifetime);
  }

  /** Bills a calm stretch at once, up to a compaction or a price step inside it. Returns the last row that it billed. */
  private passStretch(row: ReplayRow, stretch: CalmTotals): ReplayRow | undefined {
    const { offset } = this;
    const { tariff } = row;
    const limit = Math.min(this.findLimit(), row.size + offset <= tariff.longAbove ? tariff.longAbove : Infinity);
    if (this.observer || row.read + offset < 0 || row.size + offset > limit) return undefined;
    const { last, input, write, hourWrite, read, output } =
      stretch.last.size + offset > limit ? cutStretch(this.timeline, row, limit - offset) : stretch;
    const largest = last.size + offset;
    const lifetime = this.findLifetime(row);
    const forHour = lifetime === row.lifetime ? hourWrite : lifetime === "1h" ? write : 0;
    const shifted = read + offset * (last.index - row.index + 1);
    this.bill.charge(tariff, largest, row.count, input, write, forHour, shifted, output);
    this.bill.peak = Math.max(this.bill.peak, largest);
    return last;
  }

  /** The size that a context cannot pass without a compaction. */
  private findLimit(): number {
    return Math.min(this.rules.point ?? Infinity, this.offset > 0 ? this.ceiling : Infinity);
  }

  /**
   * Whether the logged compaction before a row still happens there. One that the user asked for always does. One that
   * the client made is postponed until the context is as large again, or dropped if a pause no longer causes it.
   */
  private keepsCompaction(row: ReplayRow, previous: ReplayRow): boolean {
    const { isUndone, idleCompaction: idle, clientPoint = Infinity } = this.rules;
    const trigger = row.step.compaction?.trigger;
    const logged = previous.size + row.growth;
    if (isUndone?.(row.step, logged, previous.step)) return false;
    const isMidTurn = (previous.flags & IN_TURN) !== 0;
    if (trigger ? trigger === "manual" : !isMidTurn && logged <= clientPoint * (1 - SLACK)) return true;
    const isIdle = idle?.isLogged && !isMidTurn && row.start - previous.start > idle.afterMilliseconds;
    if (isIdle && logged >= idle.tokens && previous.lifetime === idle.lifetime)
      return this.findLifetime(previous) === idle.lifetime && logged + this.offset >= idle.tokens;
    const stays = this.offset >= -SLACK * logged;
    this.ceiling = stays ? Infinity : logged;
    return stays;
  }

  /**
   * Runs the clock from one row to the next, or for ever after the last. It bills the logged asides and the actions that
   * fall due, in the order of their times. Returns whether it compacted.
   */
  private passPause(previous: ReplayRow, row: ReplayRow | undefined, keepsLogged: boolean): boolean {
    const { rules, pause } = this;
    const { asides, firstBilled } = this.timeline;
    const until = row ? row.start : Infinity;
    const canAct = previous.index >= firstBilled;
    const endsInCompaction = keepsLogged && row !== undefined && (row.flags & OPENS) !== 0;
    const canCompact = rules.planCompaction !== undefined || rules.idleCompaction !== undefined;
    // No ping is due soon after a request, which spares most pauses the decision.
    let mayPing =
      canAct && rules.planPing !== undefined && until - this.touched > (rules.firstPingMilliseconds ?? this.span / 2);
    let mayCompact = canAct && canCompact && !(previous.flags & (IN_TURN | UNSETTLED)) && !endsInCompaction;
    let isCompacted = false;
    if (mayPing || mayCompact) this.beginPause(previous);
    for (;;) {
      const ping = mayPing ? (rules.planPing?.(pause) ?? Infinity) : Infinity;
      const compaction = mayCompact ? this.planCompaction(previous) : Infinity;
      const due = Math.min(ping, compaction);
      const aside = this.nextAside < asides.length ? asides[this.nextAside] : undefined;
      if (aside?.row === previous.index + 1 && !(due < until && due < aside.start)) {
        this.nextAside++;
        if (aside.isSummary && !keepsLogged) continue;
        const loggedExpiry = row ? row.touched + this.findSpan(previous.lifetime) : Number.NaN;
        if (!this.passAside(aside, loggedExpiry, previous.shared)) continue;
        pause.now = aside.start;
      } else if (!(due < until)) {
        return isCompacted;
      } else if (ping <= compaction) {
        this.sendPing(previous, due);
        pause.now = due;
        pause.pings++;
      } else {
        this.compactInPause(previous, due);
        isCompacted = true;
        mayPing = mayCompact = false;
      }
      pause.expiresAt = this.touched + this.span;
    }
  }

  private beginPause(row: ReplayRow): void {
    const { pause } = this;
    pause.now = pause.since = row.end;
    pause.contextTokens = row.size + this.offset;
    pause.compactedTokens = this.compactedTokens;
    pause.lifetime = this.findLifetime(row);
    pause.expiresAt = this.touched + this.span;
    pause.rates = row.tariff.isPriced ? chooseRates(row.tariff, pause.contextTokens) : undefined;
    pause.inTurn = (row.flags & IN_TURN) !== 0;
    pause.isQuestionOpen = (row.flags & ASKS) !== 0;
    pause.isSwitched = (row.flags & REROUTED) !== 0;
    pause.pings = 0;
  }

  /**
   * Returns the earlier of a lever's compaction and the client's own. If the log could show the client's, the log
   * decides.
   */
  private planCompaction(row: ReplayRow): number {
    const { pause } = this;
    const { planCompaction, idleCompaction: idle } = this.rules;
    const planned = planCompaction?.(pause) ?? Infinity;
    if (!idle || pause.lifetime !== idle.lifetime || pause.contextTokens < idle.tokens) return planned;
    if (idle.isLogged && row.lifetime === idle.lifetime) return planned;
    return Math.min(planned, row.start + idle.afterMilliseconds);
  }

  /** Bills an aside, resized with the context if it sends all of that. Returns whether it refreshed the cache. */
  private passAside(aside: PlacedAside, loggedExpiry: number, shared: number): boolean {
    const { rules } = this;
    const { request, start } = aside;
    if ((aside.isPing && rules.planPing) || rules.isDropped?.(request)) return false;
    const logged = promptSize(request.tokens);
    const { cacheRead } = request.tokens;
    const change = logged + this.offset * aside.growth > 0 ? this.offset * aside.growth : 0;
    const read = cacheRead >= logged / 2 ? cacheRead + change : cacheRead;
    const lapses = aside.canLapse && !this.isWarm(start) && this.touched + this.span < loggedExpiry;
    const isForHour = rules.asideLifetime === "1h" && !aside.isPing;
    this.bill.sendAside(aside, logged + change, lapses ? Math.min(read, shared) : read, isForHour);
    if (aside.isPing) this.bill.pings += aside.count;
    const refreshes = aside.refreshes && start > this.touched && this.isWarm(start);
    if (refreshes) this.refresh(start);
    return refreshes;
  }

  /** Bills a ping. The last answer is not in the cache, so every ping pays for it. */
  private sendPing(row: ReplayRow, time: number): void {
    const held = row.size + this.offset;
    const size = held + row.output + PING_TOKENS.prompt;
    const { lostInTurn, pingOutput } = this.assumptions;
    this.bill.sendPrompt("ping", row, time, 1, size, (1 - lostInTurn) * held, pingOutput, 0);
    this.bill.pings++;
    this.refresh(time);
  }

  /** Bills a compaction in a pause. The summary is paid for even if the user never comes back. */
  private compactInPause(row: ReplayRow, time: number): void {
    this.sendSummary(row, time, row.size + this.offset + row.output, this.findHeld(row, time));
    this.bill.compactions++;
    this.offset = row.prefix + this.assumptions.overhead.summary - row.size;
  }

  /** What a request for a summary reads of the context that a row left. */
  private findHeld(row: ReplayRow, time: number): number {
    const held = row.cacheable + this.offset;
    const cold = Math.min(held, row.shared);
    return this.timeline.hasCache && this.isWarm(time) ? this.findWarmRead(row, time, held, cold) : cold;
  }

  /** Returns what a request after a row reads of an unexpired cache, where the log has no such request. */
  private findWarmRead(row: ReplayRow, time: number, held: number, cold: number): number {
    return held - this.findLoss(row, time) * (held - cold);
  }

  /** The share of a live cache that a request after a row does not find. */
  private findLoss(row: ReplayRow, time: number): number {
    const { lostShare, lostInTurn, lostBetweenTurns, doPingsSpareLoss } = this.assumptions;
    const wait = doPingsSpareLoss ? Math.max(this.longestWait, time - this.touched) : time - row.start;
    if (wait > FIVE_MINUTES) return lostShare;
    // A request that follows an answer at once has no new prompt before it, like one inside a turn.
    return row.flags & IN_TURN || time === row.end ? lostInTurn : lostBetweenTurns;
  }

  /** Returns a row's replayed size. A context that the client trimmed loses only text that the replay still holds. */
  private findSize(row: ReplayRow, previous: ReplayRow): number {
    const size = row.size + this.offset;
    return row.size < previous.size ? Math.max(size, Math.min(row.size, this.compactedTokens)) : size;
  }

  /** What a row reads of the cache as the replay has left it. */
  private findRead(row: ReplayRow, previous: ReplayRow): number {
    const { flags, read, start } = row;
    if (flags & OPENS) return read;
    const expiry = this.touched + this.span;
    const loggedExpiry = row.touched + this.findSpan(previous.lifetime);
    if (start > expiry && expiry < loggedExpiry) {
      if (start <= loggedExpiry) this.observer?.onChange?.("lapsed", row);
      return this.shiftMiss(row, Math.min(read, row.shared));
    }
    if (!(flags & MISSED)) return read + this.offset;
    const found = this.shiftMiss(row, read);
    if (flags & OTHER_CAUSE || !(start > loggedExpiry && start <= expiry)) return found;
    this.observer?.onChange?.("kept_warm", row);
    return found + (1 - this.findLoss(previous, start)) * Math.max(0, row.cached + this.offset - found);
  }

  /** A compaction changes the text just after the prefix, so a miss reads that text only if it read further. */
  private shiftMiss(row: ReplayRow, read: number): number {
    const { offset } = this;
    if (offset >= 0) return read > row.opened ? read + offset : read;
    return Math.max(Math.min(read, row.prefix), read + offset);
  }

  /** Bills a row that opens a context as it did in the log. */
  private takeOpening(row: ReplayRow, previous: ReplayRow | undefined): void {
    const isCompacted = (row.flags & COMPACTED) !== 0;
    const size = row.size + (isCompacted ? (this.rules.carryOver ?? 0) : 0);
    if (isCompacted) this.bill.compactions++;
    if (isCompacted && previous && row.step.compaction?.trigger !== "manual") {
      if (previous.flags & IN_TURN) this.bill.midTurn++;
      if (this.rules.omitsSummaries && !(row.flags & SUMMARY_LOGGED))
        this.sendSummary(
          previous,
          row.start,
          previous.size + this.offset + row.growth,
          this.findHeld(previous, row.start),
        );
    }
    this.compactedTokens = isCompacted ? size : 0;
    this.sendStep(row, size, row.read);
  }

  /** Bills the row after a logged compaction as it would have been without one. */
  private continueContext(row: ReplayRow, previous: ReplayRow): void {
    const held = previous.cacheable + this.offset;
    const size = previous.size + this.offset + row.growth;
    const cold = Math.min(held, row.read);
    const isWarm = this.timeline.hasCache && !(row.flags & SWITCHED) && this.isWarm(row.start);
    this.observer?.onChange?.("uncompacted", row);
    this.offset = size - row.size;
    this.takeStep(row, previous, size, isWarm ? this.findWarmRead(previous, row.start, held, cold) : cold);
  }

  /** Sets how much re-reading to omit for a dropped compaction. That is at most what an added one is charged. */
  private expectRereading(row: ReplayRow, keepsLogged: boolean): void {
    const { rereadShare, overhead } = this.assumptions;
    this.lastRereadRow = keepsLogged || rereadShare === 0 ? 0 : row.index + RECOVERY_STEPS;
    this.rereadLeft = overhead.reread;
  }

  /**
   * Returns the tokens that a row gained only because of a logged compaction that no longer happens, and refunds the
   * requests that fetched them. If they stayed, a compaction that is only moved would pay for its re-reading twice.
   */
  private omitRereading(row: ReplayRow): number {
    if (row.index > this.lastRereadRow) return 0;
    const tokens = Math.min(this.rereadLeft, this.assumptions.rereadShare * row.growth);
    this.rereadLeft -= tokens;
    const held = row.size - row.growth + this.offset;
    this.sendRecovery(row, -Math.min(1, tokens / TOKENS_PER_REREAD), held);
    return tokens;
  }

  private sendRecovery(row: ReplayRow, count: number, size: number): void {
    this.bill.sendPrompt("recovery", row, row.start, count, size, this.timeline.hasCache ? size : 0, CALL_TOKENS, 0);
  }

  /** Bills a step, and compacts first if it would be too large. The summary finds the cache as the step would have. */
  private takeStep(row: ReplayRow, previous: ReplayRow, size: number, read: number): void {
    this.bill.peak = Math.max(this.bill.peak, size);
    if (size <= this.findLimit()) {
      this.sendStep(row, size, read);
      return;
    }
    this.sendSummary(row, row.start, size, read);
    this.bill.compactions++;
    if (previous.flags & IN_TURN) this.bill.midTurn++;
    this.refills = row.index - this.lastAddedRow <= MAX_REFILLS ? this.refills + 1 : 0;
    this.bill.thrashes ||= this.refills >= MAX_REFILLS;
    this.lastAddedRow = row.index;
    this.openContext(row, read);
  }

  /**
   * Bills the first step after an added compaction, and the agent's requests to read files again. The context holds the
   * prefix, the summary, the last round, the carry-over and what is read again.
   */
  private openContext(row: ReplayRow, wouldRead: number): void {
    const { summary, output, keptPrefix, reread, requests } = this.assumptions.overhead;
    const { keptTokens, carryOver = 0 } = this.rules;
    const history = Math.max(summary + row.growth, keptTokens ? output + keptTokens : 0);
    const size = row.prefix + history + carryOver + reread;
    this.observer?.onChange?.("compacted", row);
    this.sendRecovery(row, requests, size);
    const kept = Math.max(this.timeline.sharedPrefix, keptPrefix * row.prefix);
    this.sendStep(row, size, Math.min(kept, wouldRead));
    this.compactedTokens = size;
  }

  /** Bills a request for a summary. It has the lifetime of asides, even in a conversation whose cache lasts an hour. */
  private sendSummary(row: ReplayRow, time: number, size: number, wouldRead: number): void {
    const { summarisesCold, summaryShare = 1, asideLifetime } = this.rules;
    const { output } = this.assumptions.overhead;
    const read = summarisesCold ? 0 : wouldRead;
    this.bill.sendPrompt(
      "summary",
      row,
      time,
      1,
      size * summaryShare + INSTRUCTION_TOKENS,
      read,
      output,
      asideLifetime === "1h" ? 1 : 0,
    );
  }

  private sendStep(row: ReplayRow, size: number, read: number): void {
    const lifetime = this.findLifetime(row);
    const hourShare = lifetime === row.lifetime ? row.hourShare : lifetime === "1h" ? 1 : 0;
    this.bill.sendPrompt("step", row, row.end, row.count, size, read, row.output, hourShare);
    this.offset = size - row.size;
  }
}
