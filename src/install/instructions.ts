/** Keeps our instruction block within the part of the user's file that the client reads. */
import { findBlockEnd, HASH_COMMENT, HTML_COMMENT, inspectBlock, withBlock, withoutBlock } from "../changes/block.ts";
import type { Draft } from "../changes/draft.ts";
import type { Installable } from "../core/client.ts";
import type { InstructionFiles } from "../core/client-setup.ts";
import type { TextBlock } from "../core/desired.ts";
import { attempt } from "../lib/errors.ts";
import { asFields, type Env, type Fields } from "../lib/values.ts";

/** The size of the block with all of its paragraphs, rounded up. */
const BLOCK_ALLOWANCE_BYTES = 1024;

export function findInstructionFile(draft: Draft, { names }: InstructionFiles): string {
  return names.find((name) => draft.read(name)) ?? names.at(-1) ?? "";
}

/** How many bytes of an instruction file the client reads, given the repository's settings. */
export function readInstructionLimit(files: InstructionFiles, settings: Fields | undefined, env: Env): number {
  if (files.isReadWhole) return Infinity;
  const bytes = settings?.[files.limitKey] ?? files.readUserSettings(env)[files.limitKey];
  return typeof bytes === "number" ? bytes : files.defaultBytes;
}

/**
 * Places our block last. If the client truncates the file, the block goes first, and a second block raises the limit.
 */
export function placeInstructions(
  { draft, env }: { draft: Draft; env: Env },
  client: Installable,
  body: string,
): TextBlock[] {
  const files = client.settings.instructions;
  if (!files) return [];
  const { limitKey, settingsFile } = files;
  const file = findInstructionFile(draft, files);
  const before = draft.read(file) ?? "";
  const text = inspectBlock(before) === "modified" ? before : withBlock(before, HTML_COMMENT, body);
  const ownSettings = attempt(() => asFields(Bun.TOML.parse(withoutBlock(draft.read(settingsFile) ?? ""))));
  const bytes = readInstructionLimit(files, ownSettings, env);
  // A limit of 0 is how a user switches instruction files off.
  const isCut = bytes !== 0 && Buffer.byteLength(text) > bytes;
  const mayRaise = ownSettings && !(limitKey in ownSettings);

  const cut = `${client.name} reads only the first ${bytes} bytes of ${file}`;
  const setting = `${limitKey} = ${bytes + BLOCK_ALLOWANCE_BYTES}`;
  const note = mayRaise
    ? `${cut}. So that our block pushes none of your text out, ${settingsFile} has ${setting}.`
    : `${cut}, and our block takes some of them from your text. To get them back, add ${BLOCK_ALLOWANCE_BYTES} to ${limitKey} in ${settingsFile}.`;
  const block = { comment: HTML_COMMENT, body, first: isCut && findBlockEnd(text) > bytes, followsConfig: true };
  return [
    ...files.names.map((name) => ({ ...block, name, wanted: name === file || undefined })),
    {
      name: settingsFile,
      comment: HASH_COMMENT,
      body: `# Makes room for our block in ${file}. To set a limit of your own, delete this block.\n${setting}\n`,
      wanted: isCut && (mayRaise || undefined),
      // In TOML a top-level key must come before every table.
      first: true,
      note: isCut ? note : undefined,
    },
  ];
}
