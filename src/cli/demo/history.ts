/** A made-up engineer's conversations, as the default client would log them and a prompt cache would bill them. */
import { LIFETIME_MILLISECONDS, type Lifetime } from "../../core/conversation-state.ts";
import { seededRandom } from "../../lib/statistics.ts";
import type { Fields } from "../../lib/values.ts";

/** The client's settings that the bill depends on. */
export interface BillingSettings {
  lifetime: Lifetime;
  compactsAt: number;
}

const MODEL = "claude-opus-5-6";
const TOKENS = { prefix: 24_000, prompt: 200, answer: 450, summary: 12_000, rereading: 15_000 };
const CHARACTERS_PER_TOKEN = 2.4;
const MINUTE_MS = 60_000;
const TOOLS: [name: string, input: Fields][] = [
  ["Read", { file_path: "src/orders.ts" }],
  ["Read", { file_path: "src/basket.ts" }],
  ["Bash", { command: "npm test" }],
  ["Grep", { pattern: "discount" }],
];

/** The same seed gives the same work and the same pauses, whatever the settings. */
export function makeUpTranscript(seed: number, start: number, cwd: string, settings: BillingSettings): string {
  const random = seededRandom(seed);
  const between = (least: number, most: number): number => Math.round(least + random() * (most - least));
  const rows: Fields[] = [];
  let [time, cached, fresh] = [start, 0, TOKENS.prefix];
  const log = (type: string, message: Fields, more?: Fields): void => {
    rows.push({ type, timestamp: new Date(time).toISOString(), cwd, message, ...more });
  };
  const fill = (tokens: number): string => "x".repeat(tokens * CHARACTERS_PER_TOKEN);

  function compact(): void {
    log("system", {}, { subtype: "compact_boundary", compactMetadata: { trigger: "auto", preTokens: cached + fresh } });
    log("user", { content: fill(TOKENS.summary) }, { isCompactSummary: true });
    [cached, fresh] = [TOKENS.prefix, TOKENS.summary + TOKENS.rereading];
  }

  function answer(block: Fields): void {
    if (cached + fresh > settings.compactsAt) compact();
    const usage = {
      input_tokens: 0,
      cache_read_input_tokens: cached,
      cache_creation_input_tokens: fresh,
      cache_creation: { [`ephemeral_${settings.lifetime}_input_tokens`]: fresh },
      output_tokens: TOKENS.answer,
    };
    log("assistant", { id: `msg_${start}_${rows.length}`, model: MODEL, usage, content: [block] });
    [time, cached, fresh] = [time + 15_000, cached + fresh, TOKENS.answer];
  }

  for (let turns = between(8, 18); turns > 0; turns--) {
    log("user", { content: fill(TOKENS.prompt) });
    fresh += TOKENS.prompt;
    for (let calls = between(6, 16); calls > 0; calls--) {
      const [id, tokens] = [`call_${rows.length}`, between(200, 2400)];
      const [name, input] = TOOLS[calls % TOOLS.length] ?? [];
      answer({ type: "tool_use", id, name, input });
      log("user", { content: [{ type: "tool_result", tool_use_id: id, content: fill(tokens) }] });
      fresh += tokens;
    }
    answer({ type: "text", text: fill(TOKENS.answer) });
    const pause = (random() < 0.3 ? between(20, 50) : between(1, 3)) * MINUTE_MS;
    time += pause;
    if (pause > LIFETIME_MILLISECONDS[settings.lifetime]) [cached, fresh] = [0, cached + fresh];
  }
  return rows.map((row) => `${JSON.stringify(row)}\n`).join("");
}
