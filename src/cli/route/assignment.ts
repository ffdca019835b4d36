import { LISTS, parseBrief, renderBrief } from "../../levers/router/assignment.ts";
import { ROLES } from "../../levers/router/plan.ts";
import { usageError } from "../../lib/errors.ts";
import { parseJson } from "../../lib/json.ts";
import { readStdin } from "../../lib/stdin.ts";
import { type Fields, isFields } from "../../lib/values.ts";
import { defineCommand, FLAGS } from "../command.ts";
import { printJson } from "../output.ts";

export const assignmentCommand = defineCommand({
  name: "route assignment",
  description: "Check a child's task and word its prompt, from flags or from JSON with the same names on stdin",
  example: 'route assignment --role implementer --objective "Retry uploads" --scope src/upload --verify "npm test"',
  args: {
    role: { type: "string", valueHint: Object.keys(ROLES).join("|"), description: "What the child is" },
    objective: { type: "string", valueHint: "text", description: "What it must achieve" },
    scope: {
      type: "string",
      repeats: true,
      valueHint: "path",
      description: "Where it may work. Repeatable, like the next three",
    },
    context: { type: "string", repeats: true, valueHint: "text", description: "What it needs to know" },
    evidence: { type: "string", repeats: true, valueHint: "text", description: "Errors or findings so far" },
    verify: {
      type: "string",
      repeats: true,
      valueHint: "command",
      description: "A check to run. An implementer or tester needs one",
    },
    json: FLAGS.json,
  },
  async run({ role, objective, json }, repeated) {
    const flags = { role, objective, ...Object.fromEntries(LISTS.map((name) => [name, repeated[name]])) };
    const hasFlags = Object.values(flags).some((value) => value !== undefined);
    const brief = parseBrief(hasFlags || process.stdin.isTTY ? flags : await readPipedFields());
    const prompt = renderBrief(brief);
    if (json) printJson({ ...brief, prompt });
    else console.log(prompt);
    return 0;
  },
});

async function readPipedFields(): Promise<Fields> {
  const given = parseJson("stdin", (await readStdin("the assignment")).trim() || "{}");
  if (!isFields(given)) throw usageError("the assignment on stdin must be a JSON object");
  return Object.fromEntries(Object.entries(given).map(([key, value]) => [key.toLowerCase(), value]));
}
