import { runHook } from "../hook/run.ts";
import { defineCommand, FLAGS } from "./command.ts";

/** main.ts starts the hook without loading the CLI. This entry only lists it in the help. */
export const hookCommand = defineCommand({
  name: "hook",
  description: "Decide one tool call, given on stdin. Clients run this; it always exits 0",
  example: "hook --platform=claude < payload.json",
  args: { client: FLAGS.client, config: FLAGS.config },
  run: ({ client = "none", config }) => runHook({ platform: client, config }).then(() => 0),
});
