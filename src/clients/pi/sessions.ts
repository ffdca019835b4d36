/** pi logs a row each time that a session is named. It makes no titles of its own. */
import type { Sessions } from "../../core/sessions.ts";
import { asText } from "../../lib/values.ts";
import { findRows } from "../shared/logs/log-ends.ts";

export const piSessions: Sessions = {
  // The row is never repeated, so it can be anywhere in the log.
  readTitle: ({ log }) =>
    asText(findRows(log.path, '"session_info"').findLast(({ type }) => type === "session_info")?.name),
  listResumeArguments: (id) => ["--session", id],
};
