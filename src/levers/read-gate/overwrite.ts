/** A client takes an outlined read for a real one, and would let the model replace a file that it has not seen. */
import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import type { Project } from "../../config/project.ts";
import type { Call } from "../../core/client.ts";
import { attempt } from "../../lib/errors.ts";
import { realTarget } from "../../lib/files.ts";
import type { Fields } from "../../lib/values.ts";
import { isOnlyOutlined, recall } from "./journal.ts";
import { type Caller, recordRefusal } from "./record.ts";

/** Denies the first call that would replace all of a file of which the conversation has seen only an outline. */
export function guardOverwrite(call: Call, caller: Caller, project: Project): Fields | undefined {
  const { client } = caller;
  const hasOwnContext = call.agentId && !(client.forkAgent && call.agentType === client.forkAgent);
  if (call.overwrites.length === 0 || hasOwnContext) return undefined;
  const past = recall(project.stateDir, call.conversation);
  const files = call.overwrites
    .flatMap((path) => attempt(() => realTarget(resolve(call.cwd, path))) ?? [])
    .filter((file) => isOnlyOutlined(past, file) && existsSync(file));
  if (files.length === 0 || !recordRefusal(project, caller, call, files)) return undefined;
  const names = files.map((file) => JSON.stringify(basename(file))).join(", ");
  return client.deny(
    `token-optimizer refused this write: it would replace all of ${names}, which you were given as an outline and ` +
      "have not read in full. Nothing was written. Read it again, which now returns the text, or edit only the part " +
      "that changes. To discard its content unread, repeat this call: it is refused only once.",
  );
}
