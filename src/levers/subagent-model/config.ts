import { type Static, Type } from "@sinclair/typebox";
import type { SharedConfig } from "../../core/config.ts";
import { flag, repositoryMayLower } from "../../core/config-keys.ts";

export const SUBAGENT_KEYS = Type.Object({
  route_explore: repositoryMayLower(
    flag(
      true,
      "In redirect and outline modes, the client's Explore agent gets the worker's model unless the call names one",
    ),
  ),
});

export type SubagentConfig = SharedConfig & Static<typeof SUBAGENT_KEYS>;
