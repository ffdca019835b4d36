/** What Claude Code's settings say about prices: an organisation's `modelPricing`, and the region on Vertex. */
import { type Static, Type } from "@sinclair/typebox";
import { Value } from "@sinclair/typebox/value";
import { type Contract, type FullPrice, plainId } from "../../core/prices.ts";
import { asFields, type Env } from "../../lib/values.ts";
import { readManagedSettings } from "./managed.ts";
import { findVariable, readSettingsChain, type SettingsChain } from "./precedence.ts";

const Rate = Type.Number({ minimum: 0, maximum: 10_000 });
const RATES = { input: Rate, output: Rate, cacheRead: Rate };
const RowSchema = Type.Object({
  ...RATES,
  /** The default for the two lifetimes' write rates below. */
  cacheWrite: Type.Optional(Rate),
  cacheWrite5m: Type.Optional(Rate),
  cacheWrite1h: Type.Optional(Rate),
  longPrompt: Type.Optional(
    Type.Object({ abovePromptTokens: Type.Integer({ minimum: 1 }), ...RATES, cacheWrite5m: Rate, cacheWrite1h: Rate }),
  ),
});
const Multiplier = Type.Number({ exclusiveMinimum: 0, maximum: 10 });

/** The client's own spellings of a model, on any provider. A row under one of them covers all the others. */
const BUILT_IN_ID = /^(([a-z-]+\.)?anthropic\.)?claude-[a-z\d-]+(@\d{8}|:\d)?$/;
const REGION_VARIABLE = "CLOUD_ML_REGION";
const MODEL_VARIABLE_PREFIX = "VERTEX_REGION_CLAUDE_";
/** Where the client sends Vertex requests if no variable names a region. */
const DEFAULT_REGION = "us-east5";

/** Returns a function that reads the contract for a folder, if the settings there say anything about prices. */
export function readContracts(env: Env): (cwd: string | undefined) => Contract | undefined {
  const { modelPricing } = readManagedSettings(env);
  const pricing = parseModelPricing(modelPricing);
  return (cwd) => {
    const regions = readVertexRegions(readSettingsChain(cwd, env));
    if (modelPricing === undefined && regions.length === 0) return undefined;
    const byVariable = new Map(regions);
    const findRegion = (model: string): string =>
      byVariable.get(nameRegionVariable(model)) ?? byVariable.get(REGION_VARIABLE) ?? "global";
    return {
      ...pricing,
      isRegional: (model) => findRegion(model) !== "global",
      key: JSON.stringify([modelPricing, regions]),
    };
  };
}

/** As in the client, a row or multiplier that is not valid is skipped, and the rest apply. */
function parseModelPricing(setting: unknown): Pick<Contract, "findPrice" | "multiplier"> {
  const { overrides, multiplier } = asFields(setting);
  const [builtIn, exact] = [new Map<string, FullPrice>(), new Map<string, FullPrice>()];
  for (const [key, row] of Object.entries(asFields(overrides))) {
    const [name, price] = [key.toLowerCase(), Value.Check(RowSchema, row) && convertRow(row)];
    if (price && BUILT_IN_ID.test(name)) builtIn.getOrInsert(plainId(name), price);
    else if (price) exact.getOrInsert(name, price);
  }
  return {
    findPrice: (model) => exact.get(model.toLowerCase()) ?? builtIn.get(plainId(model)),
    multiplier: Value.Check(Multiplier, multiplier) ? multiplier : undefined,
  };
}

function convertRow(row: Static<typeof RowSchema>): FullPrice | undefined {
  const { cacheWrite, cacheWrite5m = cacheWrite, cacheWrite1h = cacheWrite, longPrompt: long } = row;
  if (cacheWrite5m === undefined || cacheWrite1h === undefined) return undefined;
  const rename = (rates: Omit<NonNullable<typeof long>, "abovePromptTokens">): Omit<FullPrice, "long"> => ({
    input: rates.input,
    output: rates.output,
    cache_read: rates.cacheRead,
    cache_write: rates.cacheWrite5m,
    cache_write_1h: rates.cacheWrite1h,
  });
  return {
    ...rename({ ...row, cacheWrite5m, cacheWrite1h }),
    long: long && { above: long.abovePromptTokens, ...rename(long) },
  };
}

/** Reads each variable that names a Vertex region. A transcript names no region, so today's settings are assumed. */
function readVertexRegions(settings: SettingsChain): [string, string][] {
  const read = (name: string): string | undefined => findVariable(settings, name)?.value.trim().toLowerCase();
  const usesVertex = ["1", "true", "yes", "on"].includes(read("CLAUDE_CODE_USE_VERTEX") ?? "");
  const sources = [settings.env, ...settings.layers.map(({ values }) => asFields(values.env))];
  const ofModels = sources.flatMap(Object.keys).filter((name) => name.startsWith(MODEL_VARIABLE_PREFIX));
  return [REGION_VARIABLE, ...new Set(ofModels.sort())].flatMap((name): [string, string][] => {
    const region = read(name) ?? (name === REGION_VARIABLE && usesVertex ? DEFAULT_REGION : undefined);
    return region ? [[name, region]] : [];
  });
}

/** The client puts the version first for Opus and Sonnet (`5_6_OPUS`), and last for the others (`HAIKU_4_5`). */
function nameRegionVariable(model: string): string {
  const [, family = "", ...numbers] = plainId(model).toUpperCase().split("-");
  const parts = family === "OPUS" || family === "SONNET" ? [...numbers, family] : [family, ...numbers];
  return MODEL_VARIABLE_PREFIX + parts.join("_");
}
