/** Keeps our instruction block within the part of the user's file that the client reads. */
import { blockEnd, blockState, HASH_COMMENT, HTML_COMMENT, withBlockFirst, withoutBlock } from "../changes/block.ts";
import type { Draft } from "../changes/draft.ts";
import type { InstructionLimit, Lifecycle } from "../core/lifecycle.ts";
import { attempt } from "../lib/errors.ts";
import { readSettings } from "../lib/settings-files.ts";
import { asFields, type Env, type Fields } from "../lib/values.ts";
import type { Installation } from "./installation.ts";
import { dropBlock, putBlock } from "./shared-text.ts";

/** The size of the block with all of its paragraphs, rounded up. */
const BLOCK_ALLOWANCE_BYTES = 1024;

export function findInstructionFile(draft: Draft, { instructionFiles = [] }: Lifecycle): string | undefined {
  return instructionFiles.find((name) => draft.read(name)) ?? instructionFiles.at(-1);
}

/** The block goes last. In a file that the client cuts short it goes first, and the limit is raised to make room. */
export function putInstructions(installation: Installation, client: Lifecycle, body: string): void {
  const { draft, env } = installation;
  const file = findInstructionFile(draft, client);
  if (!file) return;
  putBlock(installation, file, HTML_COMMENT, body);
  const limit = client.instructionLimit;
  if (!limit) return;

  const text = draft.read(file) ?? "";
  const ownSettings = parseToml(withoutBlock(draft.read(limit.file) ?? ""));
  const bytes = chooseLimit(limit, ownSettings, env);
  // A limit of 0 is how a user switches instruction files off.
  if (bytes === 0 || Buffer.byteLength(text) <= bytes) {
    dropBlock(installation, limit.file);
    return;
  }
  if (blockEnd(text) > bytes) moveBlockFirst(draft, file);
  const cut = `${client.adapter.name} reads only the first ${bytes} bytes of ${file}`;
  if (!ownSettings || limit.key in ownSettings) {
    draft.notes.push(
      `${cut}, and our block takes some of them from your text. To get them back, add ${BLOCK_ALLOWANCE_BYTES} to ${limit.key} in ${limit.file}.`,
    );
    return;
  }
  const setting = `${limit.key} = ${bytes + BLOCK_ALLOWANCE_BYTES}`;
  const comment = `# Makes room for our block in ${file}. To set a limit of your own, delete this block.`;
  putBlock(installation, limit.file, HASH_COMMENT, `${comment}\n${setting}\n`);
  // In TOML a top-level key must come before every table.
  moveBlockFirst(draft, limit.file);
  draft.notes.push(`${cut}. So that our block pushes none of your text out, ${limit.file} has ${setting}.`);
}

/** How many bytes of an instruction file the client reads in this folder. */
export function readInstructionLimit(draft: Draft, limit: InstructionLimit, env: Env): number {
  return chooseLimit(limit, readSettings(draft.root, limit.file), env);
}

function chooseLimit(limit: InstructionLimit, repositorySettings: Fields | undefined, env: Env): number {
  const bytes = repositorySettings?.[limit.key] ?? limit.userSettings(env)[limit.key];
  return typeof bytes === "number" ? bytes : limit.defaultBytes;
}

function moveBlockFirst(draft: Draft, name: string): void {
  const text = draft.read(name) ?? "";
  if (blockState(text) === "pristine") draft.write(name, withBlockFirst(text));
}

function parseToml(text: string): Fields | undefined {
  return attempt(() => asFields(Bun.TOML.parse(text)));
}
