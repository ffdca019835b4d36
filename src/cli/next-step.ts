/** The one command that the wizard and `status` suggest. */
import { findClient } from "../clients/shared/detect.ts";
import { CLIENTS } from "../clients/table.ts";

interface UserProgress {
  isSetUp: boolean;
  hasSpend: boolean;
}

interface NextStep {
  /** The name of an item in the wizard's menu. */
  command: string;
  /** The flags to give the command outside the wizard. */
  flags?: string;
  reason: string;
}

export function suggestNextStep({ isSetUp, hasSpend }: UserProgress): NextStep {
  if (isSetUp) return { command: "status", reason: "see what is on, and what it has saved" };
  if (hasSpend) return { command: "optimize", reason: "lower this bill. It asks before any change" };
  if (CLIENTS.some((client) => findClient(client, Bun.env))) {
    return {
      command: "setup",
      flags: "--scope user",
      reason: "install for your coding agent. It asks before any change",
    };
  }
  return { command: "demo", reason: "watch it work on a made-up project, for free" };
}
