/** Our blocks in text files that belong to the user: .gitignore, instruction files and TOML settings. */
import { blockState, type Comment, withBlock, withoutBlock } from "../changes/block.ts";
import { OLD_SCRIPT } from "../changes/hook-command.ts";
import type { Installation } from "./installation.ts";

export const GITIGNORE = ".gitignore";
const OLD_IGNORE_LINES =
  /^(\.token-optimizer\/(decisions\.log|state\/|probe\/)|!\.token-optimizer\/optimize\.sh)(\r?\n|$)/gm;

export function putBlock({ draft, receipt }: Installation, name: string, comment: Comment, body: string): void {
  const text = draft.read(name);
  if (text === undefined) receipt.created.push(name);
  if (blockState(text ?? "") === "modified") draft.preserve(`${name} (our block)`, "locally modified");
  else draft.write(name, withBlock(text ?? "", comment, body));
}

export function dropBlock({ draft, receipt }: Installation, name: string): void {
  const text = draft.read(name) ?? "";
  const state = blockState(text);
  if (state === "modified") draft.preserve(`${name} (our block)`, "locally modified");
  if (state !== "pristine") return;
  const rest = withoutBlock(text);
  draft.write(name, rest === "" && receipt.created.includes(name) && !draft.isLink(name) ? undefined : rest);
}

/** optimize.sh's setup added its lines with no marker. The one that names the script gives them away. */
export function dropOldIgnoreLines({ draft }: Installation): void {
  const text = draft.read(GITIGNORE);
  if (!text?.includes(`!${OLD_SCRIPT}`)) return;
  const [outside = "", ...block] = text.split(/(?=# token-optimizer:begin)/);
  draft.write(GITIGNORE, outside.replace(OLD_IGNORE_LINES, "") + block.join(""));
}
