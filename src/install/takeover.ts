/** What an install of optimize.sh leaves behind that ours has no use for. */
import { OLD_SCRIPT } from "../changes/hook-command.ts";
import { entriesIn } from "../changes/hook-entries.ts";
import { dropOwned } from "../changes/ownership.ts";
import { isOptimizeSh, removeEntries } from "../changes/register.ts";
import { LIFECYCLES } from "../clients/lifecycles.ts";
import { fixtureName } from "../clients/shared/probe-record.ts";
import type { Lifecycle } from "../core/lifecycle.ts";
import { attempt } from "../lib/errors.ts";
import type { Installation } from "./installation.ts";
import { dropOldIgnoreLines } from "./shared-text.ts";

/** The script stays while any client would still run it: on Copilot CLI, a missing hook denies every tool. */
export function retireOldScript(installation: Installation, client: Lifecycle): void {
  const { draft, manifest } = installation;
  const runsIt = (file: string): boolean =>
    attempt(() => entriesIn(draft, file).some(isOptimizeSh)) ??
    Boolean(attempt(() => draft.read(file))?.includes(OLD_SCRIPT));

  for (const file of client.unloadedHookFiles ?? []) attempt(() => removeEntries(draft, file, isOptimizeSh));
  if (draft.read(OLD_SCRIPT) === undefined) return;
  // Its manifest lists the probe record, which every probe changes.
  manifest.record(fixtureName(client), undefined);
  const files = LIFECYCLES.flatMap((other) => other.hookFiles(installation.project.root, installation.env));
  const user = files.find(({ path, dead }) => !dead && runsIt(path));
  if (user) {
    draft.notes.push(
      `${OLD_SCRIPT} stays, because ${user.path} still runs it. Run setup or remove for that client too.`,
    );
    return;
  }
  dropOldIgnoreLines(installation);
  dropOwned(draft, manifest, OLD_SCRIPT);
}
