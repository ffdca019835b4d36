/** The size of each model's context, as pi has it. That differs between providers, and a log does not give it. */
import { memoized } from "../../lib/memoize.ts";
import { readSettings } from "../../lib/settings-files.ts";
import { asCount, asFields, asList, dig, type Env } from "../../lib/values.ts";
import { piHome } from "./home.ts";

/** The makers' own large models in pi 1.11.0, for a user whose pi has not downloaded a catalogue. */
const BUILT_IN: [provider: string, limit: number, ids: RegExp][] = [
  ["anthropic", 1_000_000, /^claude-(fable-5(-[12])?|haiku-5-5|opus-4-[678]|sonnet-4-6|(opus|sonnet)-5(-[56])?)$/],
  ["anthropic", 200_000, /^claude-(haiku|opus)-4-5(-\d{8})?$/],
  ["openai", 272_000, /^gpt-(5\.[45]|(5\.6|6(\.[1-3])?)-(luna|sol|terra|astra))$/],
  ["openai-codex", 500_000, /^gpt-(6\.1-(sol|terra)|6\.2-sol)$/],
  ["openai-codex", 272_000, /^gpt-((5\.6|6)-(luna|sol|terra|astra)|6\.[23]-astra)$/],
  [
    "google",
    1_048_576,
    /^gemini-(2\.5|3(\.[1-8])?|4)-(flash(-lite|-preview)?|pro(-preview)?|argon|carbon|hydrogen|neon)$/,
  ],
  ["deepseek", 1_000_000, /^deepseek-(flash|v4-pro)$/],
];

const readCatalogues = memoized((env: Env) => ({
  own: readSettings(piHome(env), "models.json").providers,
  downloaded: readSettings(piHome(env), "models-store.json"),
}));

/** `name` is `provider/id`. The user's own `models.json` wins over the catalogue that pi downloads. */
export function findContextLimit(name: string, env: Env): number | undefined {
  const [, provider = "", id = ""] = /^([^/]*)\/(.*)$/.exec(name) ?? [];
  const { own, downloaded } = readCatalogues(env);
  const findModel = (providers: unknown): unknown =>
    asList(dig(providers, provider, "models"))
      .map(asFields)
      .find((model) => model.id === id && (model.type ?? "chat") === "chat");
  const overridden = asCount(dig(own, provider, "modelOverrides", id, "contextWindow"));
  const defined = findModel(own) ?? findModel(downloaded);
  if (overridden || defined) return overridden ?? asCount(dig(defined, "contextWindow"));
  return BUILT_IN.find(([maker, , ids]) => maker === provider && ids.test(id))?.[1];
}
