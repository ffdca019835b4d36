/** The ids and titles of a client's conversations, by which a user can recognise one and resume it. */
import type { Log } from "./logs.ts";

/** A conversation whose log still exists. */
export interface Session {
  /** The client's own id. */
  id: string;
  log: Log;
  /** The client's folder that holds the log. */
  home: string;
}

export interface Sessions {
  /**
   * Reads the title that the user or the client gave. It is called each time that one is shown, so it must be quick.
   */
  readTitle(session: Session): string | undefined;
  /** The arguments with which the client's executable resumes a session. */
  listResumeArguments(id: string): string[];
}
