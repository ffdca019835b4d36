/** What only the user can take out of the prefix. Nothing here is ever edited. */
import { basename, isAbsolute } from "node:path";
import type { Conversation, Ledger } from "../../core/ledger.ts";
import type { Finding } from "../../ledger/advisor.ts";
import { attempt } from "../../lib/errors.ts";
import { readUserText } from "../../lib/files.ts";
import { grouped, percent } from "../../lib/format.ts";
import { sum } from "../../lib/statistics.ts";
import { plural, printable } from "../../lib/text.ts";
import type { Env } from "../../lib/values.ts";
import { joinRows, splitSections } from "../../outline/markdown-parts.ts";
import type { PrefixClient } from "./cuts.ts";
import { estimatePrefixTokens, pricePrefixToken } from "./simulate.ts";
import { findFirstStep, isEnoughHistory, keyOf, listUsedNames } from "./usage.ts";

const INSTRUCTION_FILE = /^(CLAUDE|AGENTS)(\.\w+)?\.md$/i;
const MAX_FILE_BYTES = 1024 * 1024;
/** A file of fewer tokens is not worth the user's time. */
const MIN_FILE_TOKENS = 1000;
const NAMED_SECTIONS = 3;

/** A text of the prefix, over the conversations whose first request had it. */
interface ListedText {
  part: string;
  name: string;
  conversations: Conversation[];
  tokens: number;
  usd: number;
}

export function listPrefixFindings(ledger: Ledger, client: PrefixClient, env: Env): Finding[] {
  const prices = new Map(ledger.map((conversation) => [conversation, priceMainPrefixToken(conversation)]));
  const used = listUsedNames(ledger);
  const usedServers = [...used].filter((name) => name.startsWith("mcp__")).map(simplifyName);
  const isUnused = ({ part, name, conversations }: ListedText): boolean => {
    if (!isEnoughHistory(conversations)) return false;
    if (part === "mcp_server") return !usedServers.some((tool) => tool.startsWith(simplifyName(`mcp__${name}`)));
    return part === "agent" && !used.has(name) && !client.prefix.builtinAgents?.includes(name);
  };
  const texts = tallyTexts(prices);
  const bloat = (client.prefix.listBloat?.(env) ?? []).map(({ source, effect, characters, id }) => ({
    text: `${source} ${effect}${id ? ". To undo it, run: token-optimizer optimize --with prefix" : ""}`,
    usd: sum(
      [...prices].map(
        ([one, price]) => price * estimatePrefixTokens(characters, findFirstStep(one)?.model ?? "", "expected"),
      ),
    ),
  }));
  return [...bloat, ...texts.filter(isUnused).map(describeUnused), ...texts.flatMap(describeInstructions)]
    .sort((a, b) => b.usd - a.usd)
    .map(({ text, usd }) => ({ text: printable(text), usd: usd || undefined }));
}

function priceMainPrefixToken({ threads, prices }: Conversation): number {
  const main = threads.find(({ actor }) => actor === "parent");
  return main ? pricePrefixToken(main, prices) : 0;
}

function tallyTexts(prices: Map<Conversation, number>): ListedText[] {
  const texts = new Map<string, ListedText>();
  for (const [conversation, price] of prices) {
    for (const { cause, part, name, tokens } of findFirstStep(conversation)?.opening ?? []) {
      if (cause !== "prefix" || !name || !["mcp_server", "agent", "instructions"].includes(part)) continue;
      const start = (): ListedText => ({ part, name, conversations: [], tokens: 0, usd: 0 });
      const text = texts.getOrInsertComputed(keyOf({ part, name }), start);
      if (text.conversations.at(-1) !== conversation) text.conversations.push(conversation);
      text.tokens += tokens;
      text.usd += tokens * price;
    }
  }
  return [...texts.values()];
}

/** A client writes a server's name with underscores where it is part of a tool's name. */
function simplifyName(name: string): string {
  return name.toLowerCase().replace(/[^a-z\d]/g, "_");
}

function describeUnused({ part, name, conversations, usd }: ListedText): { text: string; usd: number } {
  const what = part === "agent" ? "agent" : "MCP server";
  return {
    text: `The ${what} ${name} was listed in ${plural(conversations.length, "conversation")} and never used`,
    usd,
  };
}

/** The sections are those of the file as it is now. */
function describeInstructions({ part, name, conversations, tokens, usd }: ListedText): { text: string; usd: number }[] {
  const size = tokens / conversations.length;
  if (part !== "instructions" || size < MIN_FILE_TOKENS) return [];
  const isReadable = isAbsolute(name) && INSTRUCTION_FILE.test(basename(name));
  const body = (isReadable && attempt(() => readUserText(name, MAX_FILE_BYTES))) || "";
  const lines = body.split(/\r?\n/);
  const sections = splitSections(lines.join("\n"))
    .flatMap((span) =>
      span.title
        ? { title: span.title.replace(/^#+ /, ""), share: joinRows(lines, span).length / lines.join("\n").length }
        : [],
    )
    .sort((a, b) => b.share - a.share)
    .slice(0, NAMED_SECTIONS)
    .map(({ title, share }) => `"${title}" (${percent(share)})`);
  const dearest = sections.length > 1 ? `. Its dearest sections are ${sections.join(", ")}` : "";
  return [{ text: `${name} adds about ${grouped(size)} tokens to every request${dearest}`, usd }];
}
