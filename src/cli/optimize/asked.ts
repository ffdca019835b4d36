/** The particular settings that a user asks for with --set. */
import { CLIENTS } from "../../clients/table.ts";
import { toYamlSource } from "../../config/edit.ts";
import { type Client, hasHooks, nameClientKey } from "../../core/client.ts";
import type { Proposal } from "../../ledger/advisor.ts";
import { type Config, LEVERS } from "../../levers/table.ts";
import { usageError } from "../../lib/errors.ts";
import type { Fields } from "../../lib/values.ts";
import { parseConfig } from "../../project/repository.ts";
import { suggestNearest } from "../suggestion.ts";

export interface AskedSetting {
  lever: string;
  key: string;
  value: unknown;
}

/** Each is KEY=VALUE, and its value is checked by the config's own rule for that key. */
export async function parseAsked(given: string[] = []): Promise<AskedSetting[]> {
  const owners = new Map<string, string>();
  for (const { id, load } of given.length > 0 ? LEVERS.filter(({ load }) => load.advisor) : []) {
    for (const key of Object.keys((await load.config?.(CLIENTS)) ?? {})) owners.set(key, id);
  }
  return given.map((text) => {
    const [, typed, source] = text.match(/^([^=]+)=(.+)$/) ?? [];
    if (!typed) throw usageError(`--set takes KEY=VALUE, not ${text}`);
    const key = typed.trim().toLowerCase();
    const lever = owners.get(key);
    if (!lever) {
      const keys = [...owners.keys()];
      const alike = keys.filter((known) => known.startsWith(key));
      throw usageError(
        `--set: no lever has the key ${key}.${alike.length > 0 ? ` Use ${alike.join(" or ")}.` : suggestNearest(key, keys)}`,
      );
    }
    const { config, problems } = parseConfig(`${key}: ${source}`);
    if (problems[0]) throw usageError(`--set ${key} ${problems[0].cause}`);
    return { lever, key, value: (config as Fields)[key] };
  });
}

/**
 * Makes the one proposal that replaces a lever's own on a client. It takes its other values and its warnings from the
 * most similar of the lever's proposals. There is none if the keys are for another client.
 */
export function proposeAsked(
  asked: AskedSetting[],
  client: Client,
  proposals: Proposal<Config>[],
  hasSetting: boolean,
): Proposal<Config>[] {
  const isFor = (one: Client, key: string): boolean => key.endsWith(nameClientKey("", one));
  // On a client that has only settings, a lever has keys of that client's own and reads no shared one.
  const own = asked.filter(({ key }) =>
    CLIENTS.some((one) => isFor(one, key))
      ? isFor(client, key)
      : hasSetting || (hasHooks(client) && proposals.length > 0),
  );
  if (own.length === 0) return [];
  const values = Object.fromEntries(own.map(({ key, value }) => [key, value]));
  const same = proposals.find((one) => Bun.deepEquals(one.values, { ...one.values, ...values }));
  const nearest = proposals.find((one) => own.some(({ key }) => key in one.values));
  const change = `Set ${own.map(({ key, value }) => `${key} to ${toYamlSource(value)}`).join(" and ")}`;
  return [same ?? { ...nearest, values: { ...nearest?.values, ...values }, change }];
}
