import { DEFAULT_CLIENT, NO_CLIENT } from "../clients/table.ts";
import { requireValidConfig } from "../config/problems.ts";
import { modelId } from "../core/client.ts";
import { estimated, measured } from "../core/figure.ts";
import { PRICES_DATE } from "../core/prices.ts";
import { usageError } from "../lib/errors.ts";
import { dollars } from "../lib/format.ts";
import { sum } from "../lib/statistics.ts";
import { openProject } from "../project/open.ts";
import { defineCommand, FLAGS } from "./command.ts";
import { printAligned, printJson, say } from "./output.ts";

export const countCommand = defineCommand({
  name: "count",
  description: "Count the tokens in files, offline: exactly for GPT models, and as an estimate for Claude",
  example: "count src/*.ts --model claude-opus-5-6",
  args: {
    file: { type: "positional", required: false, description: "One or more text files" },
    model: {
      type: "string",
      valueHint: "id",
      default: "opus",
      description: `The model, by id or ${DEFAULT_CLIENT.name}'s alias`,
    },
    config: FLAGS.config,
    json: FLAGS.json,
  },
  takesFiles: true,
  async run(args) {
    if (args._.length === 0) throw usageError("name one or more files to count");
    const project = openProject(process.cwd(), args.config);
    requireValidConfig(project);
    const model = modelId(NO_CLIENT, args.model);
    // The vocabulary is loaded on demand, since it takes time and memory that no other command should pay for.
    const { countFiles } = await import("../core/tokens/files.ts");
    const counts = countFiles(args._, model, project.config.prices);
    const [first] = counts;
    if (args.json || !first) {
      printJson(counts);
      return 0;
    }
    const total = {
      path: "total",
      basis: counts.some(({ basis }) => basis === "estimated") ? "estimated" : "measured",
      tokens: sum(counts.map(({ tokens }) => tokens)),
      input_usd: first.input_usd && sum(counts.map(({ input_usd }) => input_usd ?? 0)),
    };
    const rows = (counts.length > 1 ? [...counts, total] : counts).map(({ path, tokens, basis, input_usd: usd }) => {
      const figure = basis === "estimated" ? estimated : measured;
      return [figure(tokens), usd === undefined ? "unpriced" : figure(usd, dollars), path];
    });
    printAligned([">tokens", ">as input", "file"], rows);
    const assumed = first.tokenizer_assumed ? ", which this model is not known to use" : "";
    say(
      `${model}: ${total.basis} with the tokenizer ${first.tokenizer}${assumed}. List prices of ${PRICES_DATE}.`,
      "dim",
    );
    return 0;
  },
});
