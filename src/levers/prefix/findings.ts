/** What only the user can take out of the prefix. Nothing here is ever edited. */
import { basename, isAbsolute } from "node:path";
import { priceSavings } from "../../core/cost.ts";
import type { Ledger } from "../../core/ledger.ts";
import type { Finding } from "../../ledger/advisor.ts";
import type { Summary } from "../../ledger/totals.ts";
import { attempt } from "../../lib/errors.ts";
import { readUserText } from "../../lib/files.ts";
import { grouped, percent } from "../../lib/format.ts";
import { mean, sum } from "../../lib/statistics.ts";
import { plural, printable } from "../../lib/text.ts";
import type { Env } from "../../lib/values.ts";
import { joinRows, splitSections } from "../../outline/markdown-parts.ts";
import type { Removal } from "./capability.ts";
import { listUseNames, type PrefixClient } from "./cuts.ts";
import { changePrefix, estimatePrefixTokens, findFirstStep } from "./simulate.ts";
import { isEnoughHistory, isUsed, type PrefixEntry, tallyUsage, type Usage } from "./usage.ts";

const INSTRUCTION_FILE = /^(CLAUDE|AGENTS)(\.\w+)?\.md$/i;
const MAX_FILE_BYTES = 1024 * 1024;
/** A file of fewer tokens is not worth the user's time. */
const MIN_FILE_TOKENS = 1000;
const NAMED_SECTIONS = 3;

/** Lists the findings, with their costs over the whole history. The sample gives the sizes that stored totals lack. */
export function listPrefixFindings(sample: Ledger, summaries: Summary[], client: PrefixClient, env: Env): Finding[] {
  const usage = tallyUsage(summaries);
  const removals = client.prefix.findRemovals?.(usage.listings, usage.folders, env) ?? [];
  const bloat: Finding[] = (client.prefix.listBloat?.(env) ?? []).map(({ source, effect, characters, id }) => ({
    text: `${source} ${effect}`,
    command: id && "token-optimizer optimize --with prefix",
    usd: priceBloat(characters, sample, summaries),
  }));
  const instructions = usage.listings.filter(({ part }) => part === "instructions");
  return [
    ...bloat,
    ...removals.flatMap((removal) => describeUnused(removal, usage)),
    ...instructions.flatMap((listing) => describeInstructions(listing, sample)),
  ]
    .sort((a, b) => (b.usd ?? 0) - (a.usd ?? 0))
    .map(({ text, usd, command, path }) => ({
      path,
      text: printable(text),
      usd: usd || undefined,
      command: command && printable(command),
    }));
}

function priceBloat(characters: number, sample: Ledger, summaries: Summary[]): number {
  const smaller = sample.map((conversation) => {
    const head = estimatePrefixTokens(characters, findFirstStep(conversation)?.model ?? "", "expected");
    return changePrefix(conversation, { head, listed: 0, listedAfter: 0 });
  });
  const costs = priceSavings(sample, smaller);
  const sampledSteps = sum(sample.flatMap(({ threads }) => threads.map(({ steps }) => steps.length)));
  return sampledSteps && (sum(costs) * sum(summaries.map(({ totals }) => totals.steps))) / sampledSteps;
}

function describeUnused(removal: Removal, { used, byName }: Usage): Finding[] {
  const { what, texts, namespace, hiddenIn = [], command, note } = removal;
  const listings = texts.flatMap(({ part, name }) => byName.get(part)?.get(name) ?? []);
  const hasUse =
    isUsed({ usedBy: [...texts.flatMap(listUseNames), ...hiddenIn] }, used) ||
    (namespace !== undefined && used.values().some((name) => name.startsWith(namespace)));
  if (hasUse || !listings.some(isEnoughHistory)) return [];
  const conversations = plural(Math.max(...listings.map(({ count }) => count)), "conversation");
  const text = `${what} was listed in ${conversations} and never used${note ? `. ${note}` : ""}`;
  return [{ text, command, usd: sum(listings.map(({ usd }) => usd)) }];
}

function describeInstructions({ part, name, usd }: PrefixEntry, sample: Ledger): Finding[] {
  const sizes = sample.flatMap(
    (conversation) =>
      findFirstStep(conversation)?.opening?.find((item) => item.name === name && item.part === part)?.tokens ?? [],
  );
  const size = sizes.length && mean(sizes);
  if (size < MIN_FILE_TOKENS) return [];
  const path = isAbsolute(name) && INSTRUCTION_FILE.test(basename(name)) ? name : undefined;
  return [{ text: `${name} adds about ${grouped(size)} tokens to every request`, path, usd }];
}

/** Names the largest sections of an instruction file as it is now. */
export function addSections({ text, path }: Pick<Finding, "text" | "path">): string {
  const body = (path && attempt(() => readUserText(path, MAX_FILE_BYTES))) || "";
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
  return sections.length > 1 ? printable(`${text}. Its dearest sections are ${sections.join(", ")}`) : text;
}
