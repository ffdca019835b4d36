import { basename, resolve } from "node:path";
import { isMarked } from "../../changes/ownership.ts";
import { describeAgent } from "../../clients/shared/agent-files.ts";
import type { Lifecycle } from "../../core/lifecycle.ts";
import { attempt } from "../../lib/errors.ts";
import { readText } from "../../lib/files.ts";
import { filesIn, MAX_SETTINGS_BYTES } from "../../lib/settings-files.ts";
import type { Env } from "../../lib/values.ts";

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
