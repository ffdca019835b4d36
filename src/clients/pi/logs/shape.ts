/** The fields of a session's rows that the reader uses. A field that is missing here reads as absent in a large log. */
import { parseFields, type Shape } from "../../../lib/json-scanner.ts";

const USAGE: Shape = {
  ...parseFields("input output cacheRead cacheWrite cacheWrite1h"),
  cost: parseFields("total totalFromProvider"),
};

const CONTENT: Shape = { ...parseFields("type id name"), text: "measure", thinking: "measure", arguments: "measure" };

export const SESSION_SHAPE: Shape = {
  ...parseFields("type id parentId kind provider model modelId thinkingLevel tokensBefore"),
  timestamp: "measure",
  summary: "measure",
  content: CONTENT,
  usage: USAGE,
  message: {
    ...parseFields("role provider model responseModel responseId thinkingLevel stopReason timestamp"),
    ...parseFields("toolCallId toolName isError excludeFromContext sections toolsAdded toolsRemoved"),
    command: "measure",
    output: "measure",
    content: CONTENT,
    usage: USAGE,
    details: { results: "parse" },
  },
};
