/** Gathers what the cost gate weighs, from the journal, the client's transcript and the prices. */
import type { HookClient } from "../../core/client.ts";
import { modelId } from "../../core/client.ts";
import type { Call } from "../../core/event.ts";
import { contextAfter, priceOf } from "../../core/prices.ts";
import type { Project } from "../../core/project.ts";
import type { Delivery, SizedReading } from "../../core/reading.ts";
import { tokensPerByte } from "../../core/tokens/quick.ts";
import { tokenizerOf } from "../../core/tokens/tokenizers.ts";
import { shortHash } from "../../lib/text.ts";
import { readTail } from "../../store/transcript-tail.ts";
import type { GateConfig } from "./config.ts";
import type { HoldFigures } from "./cost.ts";
import type { ReadHistory } from "./cost-gate.ts";
import { chooseRemedy } from "./decide.ts";
import { recallPast } from "./journal.ts";
import { resolveWorkerModel } from "./worker.ts";

interface Read {
  call: Call;
  reading: SizedReading;
  delivery: Delivery;
}

const LINE_NUMBER_TOKENS = 2;

export function gatherReadHistory(
  read: Read,
  client: HookClient,
  { stateDir, config }: Project<GateConfig>,
  contextTokens?: number,
): ReadHistory {
  const { call, reading, delivery } = read;
  const past = recallPast(stateDir, call.conversation);
  const { last, edited } = readTail(call.transcript, client.hooks.transcript, reading.sources);
  const history = { heldBefore: false, edited, held: past.held.size, repeated: past.repeated.size };
  for (const { real } of reading.sources) {
    history.heldBefore ||= past.held.has(shortHash(real));
    history.edited ||= past.edited.has(shortHash(real));
  }

  const context = contextTokens ?? (last && contextAfter(last));
  if (!call.model) return { ...history, stakes: "model" };
  const prices = findHoldPrices(call.model, client, config);
  if (!prices) return { ...history, stakes: "price" };
  if (context === undefined) return { ...history, stakes: "context size" };
  const numbering = client.hooks.numbersLines && call.request.kind === "file" ? LINE_NUMBER_TOKENS * delivery.lines : 0;
  const tokens =
    Math.floor(delivery.bytes * tokensPerByte(reading.size.sample, tokenizerOf(call.model).tokenizer)) + numbering;
  const hourCache = Boolean(last?.cacheWrite1h);
  return { ...history, stakes: { ...prices, tokens, bytes: delivery.bytes, contextTokens: context, hourCache } };
}

/** Undefined if a model that the remedy needs is unpriced. */
export function findHoldPrices(
  model: string,
  client: HookClient,
  config: GateConfig,
): Pick<HoldFigures, "price" | "workerPrice" | "waitRequests"> | undefined {
  const price = priceOf(model, config.prices);
  const workerPrice = priceOf(modelId(client, resolveWorkerModel(client, config)), config.prices);
  if (!price || (!workerPrice && chooseRemedy(config) === "redirect")) return undefined;
  return { price, workerPrice, waitRequests: client.hooks.waitRequests ?? 0 };
}
