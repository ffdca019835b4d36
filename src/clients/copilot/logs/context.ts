/** What Copilot CLI's rows put in a context or do to it, other than tools' results. */
import type { LogEvent } from "../../../core/logs.ts";
import { asCount, asList, asText, dig, type Fields } from "../../../lib/values.ts";
import { textIn } from "../../shared/conventions.ts";
import { addText, CHARACTERS_PER_TOKEN, setPrefix } from "../../shared/logs/context-text.ts";

const INSTRUCTIONS = /<custom_instruction>[\s\S]*?<\/custom_instruction>/g;
const LISTED_SKILL = /<skill>\s*<name>(.*?)<\/name>[\s\S]*?<\/skill>/g;

export function readContextEvents(type: unknown, data: Fields): LogEvent[] {
  const content = textIn(data.transformedContent ?? data.content);
  switch (type) {
    case "system.message":
      return readSystemTexts(content);
    case "user.message":
      return addText("prompts", "prompt", content.length).map((event) => ({ ...event, typed: textIn(data.content) }));
    case "system.notification":
      return addText("other", "reminder", content.length);
    case "skill.invoked":
      return [
        { kind: "skill", name: `${data.name}` },
        ...addText("prompts", "skill_body", content.length, `${data.name}`),
      ];
    case "assistant.message":
      return [
        ...addText("agent_text", "thinking", textIn(data.reasoningText).length),
        ...addText("agent_text", "text", content.length),
        ...asList(data.toolRequests).flatMap((call) =>
          addText(
            "agent_text",
            "tool_input",
            JSON.stringify(dig(call, "arguments") ?? "").length,
            asText(dig(call, "name")),
          ),
        ),
      ];
    // The tools' definitions are not logged, only their size.
    case "session.usage_record":
    case "session.shutdown": {
      const tokens = asCount(dig(data, "usage", "toolTokenCount") ?? data.toolDefinitionsTokens) ?? 0;
      return setPrefix("tool", "all tools", tokens * CHARACTERS_PER_TOKEN);
    }
    case "session.compaction_complete":
      return data.success === false ? [] : readCompactionEvents(data);
    case "abort":
      return [{ kind: "interruption" }];
    default:
      return [];
  }
}

/** Splits the system message into its own text and the instruction files, which it holds without their names. */
function readSystemTexts(text: string): LogEvent[] {
  const own = text.replace(INSTRUCTIONS, "");
  return [
    ...setPrefix("system", "system", own.replace(LISTED_SKILL, "").length),
    ...setPrefix("instructions", "custom instructions", text.length - own.length),
    ...[...own.matchAll(LISTED_SKILL)].flatMap(([entry, name = ""]) => setPrefix("skill", name, entry.length)),
  ];
}

/** Reads a compaction. Older versions give only the sizes of the messages, which are left out. */
function readCompactionEvents(data: Fields): LogEvent[] {
  const sizes = { tokensBefore: asCount(data.preCompactionTokens), tokensAfter: asCount(data.postCompactionTokens) };
  const trigger = data.trigger === "manual" ? "manual" : "auto";
  return [
    { kind: "compaction", ...(data.trigger ? { trigger } : {}), ...(data.tokenAccountingBasis ? sizes : {}) },
    ...addText("compaction", "summary", textIn(data.summaryContent).length),
  ];
}
