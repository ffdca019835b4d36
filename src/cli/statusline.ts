import { runStatusLine } from "../hook/status-line.ts";
import { defineCommand } from "./command.ts";

/** main.ts prints the line without loading the CLI. This entry only lists it in the help. */
export const statusLineCommand = defineCommand({
  name: "statusline",
  description: "Print a conversation's cost, context and cache in one line. Clients run this, with their JSON on stdin",
  example: "statusline < payload.json",
  args: {},
  run: () => runStatusLine().then(() => 0),
});
