import { type Static, Type } from "@sinclair/typebox";
import type { SharedConfig } from "../../core/config.ts";

export const SERVICE_TIER_KEYS = Type.Object({
  service_tier: Type.Optional(
    Type.Unsafe<"standard">(
      Type.String({
        enum: ["standard"],
        description: "Ask for the standard [tier](levers.md#service_tier) where a client's default is a dearer one",
      }),
    ),
  ),
});

export type ServiceTierConfig = SharedConfig & Static<typeof SERVICE_TIER_KEYS>;
