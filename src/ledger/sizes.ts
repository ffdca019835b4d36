/**
 * Gives each item of a thread its tokens. A log states the size of every prompt, but only the length of each text. So
 * the items' estimates are scaled to the measured growth, and growth that they cannot account for is an item too.
 */
import { estimateTokens } from "../core/cost.ts";
import type { Aside, Branch, ContextItem, LoggedItem, Step } from "../core/ledger.ts";
import { promptSize } from "../core/prices.ts";
import { memoized } from "../lib/memoize.ts";
import { sum } from "../lib/statistics.ts";

/** An item of a thread whose log has only totals, with the number of replies that it was sent for. */
export type SentItem = ContextItem & { sends: number };

type ItemKind = Pick<LoggedItem, "cause" | "part">;

/** Dense text, such as hashes or a script other than Latin, takes up to this many times its estimate. */
const MAX_SCALE = 2;
/** The tokens that mark where a message or a tool's result starts and ends. */
const FRAME_TOKENS = 20;
/** Twice the usual prefix. A first request that is larger still has inherited a history that its log does not show. */
const MAX_UNLOGGED_PREFIX_TOKENS = 70_000;

const UNEXPLAINED: ItemKind = { cause: "other", part: "unexplained" };
const UNLOGGED_PREFIX: ItemKind = { cause: "prefix", part: "unlogged" };
const THINKING: ItemKind = { cause: "agent_text", part: "thinking" };
const KEPT: ItemKind = { cause: "compaction", part: "kept" };

const tokensPerCharacter = memoized((model: string) => estimateTokens(1, model));

/** Gives every item of these steps its tokens. It works in place, since copying takes longer than sizing. */
export function sizeSteps(steps: Step[]): void {
  let prefix: ContextItem[] = [];
  const lengths = new Map<string, number>();
  for (let index = 0; index < steps.length; index++) {
    const step = steps[index] as Step;
    const size = promptSize(step.tokens);
    if (index === 0) {
      takeLatePrefix(step);
      step.opening = sizeFirstOpening(estimateItems(step.opening ?? [], step.model, lengths), size);
    } else if (startsNewContext(step, steps[index - 1] as Step)) {
      const restated = new Set(step.opening?.map(identifyItem));
      const kept = prefix.filter((item) => !restated.has(identifyItem(item))).map((item) => ({ ...item }));
      for (const key of restated) lengths.delete(key);
      step.opening = sizeLaterOpening(kept, estimateItems(step.opening ?? [], step.model, lengths), size);
    }
    if (step.branch) sizeBranch(step.branch, steps, prefix, size);
    if (step.opening) prefix = step.opening.filter(isPrefix);

    const next = index + 1 < steps.length ? steps[index + 1] : undefined;
    const added = estimateItems(step.added, step.model, lengths);
    const hasGrown = next !== undefined && !next.branch && !startsNewContext(next, step);
    step.added = hasGrown ? sizeGrowth(added, promptSize(next.tokens) - size, step.tokens.output) : added;
    for (const item of step.added) if (isPrefix(item)) prefix.push(item);
  }
}

/** Shares out the prompt tokens of a thread's totals, by each item's size and the number of times that it was sent. */
export function sizeTotals(asides: Aside[], unplaced: SentItem[]): ContextItem[] {
  const totals = asides.filter(({ purpose }) => purpose === "unitemised");
  const items = estimateItems(unplaced, totals[0]?.model ?? "", new Map());
  const replies = unplaced.reduce((most, { sends }) => Math.max(most, sends), 1);
  const requests = sum(totals.map((total) => total.requests ?? 0)) || replies;
  // The prefix goes with every request, however late the log states it, and a prompt is sent even if the reply is empty.
  const sent = items.map(({ sends, ...item }) => ({
    ...item,
    tokens: item.tokens * (isPrefix(item) ? requests : Math.max(sends, Number(item.cause === "prompts"))),
  }));
  return sizeFirstOpening(sent, sum(totals.map(({ tokens }) => promptSize(tokens))), requests);
}

/** Moves the system text and tools into the first step's opening, as a client can log them only after its answer. */
function takeLatePrefix(step: Step): void {
  const isSent = ({ cause, part, deferred }: ContextItem): boolean =>
    cause === "prefix" && !deferred && ["system", "tool", "mcp_server"].includes(part);
  const hasTools = (items: ContextItem[] = []): boolean => items.some((item) => item.part === "tool" && isSent(item));
  if (!hasTools(step.added) || hasTools(step.opening)) return;
  step.opening = [...(step.opening ?? []), ...step.added.filter(isSent)];
  step.added = step.added.filter((item) => !isSent(item));
}

/**
 * Estimates each item's tokens. `lengths` has the length in context by key, so a replacement adds only the difference.
 */
function estimateItems<Item extends ContextItem>(items: Item[], model: string, lengths: Map<string, number>): Item[] {
  const perCharacter = tokensPerCharacter(model);
  let kept = 0;
  for (const item of items) {
    let { characters } = item;
    if (isPrefix(item) || item.replaces) {
      const key = identifyItem(item);
      const before = lengths.get(key) ?? 0;
      lengths.set(key, item.replaces ? characters : before + characters);
      if (item.replaces && characters === before) continue;
      if (item.replaces) characters = Math.max(0, characters - before);
    }
    item.tokens = characters * perCharacter;
    items[kept++] = item;
  }
  if (kept < items.length) items.length = kept;
  return items;
}

/** A context that halves was compacted or cleared, unless the log shows that the user went back. */
function startsNewContext(step: Step, previous: Step): boolean {
  return step.opening !== undefined || (!step.branch && promptSize(step.tokens) < promptSize(previous.tokens) / 2);
}

/** The items of the steps up to the branch keep their sizes, and those that are new share the rest of its prompt. */
function sizeBranch(branch: Branch, steps: Step[], prefix: ContextItem[], size: number): void {
  const from = steps.findIndex(({ id }) => id === branch.after);
  branch.held = [...prefix, ...listHeld(steps, from).filter((item) => !isPrefix(item))];
  const added = branch.added.filter((item) => !isPrefix(item));
  branch.added = fit(added, Math.max(0, size - sumTokens(branch.held)), UNEXPLAINED);
}

/** What a context held once the step at `last` was answered and its calls had their results. */
function listHeld(steps: Step[], last: number): ContextItem[] {
  const lists = [steps[last]?.added.filter(({ cause }) => cause === "agent_text" || cause === "tool_results") ?? []];
  for (let index = last; index >= 0; index--) {
    const { opening, branch } = steps[index] as Step;
    lists.push(opening ?? branch?.held.concat(branch.added) ?? steps[index - 1]?.added ?? []);
    if (opening || branch) break;
  }
  return lists.reverse().flat();
}

/**
 * Sizes a thread's first context. Most logs leave out the system text or the tools, which then get the unexplained
 * rest.
 */
function sizeFirstOpening(items: ContextItem[], size: number, requests = 1): ContextItem[] {
  const [prefix, rest] = [items.filter(isPrefix), items.filter((item) => !isPrefix(item))];
  const isWhole = ["system", "tool"].every((part) => prefix.some((item) => item.part === part));
  const missing = isWhole ? 0 : Math.min(size - sumTokens(items), requests * MAX_UNLOGGED_PREFIX_TOKENS);
  return fit(
    [...addUnlogged([], UNLOGGED_PREFIX, missing), ...prefix, ...rest],
    size,
    UNEXPLAINED,
    isWhole ? MAX_SCALE : 1,
  );
}

/** Sizes the context after a compaction. The prefix stays, and the unexplained rest is history that was kept. */
function sizeLaterOpening(prefix: ContextItem[], items: ContextItem[], size: number): ContextItem[] {
  const kept = fit(prefix, Math.min(size, sumTokens(prefix)), KEPT);
  const all = [...kept, ...fit(items, size - sumTokens(kept), KEPT, 1)];
  return [...all.filter(isPrefix), ...all.filter((item) => !isPrefix(item))];
}

/**
 * Sizes what a step added to the context. The answer's size is the request's measured output. The part of it that the
 * logged text does not explain is thinking, which is billed in full but logged empty or as a summary. Thinking counts
 * as staying in context only as far as the measured growth allows.
 */
function sizeGrowth(items: ContextItem[], growth: number, output: number): ContextItem[] {
  const sized: ContextItem[] = [];
  let incoming = 0;
  for (const item of items) {
    if (item.cause !== "agent_text") incoming += item.tokens;
    else if (item.part !== "thinking") sized.push(item);
  }
  const written = Math.min(output, sumTokens(sized));
  fit(sized, written, UNEXPLAINED);
  const room = growth - written - incoming / (growth >= output ? MAX_SCALE : 1);
  const answerLength = addUnlogged(sized, THINKING, Math.min(output - written, room)).length;
  const answer = sumTokens(sized);
  for (const item of items) if (item.cause !== "agent_text") sized.push(item);
  return room < 0 ? fit(sized, growth, UNEXPLAINED) : fit(sized, growth - answer, UNEXPLAINED, MAX_SCALE, answerLength);
}

/**
 * Scales the items from `first` on so that they add up to `size`. What is beyond their largest plausible size is added
 * to the list, with the label `rest`.
 */
function fit(items: ContextItem[], size: number, rest: ItemKind, maxScale = MAX_SCALE, first = 0): ContextItem[] {
  const count = items.length - first;
  const estimated = sumTokens(items, first);
  const frames = Math.max(0, Math.min(size - estimated, maxScale > 1 ? FRAME_TOKENS * count : 0));
  const scale = estimated > 0 ? Math.max(0, Math.min((size - frames) / estimated, maxScale)) : 0;
  for (let index = first; index < items.length; index++) {
    const item = items[index] as ContextItem;
    item.tokens = item.tokens * scale + frames / count;
  }
  return addUnlogged(items, rest, size - sumTokens(items, first));
}

/** Adds an item that no logged text stands for, unless it would be empty. */
function addUnlogged(items: ContextItem[], label: ItemKind, tokens: number): ContextItem[] {
  if (tokens >= 0.5) items.push(makeItem(label, 0, tokens, undefined));
  return items;
}

/** Every item has every field, since code runs faster on objects of a single shape. */
export function makeItem(
  label: Omit<LoggedItem, "characters">,
  characters: number,
  tokens: number,
  notes: LoggedItem["notes"],
): ContextItem {
  const { cause, part, name, replaces, deferred, asks, action, failed } = label;
  return { cause, part, name, characters, tokens, replaces, deferred, asks, action, failed, notes };
}

function sumTokens(items: ContextItem[], first = 0): number {
  let total = 0;
  for (let index = first; index < items.length; index++) total += (items[index] as ContextItem).tokens;
  return total;
}

function isPrefix({ cause }: LoggedItem): boolean {
  return cause === "prefix";
}

function identifyItem({ cause, part, name }: LoggedItem): string {
  return `${cause} ${part} ${name}`;
}
