/** Takes over from optimize.sh: removes its hook entries, its lines in .gitignore and, once nothing runs it, the script. */
import { isAbsolute } from "node:path";
import { OLD_SCRIPT } from "../changes/hook-entries.ts";
import { removeEntries } from "../changes/hook-file.ts";
import { readHookEntries } from "../changes/own-entries.ts";
import { fixtureName } from "../clients/shared/probe-record.ts";
import type { Installable } from "../core/client.ts";
import type { HookEntry, HookSource } from "../core/client-setup.ts";
import { attempt } from "../lib/errors.ts";
import { GITIGNORE } from "./ignore.ts";
import type { Installation } from "./installation.ts";

const OLD_IGNORE_LINES =
  /^(\.token-optimizer\/(decisions\.log|state\/|probe\/)|!\.token-optimizer\/optimize\.sh)(\r?\n|$)/gm;

/**
 * Removes optimize.sh's hook entries, and then its script. The script stays while any client would still run it,
 * because Copilot CLI denies every tool if a hook's script is missing.
 */
export function retireOldScript(installation: Installation, client: Installable): void {
  const { draft, owned, env } = installation;
  if (draft.scope === "user") return;
  const isOld = ({ kind }: HookEntry): boolean => kind === "optimize.sh";
  const listSources = ({ settings }: Installable): HookSource[] => settings.listHookSources(draft.root, env);
  // optimize.sh also registered itself in a repository file that the client never loads.
  const unloaded = listSources(client).flatMap(({ path, dead }) => (dead && !isAbsolute(path) ? path : []));
  for (const file of [client.settings.hookFile.name, ...unloaded]) attempt(() => removeEntries(draft, file, isOld));
  if (draft.read(OLD_SCRIPT) === undefined) return;
  // optimize.sh's manifest lists the probe record, which every probe changes.
  owned.repo.record(fixtureName(client), undefined);

  const runsIt = (file: string): boolean | undefined =>
    attempt(() => readHookEntries(draft, file).some(isOld)) ?? attempt(() => draft.read(file))?.includes(OLD_SCRIPT);
  const user = installation.installable.flatMap(listSources).find(({ path, dead }) => !dead && runsIt(path));
  if (user) {
    draft.notes.push(
      `${OLD_SCRIPT} stays, because ${user.path} still runs it. Run setup or remove for that client too.`,
    );
    return;
  }
  dropOldIgnoreLines(installation);
  owned.repo.drop(OLD_SCRIPT);
}

/**
 * Removes optimize.sh's lines from .gitignore. They have no marker, and are recognised by the line that names the
 * script.
 */
export function dropOldIgnoreLines({ draft }: Installation): void {
  const text = draft.read(GITIGNORE);
  if (!text?.includes(`!${OLD_SCRIPT}`)) return;
  const [outside = "", ...block] = text.split(/(?=# token-optimizer:begin)/);
  draft.write(GITIGNORE, outside.replace(OLD_IGNORE_LINES, "") + block.join(""));
}
