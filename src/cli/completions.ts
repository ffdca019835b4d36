/** Shell completions, made from the commands' own definitions. */
import { name as PROGRAM } from "../../package.json";
import { usageError } from "../lib/errors.ts";
import { shellQuote } from "../lib/text.ts";
import { type Command, type CommandTable, defineCommand } from "./command.ts";
import { COMMANDS } from "./commands.ts";

/** What may follow some words: commands, or flags. */
interface CompletionContext {
  path: string;
  offers: { word: string; description: string; takesValue?: boolean; choices?: string[] }[];
}

const SCRIPTS = { bash: renderBash, zsh: renderZsh, fish: renderFish };

export const completionsCommand = defineCommand({
  name: "completions",
  description: "Print the completions for a shell",
  example: "completions fish > ~/.config/fish/completions/token-optimizer.fish",
  args: { shell: { type: "positional", required: false, description: "bash, zsh or fish" } },
  async run({ shell = "" }) {
    const script = Object.entries(SCRIPTS).find(([known]) => known === shell.toLowerCase())?.[1];
    if (!script) throw usageError("name a shell: bash, zsh or fish");
    console.log(script(await listContexts("", COMMANDS)));
    return 0;
  },
});

/** Lists the completion contexts, longest path first, so that the first match is the right one. */
async function listContexts(path: string, commands: CommandTable): Promise<CompletionContext[]> {
  const inner: CompletionContext[] = [];
  const offers: CompletionContext["offers"] = [];
  for (const [word, load] of Object.entries(commands)) {
    const command = await load();
    const { meta, subCommands } = command;
    inner.push(...(subCommands ? await listContexts(meta.name, subCommands) : [listFlags(command)]));
    offers.push({ word, description: meta.description });
  }
  return [...inner, { path, offers }];
}

function listFlags({ meta, args }: Command): CompletionContext {
  const flags = Object.entries(args).filter(([, { type }]) => type !== "positional");
  const offers = flags.map(([flag, { type, description = "", valueHint = "" }]) => ({
    word: `--${flag}`,
    description,
    takesValue: type !== "boolean",
    choices: valueHint.includes("|") ? valueHint.split("|") : undefined,
  }));
  return { path: meta.name, offers: [...offers, { word: "--help", description: "Show help" }] };
}

/**
 * Renders the arms of a `case` on the words typed so far, which bash and zsh write alike. If none matches, files are
 * offered.
 */
function renderCaseArms(places: CompletionContext[], offer: (offers: CompletionContext["offers"]) => string): string {
  const lines = places.flatMap(({ path, offers }) => {
    const start = `"${path ? `${path} ` : ""}"`;
    const values = offers.flatMap(({ word, choices }) =>
      choices ? `${start}*"${word} ") ${offer(choices.map((choice) => ({ word: choice, description: "" })))} ;;` : [],
    );
    const isFlags = offers[0]?.word.startsWith("-");
    return [
      ...values,
      isFlags ? `${start}*) [[ $current == -* ]] && ${offer(offers)} ;;` : `${start}) ${offer(offers)} ;;`,
    ];
  });
  return lines.map((line) => `    ${line}`).join("\n");
}

function renderBash(places: CompletionContext[]): string {
  return `_token_optimizer() {
  local current=\${COMP_WORDS[COMP_CWORD]} typed="\${COMP_WORDS[*]:1:COMP_CWORD-1}" offers=
  case \${typed:+$typed } in
${renderCaseArms(places, (offers) => `offers='${offers.map(({ word }) => word).join(" ")}'`)}
  esac
  COMPREPLY=($(compgen -W "$offers" -- "$current"))
}
complete -o default -F _token_optimizer ${PROGRAM}`;
}

function renderZsh(places: CompletionContext[]): string {
  const quoted = ({ word, description }: CompletionContext["offers"][number]): string =>
    shellQuote(description ? `${word}:${description}` : word);
  return `#compdef ${PROGRAM}
_token-optimizer() {
  local current=\${words[CURRENT]} typed="\${words[2,CURRENT-1]}"
  local -a offers
  case \${typed:+$typed } in
${renderCaseArms(places, (offers) => `offers=(${offers.map(quoted).join(" ")})`)}
  esac
  if (( $#offers )); then _describe ${PROGRAM} offers; else _files; fi
}
if [[ $funcstack[1] == _token-optimizer ]]; then _token-optimizer "$@"; else compdef _token-optimizer ${PROGRAM}; fi`;
}

function renderFish(places: CompletionContext[]): string {
  const lines = places.flatMap(({ path, offers }) =>
    offers.map(({ word, description, takesValue, choices }) => {
      const isFlag = word.startsWith("-");
      const typed = `${path ? `${path} ` : ""}${isFlag ? "*" : ""}`;
      const value = choices ? ` -x -a '${choices.join(" ")}'` : takesValue ? " -r" : "";
      const what = isFlag ? `-l ${word.slice(2)}${value}` : `-f -a ${word}`;
      return `complete -c ${PROGRAM} -n '__token_optimizer_typed "${typed}"' ${what} -d ${shellQuote(description)}`;
    }),
  );
  return `function __token_optimizer_typed
  set -l words (commandline -opc) ""
  string match -q -- $argv[1] "$words[2..]"
end
${lines.join("\n")}`;
}
