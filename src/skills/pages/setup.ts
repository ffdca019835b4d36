import { grouped } from "../../lib/format.ts";
import { dayOf } from "../../lib/local-time.ts";
import { sum } from "../../lib/statistics.ts";
import { plural } from "../../lib/text.ts";
import { type Section, text } from "../../view/page.ts";
import type { SkillHost } from "../capability.ts";
import type { Detection } from "../detect.ts";
import { abridgeNames } from "./parts.ts";

export function buildDetectionSections(detection: Detection, host: SkillHost): Section[] {
  return [buildClientSection(detection, host), buildUsageSection(detection), buildListingSection(detection, host)];
}

function buildClientSection({ install }: Detection, host: SkillHost): Section {
  const stated = (key: keyof SkillHost["defaults"]): string =>
    install?.defaults[key]
      ? `${install.defaults[key]}, read from the install`
      : `${host.defaults[key]}, assumed to be as in ${host.version}`;
  return {
    title: "Client",
    blocks: [
      text(
        install
          ? `${host.name} ${install.version ?? "of an unknown version"} at ${install.path}`
          : `${host.name} was not found on PATH.`,
      ),
      text(`Cap on a description: ${stated("max_desc_chars")}.`),
      text(`Budget as a fraction of the window: ${stated("budget_fraction")}.`),
    ],
  };
}

function buildUsageSection({ usage }: Detection): Section {
  const { days, conversations, requests, subagent_requests, model, invocations } = usage;
  const title = `Usage over ${days} days, in all projects`;
  if (conversations === 0)
    return { title, blocks: [text("Unavailable: no conversation was found, so the defaults stay.")] };
  const used = Object.entries(invocations).sort(([, a], [, b]) => b - a);
  const items = [
    { label: "Conversations", value: grouped(conversations), note: model && `mostly on ${model}` },
    {
      label: "Requests",
      value: grouped(requests),
      note: `${(requests / conversations).toFixed(1)} a conversation, not counting subagents' ${grouped(subagent_requests)}`,
    },
    {
      label: "Invocations",
      value: grouped(sum(Object.values(invocations))),
      note: abridgeNames(used.map(([name, times]) => `${name} ${times}`)),
    },
  ];
  return { title, blocks: [{ kind: "figures", items }] };
}

function buildListingSection({ listing }: Detection, host: SkillHost): Section {
  const title = "Our listing against a real one";
  if (!listing) {
    return {
      title,
      blocks: [
        text(
          `Unavailable: none was recorded or captured. The built-in skills are assumed to be as in ${host.version}.`,
        ),
      ],
    };
  }
  const { source, at, identical, different, only_recorded, only_ours, builtins, builtin_chars } = listing;
  const origin =
    source === "probe" ? "Captured just now through the offline probe" : `Recorded on ${dayOf(Date.parse(at))}`;
  const odd = (label: string, names: string[]): Section["blocks"][number] =>
    names.length > 0 && text(`${label}: ${abridgeNames(names)}.`, "warning");
  return {
    title,
    blocks: [
      text(`${origin}: ${identical} of ${plural(identical + different.length + only_ours.length, "line")} identical.`),
      odd("Different", different),
      odd("Only in the real one", only_recorded),
      odd("Only in ours", only_ours),
      source === "transcript" &&
        different.length + only_recorded.length + only_ours.length > 0 &&
        text("Skills may have changed since. --probe compares with a fresh listing.", "note"),
      text(
        `${plural(builtins.length, "built-in skill takes", "built-in skills take")} ${grouped(builtin_chars)} characters.`,
      ),
    ],
  };
}
