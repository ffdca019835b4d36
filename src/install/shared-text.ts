/** Our blocks in text files that belong to the user: .gitignore and instruction files. */
import { PROBE_DIR } from "../probe/fixture.ts";
import { logFiles } from "../reads/log.ts";
import { blockState, type Comment, HASH_COMMENT, withBlock, withoutBlock } from "./block.ts";
import { OLD_SCRIPT } from "./command.ts";
import { type Installation, relativeName } from "./installation.ts";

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

export function ignoreRuntimeFiles(installation: Installation): void {
  const { root, logPath, stateDir } = installation.project;
  const pattern = (path: string): string => {
    const name = relativeName(root, path).replace(/[\\*?[!# ]/g, "\\$&");
    return name.includes("/") ? name : `/${name}`;
  };
  const logs = logPath ? logFiles(logPath).reverse().map(pattern) : [];
  const lines = [...logs, ...(stateDir ? [`${pattern(stateDir)}/`] : []), `${PROBE_DIR}/`];
  putBlock(installation, GITIGNORE, HASH_COMMENT, `${lines.join("\n")}\n`);
}

/** optimize.sh's setup added its lines with no marker. The one that names the script gives them away. */
export function dropOldIgnoreLines({ draft }: Installation): void {
  const text = draft.read(GITIGNORE);
  if (!text?.includes(`!${OLD_SCRIPT}`)) return;
  const [outside = "", ...block] = text.split(/(?=# token-optimizer:begin)/);
  draft.write(GITIGNORE, outside.replace(OLD_IGNORE_LINES, "") + block.join(""));
}
