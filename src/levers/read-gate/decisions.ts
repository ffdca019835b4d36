/** The decision log as optimize.sh reported it: a count of each outcome, and the files that were caught most. */
import { plural, relativeTo } from "../../lib/text.ts";
import type { DecisionLine, DecisionLog } from "../../store/log-reader.ts";
import { countLines } from "../../store/log-reader.ts";
import type { Section } from "../../view/page.ts";
import { text } from "../../view/page.ts";
import { isHoldOutcome } from "./decide.ts";

export interface Decisions extends Omit<DecisionLog, "lines"> {
  /** The files most often held back, or that would have been. */
  files: { path: string; count: number }[];
}

const TOP_FILES = 10;

export function summariseDecisions({ lines, decisions, skipped_lines }: DecisionLog): Decisions {
  return { decisions, files: rankCaughtFiles(lines), skipped_lines };
}

export function rankCaughtFiles(lines: DecisionLine[]): Decisions["files"] {
  const caught = lines.filter((line) => isHoldOutcome(line) && line.target);
  return [...Map.groupBy(caught, ({ target = "" }) => target)]
    .map(([path, own]) => ({ path, count: countLines(own) }))
    .sort((a, b) => b.count - a.count || (a.path < b.path ? -1 : 1))
    .slice(0, TOP_FILES);
}

export function buildDecisionsSection({ decisions, files, skipped_lines: skipped }: Decisions, root: string): Section {
  const counts = Object.entries(decisions);
  return {
    title: "Decisions",
    blocks: [
      counts.length === 0
        ? text("No decision has been logged.")
        : {
            kind: "table",
            // The form of optimize.sh's table, which scripts read.
            titles: ["outcome".padEnd(19), ">count"],
            ruled: true,
            rows: counts.map(([outcome, count]) => [outcome, `${count}`]),
            bars: counts.map(([, count]) => ({ from: 0, to: count })),
          },
      files.length > 0 && {
        kind: "table",
        titles: ["Files most often caught", ">count"],
        rows: files.map(({ path, count }) => [relativeTo(root, path), `${count}`]),
        bars: files.map(({ count }) => ({ from: 0, to: count })),
      },
      skipped > 0 &&
        text(`Skipped ${plural(skipped, "line that is not a log line", "lines that are not log lines")}.`, "note"),
    ],
  };
}
