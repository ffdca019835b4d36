import { type Static, Type } from "@sinclair/typebox";
import type { SharedConfig } from "../../core/config.ts";
import { oneOf, repositoryMayLower } from "../../core/config-keys.ts";
import type { Installer } from "../../core/desired.ts";

const CHOICES = ["off", "auto", "on"] as const;

export const LIMIT_NOTICE_KEYS = Type.Object({
  limit_notice: repositoryMayLower(
    oneOf(
      CHOICES,
      "auto",
      "The [notice that a limit will run out](subscription.md#the-notice-on-a-limit). Set it with `setup --limit-notice`",
    ),
  ),
});

export type LimitNoticeConfig = SharedConfig & Static<typeof LIMIT_NOTICE_KEYS>;

export const limitNoticeInstaller: Installer<LimitNoticeConfig> = {
  flags: {
    "limit-notice": {
      key: "limit_notice",
      choices: CHOICES,
      valueHint: CHOICES.join("|"),
      description:
        "Say once a window that a subscription's limit will run out. auto adds no hook for this, and on does",
    },
  },
  triggers: (config, { hooks }) => (config.limit_notice === "on" && hooks?.findLimits ? ["before_prompt"] : []),
};
