import { type Static, Type } from "@sinclair/typebox";
import type { SharedConfig } from "../../core/config.ts";
import { oneOf, repositoryMayLower } from "../../core/config-keys.ts";
import type { Installer } from "../../core/desired.ts";

const CHOICES = ["off", "auto", "on"] as const;

export const COLD_NOTICE_KEYS = Type.Object({
  cold_notice: repositoryMayLower(
    oneOf(
      CHOICES,
      "auto",
      "The [notice on a cold conversation](levers.md#cold_notice). Set it with `setup --cold-notice`",
    ),
  ),
});

export type ColdNoticeConfig = SharedConfig & Static<typeof COLD_NOTICE_KEYS>;

export const coldNoticeInstaller: Installer<ColdNoticeConfig> = {
  flags: {
    "cold-notice": {
      key: "cold_notice",
      choices: CHOICES,
      valueHint: CHOICES.join("|"),
      description:
        "Say what a large conversation costs once its cache has lapsed. auto adds no hook for this, and on does",
    },
  },
  triggers: (config) => (config.cold_notice === "on" ? ["before_prompt"] : []),
};
