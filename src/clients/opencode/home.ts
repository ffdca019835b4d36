import { join } from "node:path";
import { clientHome } from "../../lib/home.ts";
import { baseFolder } from "../../lib/user-folders.ts";

/** The folder of OpenCode's settings, which is the same on every system. Its logs are in another folder. */
export const opencodeHome = clientHome("OPENCODE_CONFIG_DIR", (env) =>
  join(baseFolder("config", env, "linux"), "opencode"),
);
