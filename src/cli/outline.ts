import { chooseOutlineBudget } from "../levers/read-gate/cost.ts";
import { usageError } from "../lib/errors.ts";
import { readUserText } from "../lib/files.ts";
import { buildOutline, MAX_CHARACTERS, type NoOutline } from "../outline/outline.ts";
import { renderOutline } from "../outline/render.ts";
import { defineCommand, FLAGS } from "./command.ts";
import { printJson, say } from "./output.ts";

const PARSE_MILLISECONDS = 20_000;
/** 15% of a small file would hold nothing. The hook never outlines one, but a person may ask to. */
const SMALL_FILE_BUDGET = 1000;
const SMALL_FILE_LINES = 350;

const CAUSES: Record<NoOutline, string> = {
  unknown_format: "its format is not one that can be outlined",
  no_structure: "it has too few parts to outline",
  too_slow: "it took too long to parse",
  too_large: "it is too large",
};

export const outlineCommand = defineCommand({
  name: "outline",
  description: "List a file's parts with their line ranges, as outline mode shows them to an agent",
  example: "outline src/app.ts",
  args: {
    file: { type: "positional", required: false, description: "The file" },
    all: { type: "boolean", description: "Show every entry, however long that gets" },
    json: FLAGS.json,
  },
  async run({ file: path, all, json }) {
    if (path === undefined) throw usageError("name the file to outline");
    const text = readUserText(path, MAX_CHARACTERS);
    const outline = await buildOutline({ path, text, firstLine: 1 }, PARSE_MILLISECONDS);
    if (typeof outline === "string") {
      if (json) printJson({ path, entries: [], reason: outline });
      else say(`No outline: ${CAUSES[outline]}. The hook lets such a file through.`);
      return 0;
    }
    const budget = chooseBudget(text);
    const rendering = renderOutline(outline, all ? Infinity : budget) ?? renderOutline(outline, SMALL_FILE_BUDGET);
    if (json) printJson({ path, ...outline, ...rendering });
    else for (const line of rendering?.text.split("\n") ?? []) say(line);
    return 0;
  },
});

/** Returns the outline's budget in bytes, less one for the newline that ends the output. */
function chooseBudget(text: string): number {
  const budget = chooseOutlineBudget(Buffer.byteLength(text.replaceAll("\r\n", "\n"))) - 1;
  return text.split("\n").length > SMALL_FILE_LINES ? budget : Math.max(budget, SMALL_FILE_BUDGET);
}
