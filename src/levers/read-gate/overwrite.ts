/** A client counts an outlined read as a real one, so it would let the model replace a file that it has not seen. */
import { existsSync } from "node:fs";
import { basename } from "node:path";
import type { Call, Effect } from "../../core/event.ts";
import type { HookContext } from "../../core/lever.ts";
import { shortHash } from "../../lib/text.ts";
import { storeCall } from "../../store/calls.ts";
import { isOnlyOutlined, recallPast, resolveFiles } from "./journal.ts";

/** Denies the first call that would replace all of a file of which the conversation has seen only an outline. */
export function guardOverwrite(call: Call, { client, project, log }: HookContext): Effect | undefined {
  const hasOwnContext = call.agentId && !(client.hooks.forkAgent && call.agentType === client.hooks.forkAgent);
  if (call.overwrites.length === 0 || hasOwnContext) return undefined;
  const past = recallPast(project.stateDir, call.conversation);
  const files = resolveFiles(call, call.overwrites).filter((file) => isOnlyOutlined(past, file) && existsSync(file));
  if (files.length === 0 || !storeCall(project.stateDir, call, { refusals: files.map(shortHash) })) return undefined;
  log({ outcome: "write_refused", rule: "only_outlined", text: call.tool, target: files[0] });
  const names = files.map((file) => JSON.stringify(basename(file))).join(", ");
  const reason =
    `token-optimizer refused this write: it would replace all of ${names}, which you were given as an outline and ` +
    "have not read in full. Nothing was written. Read it again, which now returns the text, or edit only the part " +
    "that changes. To discard its content unread, repeat this call: it is refused only once.";
  return { kind: "deny", reason };
}
