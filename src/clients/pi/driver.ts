/** Runs pi without a person, against a scripted Anthropic API. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { notFound, type OfflineDriver } from "../../core/driver.ts";
import { writeScratchFile } from "../../lib/write.ts";
import { answerMessage } from "../shared/anthropic-wire.ts";
import { piHome } from "./home.ts";

/** Every version that takes our settings knows this model, with a context of a million tokens. */
export const TRIAL_MODEL = "anthropic/claude-sonnet-4-6";

export const piDriver: OfflineDriver = {
  threadOf: ({ path }) => (path.endsWith("/messages") ? "main" : undefined),
  respond: (request, answer, id) => (answer === undefined ? notFound() : answerMessage(request, answer, id)),
  offline({ home }, url) {
    const folder = piHome.findUsual({ HOME: home, USERPROFILE: home });
    writeScratchFile(join(folder, "models.json"), JSON.stringify({ providers: { anthropic: { baseUrl: url } } }));
    // pi compacts only what is older than the tokens that it keeps, and a scripted conversation has few.
    if (!existsSync(join(folder, "settings.json")))
      writeScratchFile(join(folder, "settings.json"), JSON.stringify({ compaction: { keepRecentTokens: 10 } }));
    return {
      env: {
        [piHome.variable]: folder,
        ANTHROPIC_API_KEY: "offline",
        PI_OFFLINE: "1",
        PI_SKIP_VERSION_CHECK: "1",
        PI_TELEMETRY: "0",
        AWS_EC2_METADATA_DISABLED: "true",
      },
      args: ["--model", TRIAL_MODEL],
    };
  },
  promptArgs: (prompt) => ["--print", prompt],
  readCall: (path) => ({ tool: "read", input: { path } }),
};
