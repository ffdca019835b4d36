/** Takes the signals out of a message of OTLP JSON, or out of a row of the file that Copilot CLI writes by itself. */
import type { Signal } from "../../../core/telemetry.ts";
import { asFields, asList, asText, dig, type Fields, isFields } from "../../../lib/values.ts";

/** The signals of one service. */
export interface Batch {
  service: string;
  listSignals(): Signal[];
}

/** Returns undefined if the message is not telemetry. Metrics are skipped, since they repeat what the signals say. */
export function readBatches(message: Fields): Batch[] | undefined {
  if (message.type === "span") {
    const resource = asFields(dig(message, "resource", "attributes"));
    return [{ service: `${resource["service.name"]}`, listSignals: () => [readOwnSpan(message, resource)] }];
  }
  if (message.resourceMetrics || message.type === "metric") return [];
  if (!message.resourceLogs && !message.resourceSpans) return undefined;
  return asList(message.resourceLogs ?? message.resourceSpans).map((holder) => {
    const resource = readAttributes(dig(holder, "resource", "attributes"), null);
    const listAll = (scopes: string, members: string): Fields[] =>
      asList(dig(holder, scopes)).flatMap((scope) => asList(dig(scope, members)).filter(isFields));
    const listSignals = (): Signal[] => [
      ...listAll("scopeLogs", "logRecords").map((record) => readRecord(record, resource)),
      ...listAll("scopeSpans", "spans").map((span) => readSpan(span, resource)),
    ];
    return { service: `${resource["service.name"]}`, listSignals };
  });
}

function readRecord(record: Fields, resource: Fields): Signal {
  const attributes = readAttributes(record.attributes, resource);
  // The collector's own time differs between two copies of an event, so it serves only where there is no other.
  const stamped = Date.parse(asText(attributes["event.timestamp"]) ?? "");
  const time = stamped || readNanoseconds(record.timeUnixNano) || readNanoseconds(record.observedTimeUnixNano);
  return { name: asText(attributes["event.name"]) ?? "", time, attributes };
}

function readSpan(span: Fields, resource: Fields): Signal {
  return {
    name: `${span.name}`,
    id: asText(span.spanId),
    start: readNanoseconds(span.startTimeUnixNano),
    time: readNanoseconds(span.endTimeUnixNano),
    attributes: readAttributes(span.attributes, resource),
    events: asList(span.events)
      .map(asFields)
      .map((event) => ({ name: `${event.name}`, time: readNanoseconds(event.timeUnixNano), attributes: {} })),
  };
}

/**
 * Reads a span from Copilot CLI's own file, where attributes are a plain object and a time is seconds and nanoseconds.
 */
function readOwnSpan(span: Fields, resource: Fields): Signal {
  const readTime = (pair: unknown): number =>
    Number(asList(pair)[0]) * 1000 + Math.floor(Number(asList(pair)[1]) / 1e6);
  return {
    name: `${span.name}`,
    id: asText(span.spanId),
    start: readTime(span.startTime),
    time: readTime(span.endTime),
    attributes: { ...resource, ...asFields(span.attributes) },
    events: asList(span.events)
      .map(asFields)
      .map((event) => ({ name: `${event.name}`, time: readTime(event.time), attributes: {} })),
  };
}

/** Reads a list of attributes. A key that the list lacks is looked up in `inherited`. */
function readAttributes(list: unknown, inherited: Fields | null): Fields {
  const attributes: Fields = Object.create(inherited);
  for (const member of asList(list)) {
    const { key, value } = asFields(member);
    if (typeof key !== "string" || !isFields(value)) continue;
    attributes[key] = value.stringValue ?? value.intValue ?? value.doubleValue ?? value.boolValue;
  }
  return attributes;
}

/**
 * Converts nanoseconds to milliseconds. A string is truncated as text, since a number cannot hold the count exactly.
 */
function readNanoseconds(count: unknown): number {
  return typeof count === "string" ? Number(count.slice(0, -6)) : Math.floor(Number(count) / 1e6);
}
