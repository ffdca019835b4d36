import { estimatedShare, estimatedUsd } from "../../core/figure.ts";
import { grouped } from "../../lib/format.ts";
import { plural } from "../../lib/text.ts";
import { type Block, type Section, text } from "../../view/page.ts";
import { type Audit, rankBySaving } from "../audit.ts";
import { MAX_FILES } from "../bundle.ts";
import type { Counting } from "../counter.ts";
import type { BodySection } from "../findings/finding.ts";
import type { TextAudit } from "../instructions.ts";
import { presentFindings, presentTokens } from "./parts.ts";

const MAX_ROWS = 20;
const TITLE_CHARS = 44;

/** How many findings there are, and the one to start with. */
export function buildAuditSummarySection(audits: (Audit | TextAudit)[]): Section {
  const findings = rankBySaving(audits);
  const [first] = findings;
  const high = findings.filter(({ severity }) => severity === "high").length;
  return {
    title: "Summary",
    blocks: first
      ? [
          text(`${plural(findings.length, "finding")}, ${high} of high severity.`, "verdict"),
          text(`Start with ${first.file}:${first.line}. ${first.fix}`),
        ]
      : [text("Nothing to cut was found.", "verdict")],
  };
}

/** One skill: its tiers, the heatmap of its body, its files and its findings. */
export function buildAuditSection(audit: Audit, { basis }: Counting): Section {
  const { sections, files, findings } = audit;
  const largest = files.toSorted((a, b) => (b.tokens ?? 0) - (a.tokens ?? 0)).slice(0, MAX_ROWS);
  const whole =
    audit.status === "demoted" ? `; ${presentTokens(audit.t1_full_tokens, basis)} with its description` : "";
  return {
    title: audit.name,
    blocks: [
      text(
        `${audit.path} (${audit.source === "path" ? "" : `${audit.source} `}${audit.kind}, ${audit.status})`,
        "note",
      ),
      {
        kind: "table",
        titles: ["tier", ">tokens", ">a month", "paid"],
        rows: [
          [
            "T1 listing entry",
            presentTokens(audit.t1_tokens, basis),
            estimatedUsd(audit.t1_monthly_usd),
            `with every request${whole}`,
          ],
          [
            "T2 body",
            presentTokens(audit.t2_tokens, basis),
            ...(audit.invocations > 0
              ? [estimatedUsd(audit.t2_monthly_usd), `at each of ${plural(audit.invocations, "invocation")}`]
              : ["not invoked", `${estimatedUsd(audit.t2_invocation_usd)} at each invocation`]),
          ],
          ["T3 bundled files", presentTokens(audit.t3_tokens), "not projected", "only when read"],
        ],
      },
      presentHeatmap("body by section", sections),
      files.length > 0 && {
        kind: "table",
        titles: ["bundled file", ">bytes", ">tokens", "referenced"],
        rows: largest.map((file) => [
          file.path,
          grouped(file.bytes),
          presentTokens(file.tokens),
          file.referenced ? "yes" : "no",
        ]),
      },
      files.length > MAX_ROWS &&
        text(`${plural(files.length - MAX_ROWS, "smaller file is", "smaller files are")} in --json.`, "note"),
      audit.t3_partial && text(`Only its first ${grouped(MAX_FILES)} files were counted.`, "warning"),
      findings.length > 0 ? presentFindings(findings) : text("No findings."),
    ],
  };
}

/** One instruction file: its cost, the heatmap of its sections, and its findings. */
export function buildInstructionsSection(audit: TextAudit): Section {
  const { path, kind, always_on, note, sections, findings } = audit;
  const cost = always_on ? [estimatedUsd(audit.monthly_usd), "with every request"] : ["not projected", note ?? ""];
  return {
    title: path,
    blocks: [
      {
        kind: "table",
        titles: ["kind", ">tokens", ">a month", "paid"],
        rows: [[kind, presentTokens(audit.tokens), ...cost]],
      },
      always_on && note !== undefined && text(note, "note"),
      presentHeatmap("by section", sections),
      sections.length > 0 && (findings.length > 0 ? presentFindings(findings) : text("No findings.")),
    ],
  };
}

function presentHeatmap(heading: string, sections: BodySection[]): Block | false {
  return (
    sections.length > 0 && {
      kind: "table",
      titles: [heading, ">lines", ">tokens", ">share"],
      rows: sections.map(({ title = "(above any heading)", line, end_line, tokens: count, share }) => [
        title.length > TITLE_CHARS ? `${title.slice(0, TITLE_CHARS - 1)}…` : title,
        `${line}-${end_line}`,
        presentTokens(count),
        estimatedShare(share),
      ]),
      bars: sections.map(({ tokens: to }) => ({ from: 0, to, estimated: true })),
      barTitle: "heatmap",
    }
  );
}
