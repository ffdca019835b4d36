/** Writes the files that make this repository a plugin marketplace, from the hook entries that setup writes. */
import { join } from "node:path";
import { version } from "../package.json";
import { claudeSettings } from "../src/clients/claude/setup.ts";
import { codexSettings } from "../src/clients/codex/setup.ts";
import { copilotSettings } from "../src/clients/copilot/setup.ts";
import type { ClientSettings } from "../src/core/client-setup.ts";
import { EXTEND_PATH } from "../src/lib/find-binary.ts";
import type { Fields } from "../src/lib/values.ts";
import { findOwner, REPOSITORY } from "./release/address.ts";

const NAME = "token-optimizer";
const FOLDER = "assets/plugin";
const DESCRIPTION = "Logs and holds back oversized reads. Does nothing without the token-optimizer binary";
const NO_BINARY = `The ${NAME} plugin does nothing until its binary is installed. Run: npx ${NAME} install`;

/** Each file's content, by its name. One folder serves every client, since each reads its own manifest there. */
export function listMarketplaceFiles(repository = REPOSITORY): Record<string, unknown> {
  const manifest = (client: string): Fields => ({
    name: NAME,
    version,
    description: DESCRIPTION,
    ...(repository && { homepage: repository, repository }),
    hooks: `./hooks/${client}.json`,
  });
  const notice = {
    SessionStart: [{ hooks: [{ type: "command", command: wordNotice({ systemMessage: NO_BINARY }), timeout: 5 }] }],
  };
  const progress = wordNotice({ type: "progress", message: NO_BINARY });
  return {
    ".claude-plugin/marketplace.json": {
      name: NAME,
      owner: { name: repository ? findOwner(repository) : NAME },
      metadata: { description: "Lowers what coding agents cost" },
      plugins: [{ name: NAME, source: `./${FOLDER}`, description: DESCRIPTION }],
    },
    [`${FOLDER}/.claude-plugin/plugin.json`]: manifest("claude"),
    [`${FOLDER}/.codex-plugin/plugin.json`]: manifest("codex"),
    [`${FOLDER}/.plugin/plugin.json`]: manifest("copilot"),
    [`${FOLDER}/hooks/claude.json`]: composeHooks(claudeSettings, notice),
    [`${FOLDER}/hooks/codex.json`]: composeHooks(codexSettings, notice),
    [`${FOLDER}/hooks/copilot.json`]: composeHooks(copilotSettings, {
      sessionStart: [{ type: "command", bash: progress, powershell: progress, timeoutSec: 5 }],
    }),
  };
}

function composeHooks({ hookFile }: ClientSettings, notice: Fields): Fields {
  const [{ event, entry }] = hookFile.registrations;
  return { ...hookFile.skeleton, hooks: { [event]: [entry], ...notice } };
}

/** Prints the reply if there is no binary. Like the hook's command, it is valid in POSIX shells and in PowerShell. */
function wordNotice(reply: Fields): string {
  const print = `echo '${JSON.stringify(reply)}'`;
  const posix = `${EXTEND_PATH}; command -v ${NAME} >/dev/null || ${print}; exit 0`;
  return `echo \`# <#\` >/dev/null; ${posix} #> >$null; if (-not (Get-Command ${NAME} -ErrorAction Ignore)) { ${print} }; exit 0`;
}

export async function writeMarketplace(repository = REPOSITORY): Promise<void> {
  for (const [name, content] of Object.entries(listMarketplaceFiles(repository))) {
    await Bun.write(join(import.meta.dir, "..", name), `${JSON.stringify(content, null, 2)}\n`);
  }
}

if (import.meta.main) await writeMarketplace();
