import { type Static, Type } from "@sinclair/typebox";
import type { SharedConfig } from "../../core/config.ts";
import { oneOf } from "../../core/config-keys.ts";

export const SWITCH = ["off", "on"] as const;

export const STATUS_LINE_KEYS = Type.Object({
  statusline: oneOf(
    SWITCH,
    "off",
    "The [status line](subscription.md#2-add-the-status-line). Set it with `setup --scope user --statusline`",
  ),
});

export type StatusLineConfig = SharedConfig & Static<typeof STATUS_LINE_KEYS>;
