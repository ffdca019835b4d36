import { basename, resolve } from "node:path";
import { describeAgent } from "../clients/agent-files.ts";
import type { Lifecycle } from "../clients/lifecycle.ts";
import { filesIn, MAX_SETTINGS_BYTES } from "../clients/settings.ts";
import { attempt } from "../errors.ts";
import { readText } from "../files.ts";
import { isMarked } from "../install/ownership.ts";
import type { Env } from "../values.ts";

export interface AgentFile {
  path: string;
  name: string;
  model: string | undefined;
  ours: boolean;
  /** Why the client does not load it, if it does not. */
  dead: string | undefined;
}

/** Every agent definition where the client looks. Of two with one name, the one that it uses comes first. */
export function agentsOf(client: Lifecycle, root: string, env: Env): AgentFile[] {
  const extension = client.readerFile.split(".").at(-1);
  const paths = client.agentFolders(env).flatMap((folder) => filesIn(root, folder, `**/*.${extension}`));
  return paths.map((path) => {
    const text = attempt(() => readText(resolve(root, path), MAX_SETTINGS_BYTES)) ?? "";
    const { name = basename(path).replace(/(\.agent)?\.\w+$/, ""), model, readable } = describeAgent(path, text);
    return {
      path,
      name,
      model,
      ours: isMarked(text),
      dead: readable ? undefined : "it does not start with a readable definition",
    };
  });
}
