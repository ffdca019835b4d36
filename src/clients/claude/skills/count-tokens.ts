/** Anthropic's count_tokens endpoint. The key and the address come from the environment, and from no file. */

import { attempt, messageOf, UserError } from "../../../lib/errors.ts";
import { asText, dig, type Env } from "../../../lib/values.ts";
import type { ExactCount } from "../../../skills/capability.ts";

interface Failure {
  cause: string;
  retry: boolean;
  waitMs?: number;
}

const RETRIES = 3;
const AT_ONCE = 4;
const TIMEOUT_MS = 30_000;
const MAX_WAIT_MS = 60_000;
/** A text of one token. The rest of its count is the overhead of every message. */
const ONE_TOKEN = "a";
const HINTS: Record<number, string> = {
  401: "Check ANTHROPIC_API_KEY.",
  403: "The key may not use this model or endpoint.",
  404: "Check --model and ANTHROPIC_BASE_URL.",
};

/** Opens a counter that sends each distinct text once. */
export function openExactCounter(model: string, env: Env): ExactCount {
  const send = openEndpoint(model, env);
  const known = new Map<string, number>();
  let frame: number | undefined;
  return async (texts) => {
    const waiting = [...new Set(texts)].filter((text) => text.trim() && !known.has(text));
    const work = async (overhead: number): Promise<void> => {
      for (let text = waiting.pop(); text !== undefined; text = waiting.pop()) {
        known.set(text, Math.max(1, (await send(text)) - overhead));
      }
    };
    if (waiting.length > 0) {
      const overhead = frame ?? Math.max(0, (await send(ONE_TOKEN)) - 1);
      frame = overhead;
      await Promise.all(Array.from({ length: AT_ONCE }, () => work(overhead))).finally(() => waiting.splice(0));
    }
    return texts.map((text) => known.get(text) ?? 0);
  };
}

function openEndpoint(model: string, env: Env): (text: string) => Promise<number> {
  const key = env.ANTHROPIC_API_KEY?.trim();
  const secret = key || env.ANTHROPIC_AUTH_TOKEN?.trim();
  if (!secret) throw new UserError("exact counts need ANTHROPIC_API_KEY or ANTHROPIC_AUTH_TOKEN in the environment");
  const base = env.ANTHROPIC_BASE_URL?.trim() || "https://api.anthropic.com";
  const url = URL.parse(`${base.replace(/\/+$/, "")}/v1/messages/count_tokens`);
  if (!url || !/^https?:$/.test(url.protocol))
    throw new UserError("ANTHROPIC_BASE_URL is not an http or https address");
  const custom = parseCustomHeaders(env.ANTHROPIC_CUSTOM_HEADERS ?? "");
  const secrets = [secret, ...Object.values(custom)].filter((one) => one.length >= 8);
  const headers = {
    "content-type": "application/json",
    "anthropic-version": "2023-06-01",
    ...(key ? { "x-api-key": key } : { authorization: `Bearer ${secret}` }),
    ...custom,
  };

  return async (text) => {
    const body = JSON.stringify({
      model: model.replace(/\[\w+\]$/, ""),
      messages: [{ role: "user", content: text.toWellFormed() }],
    });
    for (let tries = 1; ; tries++) {
      // Redirects are refused, since one would carry the key to another address.
      const outcome = await fetch(url, {
        method: "POST",
        headers,
        body,
        redirect: "manual",
        signal: AbortSignal.timeout(TIMEOUT_MS),
      })
        .then(readOutcome)
        .catch((error): Failure => ({ cause: `no answer (${messageOf(error)})`, retry: true }));
      if (typeof outcome === "number") return outcome;
      const { cause, retry, waitMs = 250 * 2 ** tries * (1 - Math.random() / 4) } = outcome;
      if (!retry || tries > RETRIES || waitMs > MAX_WAIT_MS) {
        const after = tries > 1 ? ` after ${tries} tries` : "";
        const wait = waitMs > MAX_WAIT_MS ? ` It asks for a wait of ${Math.ceil(waitMs / 1000)} s.` : "";
        throw new UserError(
          `count_tokens at ${url.host} failed${after}: ${secrets.reduce((words, one) => words.replaceAll(one, "[key]"), cause)}${wait}`,
        );
      }
      await Bun.sleep(waitMs);
    }
  };
}

/** Reads one `Name: value` a line, as Claude Code does. An error never quotes a line, which may hold a key. */
function parseCustomHeaders(text: string): Record<string, string> {
  const headers = new Headers();
  for (const [index, line] of text.split(/\r?\n/).entries()) {
    if (!line.trim()) continue;
    const [name = "", value] = line.split(/:(.*)/s);
    if (value === undefined || !attempt(() => headers.set(name.trim(), value.trim()) ?? true)) {
      throw new UserError(`line ${index + 1} of ANTHROPIC_CUSTOM_HEADERS is not a header of the form Name: value`);
    }
  }
  return Object.fromEntries(headers);
}

async function readOutcome(response: Response): Promise<number | Failure> {
  const { status, headers } = response;
  const answer: unknown = await response.json().catch(() => undefined);
  if (response.ok) {
    const tokens = dig(answer, "input_tokens");
    const valid = typeof tokens === "number" && Number.isInteger(tokens) && tokens >= 0;
    return valid ? tokens : { cause: "the answer has no input_tokens", retry: false };
  }
  const said = [dig(answer, "error", "type"), dig(answer, "error", "message")].filter(asText).join(": ").slice(0, 500);
  const id = headers.get("request-id") ?? asText(dig(answer, "request_id"));
  const capped = dig(answer, "error", "details", "error_code") === "enforced_spend_limit_reached";
  const advice = headers.get("x-should-retry");
  return {
    cause: [`HTTP ${status}`, said, id && `(request ${id})`, HINTS[status]].filter(Boolean).join(" "),
    retry: advice ? advice === "true" : !capped && (status >= 500 || [408, 409, 429].includes(status)),
    waitMs: parseRetryAfter(headers),
  };
}

/** `retry-after` holds seconds or a date. `retry-after-ms` is more exact, and so wins. */
function parseRetryAfter(headers: Headers): number | undefined {
  const milliseconds = Number.parseFloat(headers.get("retry-after-ms") ?? "");
  if (milliseconds >= 0) return milliseconds;
  const header = headers.get("retry-after");
  if (!header) return undefined;
  const wait = Number.isNaN(Number(header)) ? Date.parse(header) - Date.now() : 1000 * Number(header);
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}
