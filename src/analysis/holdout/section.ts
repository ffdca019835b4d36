/** The comparison with the holdout, in words and tables. */
import { estimatedShare, estimatedUsd, measured } from "../../core/figure.ts";
import { dollars, percent } from "../../lib/format.ts";
import { type Section, type Table, text } from "../../view/page.ts";
import { GROUPS } from "./groups.ts";
import { MIN_CONVERSATIONS, type Proof, type Sign } from "./proof.ts";
import type { Interval } from "./ratio.ts";

const VERDICTS = {
  cheaper: "Conversations with the levers cost less",
  dearer: "Conversations with the levers cost more",
  "no clear difference": "No clear difference: the interval includes zero",
  "not enough data": `There is not enough data yet: each group needs ${MIN_CONVERSATIONS} conversations`,
};
const GROUP_NAMES = { gated: "with the levers", holdout: "holdout" };
const SIGN_NAMES = {
  prompts: "prompts",
  interruptions: "interruptions",
  failed_calls: "failed calls",
  rereads: "re-reads",
};

export function buildHoldoutSection(proof: Proof): Section {
  const { work_differs: workDiffers, signs } = proof;
  return {
    title: "With the levers and without them",
    blocks: [
      ...summariseHoldout(proof),
      tabulateSavings(proof),
      workDiffers !== undefined &&
        text(
          workDiffers
            ? "The groups clearly differ in prompts and edits, perhaps because of the levers, so the saving makes no allowance for those."
            : "The saving compares conversations of the same project and client, with as many prompts and edits. If the levers cause more of those, it is too high; the last row holds even then.",
          "note",
        ),
      signs && tabulateSigns(signs),
    ],
  };
}

/** The verdict, and the two groups' costs. */
export function summariseHoldout(proof: Proof): Section["blocks"] {
  const { conversations, mean_usd: means, signs } = proof;
  const worse = signs?.flatMap((sign) => (sign.verdict === "more" ? SIGN_NAMES[sign.id] : [])) ?? [];
  return [
    text(stateVerdict(proof), "verdict"),
    worse.length > 0 && text(`The work may be worse: with the levers there are more ${worse.join(", ")}.`, "warning"),
    {
      kind: "table",
      titles: ["group", ">conversations", ">mean cost"],
      rows: GROUPS.map((group) => [GROUP_NAMES[group], `${conversations[group]}`, measured(means[group], dollars)]),
      bars: GROUPS.map((group) => ({ from: 0, to: means[group] ?? 0 })),
    },
  ];
}

/** If a difference shows only after adjusting for prompts and edits, the verdict says that it is for the same work. */
function stateVerdict({ verdict, plain_saving_share: plain }: Proof): string {
  const isForSameWork = (verdict === "cheaper" || verdict === "dearer") && plain && plain.low <= 0 && plain.high >= 0;
  return `${VERDICTS[verdict]}${isForSameWork ? " for the same number of prompts and edits" : ""}.`;
}

function tabulateSavings({
  saving_usd: usd,
  saving_share: share,
  plain_saving_share: plain,
}: Proof): Table | undefined {
  if (!usd || !share || !plain) return undefined;
  return {
    kind: "table",
    titles: ["saving", ">estimate", ">95% interval"],
    rows: [
      ["share of the bill", estimatedShare(share.mean), showInterval(share, percent)],
      ["a conversation", estimatedUsd(usd.mean), showInterval(usd, dollars)],
      ["share, ignoring prompts and edits", estimatedShare(plain.mean), showInterval(plain, percent)],
    ],
  };
}

function tabulateSigns(signs: Sign[]): Table {
  return {
    kind: "table",
    titles: ["per conversation", ...GROUPS.map((group) => `>${GROUP_NAMES[group]}`), ">change, 99% interval"],
    rows: signs.map(({ id, mean, change }) => [
      SIGN_NAMES[id],
      ...GROUPS.map((group) => measured(mean[group], (count) => count.toFixed(1))),
      mean.gated && mean.holdout ? showInterval(change, percent) : measured(null),
    ]),
  };
}

function showInterval({ low, high }: Interval, format: (value: number) => string): string {
  return `${format(low)} to ${format(high)}`;
}
