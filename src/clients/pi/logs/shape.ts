/**
 * The fields of a tool result's row that the reader uses. A field that is missing here reads as absent.
 * Other rows are needed almost whole, and parsing them is faster than scanning.
 */
import { parseFields, type Shape } from "../../../lib/json-scanner.ts";

export const RESULT_MARK = '"role":"toolResult"';

export const RESULT_SHAPE: Shape = {
  ...parseFields("type id parentId"),
  message: {
    ...parseFields("role toolCallId toolName isError timestamp usage"),
    // Counting the characters would take a tenth of a reading, and bytes tell the tokens as well.
    content: { text: "weigh" },
    details: parseFields("mode results"),
  },
};
