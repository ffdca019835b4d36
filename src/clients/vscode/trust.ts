import type { HookEntry } from "../../core/client-setup.ts";
import { filesIn } from "../../lib/settings-files.ts";
import { isSameRepository, listOwnEntries } from "../shared/repository-hooks.ts";

/** By its documentation, VS Code runs hooks only in a trusted workspace, and in that workspace's root. */
export function listTrustedEntries(root: string): HookEntry[] {
  return isSameRepository(process.cwd(), root) ? listOwnEntries(root, filesIn(root, ".github/hooks", "*.json")) : [];
}
