/** What a client sends to an OpenTelemetry Collector, read as the same events as its logs. */

import type { Fields } from "../lib/values.ts";
import type { LogEvent } from "./logs.ts";

/** The id that telemetry logs have in place of a client's, since one file holds the signals of several clients. */
export const TELEMETRY_ID = "telemetry";

/** A log record or a span. */
export interface Signal {
  /** A record's `event.name`, or a span's name. */
  name: string;
  /** Milliseconds since 1970. For a span, this is its end, and `start` is given. */
  time: number;
  start?: number;
  /** A span's id. */
  id?: string;
  /** The signal's own attributes, merged over those of its resource. A number may be given as a string. */
  attributes: Fields;
  /** What happened within a span. */
  events?: Signal[];
}

/** What one signal says of a conversation. */
export interface Dispatch {
  session: string;
  /** When the events happened, if that is not the signal's own time. */
  time?: number;
  events: LogEvent[];
  /** The session that started this one, where a subagent has a session of its own. */
  parent?: string;
}

/** Who sent a conversation's telemetry. */
export interface Sender {
  /** The client's id. */
  client: string;
  /** An e-mail address, or else the client's id for an account or a machine. */
  person?: string;
  /** The id of the conversation that started this one. */
  parent?: string;
}

export interface Telemetry {
  /** Returns an id that changes whenever the reader's code does. */
  identifyReader(): string;
  /** Matches the `service.name` of the client's signals. */
  service: RegExp;
  /** The attributes that can name a person, the best first. */
  personKeys: string[];
  /** Converts one signal. Signals arrive repeated and in any order, so it must keep no state. */
  read(signal: Signal): Dispatch[];
}
