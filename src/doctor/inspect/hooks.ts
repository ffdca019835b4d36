import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { OLD_SCRIPT } from "../../changes/hook-command.ts";
import { hookEntries } from "../../changes/hook-entries.ts";
import type { Installable } from "../../core/client.ts";
import type { HookEntry } from "../../core/client-setup.ts";
import { messageOf } from "../../lib/errors.ts";
import { readText } from "../../lib/files.ts";
import { parseJson } from "../../lib/json.ts";
import { MAX_SETTINGS_BYTES, readSettings } from "../../lib/settings-files.ts";
import type { Env } from "../../lib/values.ts";

export interface FoundHook {
  path: string;
  event: string;
  command: string;
  kind: HookEntry["kind"];
  /** The clients that look in this file. */
  clients: string[];
  /** Why it does not run, if it does not. */
  dead: string | undefined;
}

/** Each hook once, however many clients load its file. A file that does not parse is listed even with none. */
export function findHooks(clients: Installable[], root: string, env: Env): FoundHook[] {
  const files = clients.flatMap((client) =>
    client.settings.listHookSources(root, env).map((file) => ({ ...file, id: client.id })),
  );
  return [...Map.groupBy(files, ({ path }) => path)].flatMap(([path, listings]): FoundHook[] => {
    const settings = readSettings(root, path);
    const unloaded = listings.every(({ dead }) => dead) ? listings[0]?.dead : undefined;
    const unreadable = unloaded ? undefined : syntaxProblem(root, path);
    const fileDead =
      unloaded ?? unreadable ?? (settings.disableAllHooks === true ? "the file sets disableAllHooks" : undefined);
    const place = { path, clients: listings.map(({ id }) => id) };

    const hooks = hookEntries(settings).map(({ event, command, kind }) => {
      const orphaned = kind === "optimize.sh" && !existsSync(resolve(root, OLD_SCRIPT));
      return { ...place, event, command, kind, dead: fileDead ?? (orphaned ? `${OLD_SCRIPT} is missing` : undefined) };
    });
    return hooks.length === 0 && unreadable
      ? [{ ...place, event: "?", command: "", kind: "other", dead: unreadable }]
      : hooks;
  });
}

function syntaxProblem(root: string, path: string): string | undefined {
  try {
    const text = readText(resolve(root, path), MAX_SETTINGS_BYTES);
    if (text?.trim()) path.endsWith(".toml") ? Bun.TOML.parse(text) : parseJson(path, text);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}
