import { plainId } from "./prices.ts";

/** Matches an id from the name of its maker or family to its end. What comes before is a provider's prefix. */
const MODEL_NAME = /(?<![a-z])(claude|haiku|sonnet|opus|fable|gpt|gemini|o\d(?![a-z\d])).*/;

const ALIAS = /^(haiku|sonnet|opus|fable)$/;

/** Parts of an id that name a release of a model or its window size, and not another model. */
const RELEASE = /[-@](\d{4}-\d\d-\d\d|\d{3,}|latest|preview(-\d\d-\d+)?|v\d+|1m)\b|\s*[:([].*/g;

/** Whether a model that was seen is the one that was asked for. A gateway's own name for a model cannot be judged. */
export function isSameModel(requestedModel: string, observedModel: string): boolean {
  const wanted = splitModelName(requestedModel);
  const seen = splitModelName(observedModel);
  if (!wanted || !seen) return true;
  const isAlias = ({ words, version }: ModelName): boolean => !version && ALIAS.test(words);
  return wanted.words === seen.words && (wanted.version === seen.version || isAlias(wanted) || isAlias(seen));
}

interface ModelName {
  words: string;
  version: string;
}

/** Splits an id into its words and its version, since ids order them either way: claude-3-5-haiku, claude-haiku-3.5. */
function splitModelName(id: string): ModelName | undefined {
  const name = plainId(id).match(MODEL_NAME)?.[0].replace(RELEASE, "").replace("claude", "");
  if (!name) return undefined;
  const join = (part: RegExp): string => name.match(part)?.join("-") ?? "";
  return { words: join(/[a-z]+/g), version: join(/\d+/g).replace(/-0$/, "") };
}
