/**
 * The fields of a tool result's row that the reader uses. A field that is missing here reads as absent in a large log.
 * Other rows are needed almost whole, and parsing them is faster than scanning.
 */
import { parseFields, type Shape } from "../../../lib/json-scanner.ts";

export const RESULT_MARK = '"role":"toolResult"';

export const RESULT_SHAPE: Shape = {
  ...parseFields("type id parentId"),
  message: {
    ...parseFields("role toolCallId toolName isError timestamp usage"),
    content: { text: "measure" },
    details: parseFields("mode results"),
  },
};
