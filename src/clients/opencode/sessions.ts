/** OpenCode keeps a title with each session. It is a placeholder until a model has written one. */
import { dirname } from "node:path";
import type { Sessions } from "../../core/sessions.ts";
import { asText } from "../../lib/values.ts";
import { withReadOnly } from "../shared/logs/read-only.ts";
import { findStoredTitle, isInStorage } from "./logs/storage.ts";
import { findTitle } from "./logs/tables.ts";

const PLACEHOLDER = /^(New|Child) session - \d{4}-\d\d-\d\dT[\d:.]+Z$/;

export const opencodeSessions: Sessions = {
  readTitle({ id, log }) {
    const stored = isInStorage(log)
      ? findStoredTitle(log)
      : withReadOnly(dirname(log.path), (database) => findTitle(database, id));
    return asText(asText(stored)?.replace(PLACEHOLDER, ""));
  },
  listResumeArguments: (id) => ["--session", id],
};
