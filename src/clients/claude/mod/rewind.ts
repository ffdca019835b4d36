/**
 * Notices a rewind to before a compaction, which the transcript shows only after the next prompt's hooks have run.
 * After such a rewind, the context matches the start of one that was compacted.
 */
import type { Engine } from "./api.ts";

/** This much of each message is enough to tell contexts apart. */
const COMPARED_CHARACTERS = 500;

const compacted: string[][] = [];
let isFirstPromptSince = false;

export async function noteCompaction($: Engine): Promise<void> {
  compacted.push(await readContext($));
  isFirstPromptSince = true;
}

/** Only the first prompt after a compaction is checked. */
export async function isCompactionUndone($: Engine): Promise<boolean> {
  if (!isFirstPromptSince) return false;
  isFirstPromptSince = false;
  const context = await readContext($);
  return compacted.some((former) => context.every((text, index) => text === former[index]));
}

async function readContext($: Engine): Promise<string[]> {
  return (await $.session.messages()).map(({ text }) => text.slice(0, COMPARED_CHARACTERS));
}
