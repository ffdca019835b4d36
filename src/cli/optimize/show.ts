/** What `optimize` says before its diff. */
import { CLIENTS } from "../../clients/table.ts";
import type { AppliedLever } from "../../store/applied.ts";
import { heading, paragraph, say } from "../output.ts";
import type { Decision, Tried } from "./decide.ts";

const RESULT_WORDS: Record<Tried["result"], string> = {
  confirmed: "works",
  unconfirmed: "unconfirmed",
  failed: "left out",
};

export function showDecision({ advice, taken, dropped }: Decision, earlier: AppliedLever[]): void {
  for (const row of advice.levers) say(`${row.id} ${row.verdict} ${row.change}`);
  if (earlier.length > 0) heading("Applied earlier");
  for (const one of earlier) listLever(one, `${one.change}, since ${one.applied_utc.slice(0, 10)}`);
  if (taken.length + dropped.length > 0) heading("Tried offline, in a scratch home");
  for (const one of [...taken, ...dropped]) {
    listLever(one, `${RESULT_WORDS[one.result]}: ${one.evidence}`, one.result === "failed");
  }
  say();
}

function listLever({ lever, client }: Pick<Tried, "lever" | "client">, text: string, isWarning = false): void {
  const name = CLIENTS.find(({ id }) => id === client)?.name ?? client;
  paragraph(`${lever} on ${name}: ${text}`, isWarning ? "yellow" : undefined, "    ", "  ");
}
