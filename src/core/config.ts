/** The keys of the config that belong to no one lever. Import only types from here on the hook's path. */
import { type Static, Type } from "@sinclair/typebox";
import { count, flag, line, repositoryMayLower, repositoryMaySet } from "./config-keys.ts";

/** A conversation's side of the holdout: with the levers, or without them. */
export type Group = "gated" | "holdout";

const Rate = Type.Number({ minimum: 0, maximum: 100_000 });
const TokenCount = Type.Integer({ minimum: 1, maximum: 2 ** 30 });

/** USD per million tokens. */
const PriceSchema = Type.Object({
  input: Rate,
  output: Rate,
  cache_read: Rate,
  cache_write: Rate,
  cache_write_1h: Type.Optional(Rate),
  long: Type.Optional(Type.Object({ above: TokenCount, input: Rate, output: Rate })),
  /** The factor by which each service tier multiplies the token rates. */
  tiers: Type.Optional(
    Type.Partial(Type.Object({ fast: Rate, ultrafast: Rate, priority: Rate, flex: Rate, batch: Rate })),
  ),
  residency: Type.Optional(Rate),
  regional: Type.Optional(Rate),
  /** USD per search. */
  web_search: Type.Optional(Rate),
});
export type Price = Static<typeof PriceSchema>;

/** The keys that come first in a new config file, ahead of the levers' keys. */
export const OPENING_KEYS = Type.Object({
  version: count(1, 1, 1, "Format of this file. A higher one needs a newer release"),
  enabled: repositoryMayLower(flag(true, "`false` switches the hook off")),
});

export const CLOSING_KEYS = Type.Object({
  holdout_percent: repositoryMaySet(
    count(0, 0, 100, "Conversations that every lever leaves alone, so that `report` can compare their cost"),
  ),
  prices: repositoryMaySet(
    Type.Optional(
      Type.Record(Type.String(), PriceSchema, {
        description: "Your own [prices](config.md#your-own-prices)",
      }),
    ),
  ),
  log: line({ default: ".token-optimizer/decisions.log", description: "The decision log, or `/dev/null`" }),
  state_dir: line({ default: ".token-optimizer/state", description: "Where conversations' state is kept" }),
});

export type SharedConfig = Static<typeof OPENING_KEYS> & Static<typeof CLOSING_KEYS>;
