/** Codex's own list of models, read without the network or the user's login. */
import type { CatalogueEntry } from "../../levers/router/capability.ts";
import { attempt, UserError } from "../../lib/errors.ts";
import { cleanEnv, run, withScratch } from "../../lib/scratch.ts";
import { readSettings } from "../../lib/settings-files.ts";
import { asFields, asList, asText, dig, type Env, type Fields } from "../../lib/values.ts";
import { readCodexConfig } from "./config.ts";
import { codexHome } from "./home.ts";

const TIMEOUT_SECONDS = 4;

export async function fetchCatalogue(env: Env): Promise<CatalogueEntry[]> {
  const listed = (await readCatalogueEntries(env)).filter(({ visibility }) => visibility !== "hide");
  const rank = ({ priority, upgrade }: Fields): number => (Number(priority) || 0) + (upgrade ? 1e6 : 0);
  const efforts = (entry: Fields): unknown[] =>
    asList(entry.supported_reasoning_levels).map((level) => dig(level, "effort"));
  return listed.sort((a, b) => rank(a) - rank(b)).map((entry) => [entry.slug, efforts(entry)]);
}

/** Lists the models in the catalogue that the user's config names, or else in the one that comes with the client. */
export async function readCatalogueEntries(env: Env): Promise<Fields[]> {
  const own = asText(readCodexConfig(env).model_catalog_json);
  const catalogue = own ? readSettings(codexHome(env), own) : await readBundledCatalogue(env);
  const entries = asList(dig(catalogue, "models")).map(asFields);
  if (entries.length === 0) throw new UserError(`${own ? "model_catalog_json" : "codex debug models"} gave no models`);
  return entries;
}

async function readBundledCatalogue(env: Env): Promise<unknown> {
  const path = Bun.which("codex", { PATH: env.PATH ?? "" });
  if (!path) throw new UserError("there is no codex on PATH to ask for its models");
  const { stdout } = await withScratch((scratch) =>
    run([path, "debug", "models", "--bundled"], {
      cwd: scratch.repo,
      env: cleanEnv(scratch, env),
      timeoutSeconds: TIMEOUT_SECONDS,
    }),
  );
  return attempt(() => JSON.parse(stdout));
}
