import { eachRow } from "../../src/lib/json-lines.ts";

/** Every event of every log in a home. */
export function eventsInHome(logs, HOME) {
  return logs.files({ HOME }).flatMap((path) => {
    const [read, events] = [logs.reader(path), []];
    eachRow(path, logs.marks, (row) => events.push(...(read(row) ?? [{ kind: "unknown" }])) >= 0);
    return events;
  });
}

export function eventsOfRows(logs, rows) {
  const read = logs.reader("log.jsonl");
  return rows.flatMap((row) => read(row));
}

/** Each request once, as the ledger keeps them. */
export function requestsIn(events) {
  const records = events.filter(({ kind }) => kind === "request").map(({ record }) => record);
  return [...Map.groupBy(records, ({ id }) => id).values()].map(([first]) => first);
}

export const usesIn = (events) => events.filter(({ kind }) => kind === "tool").map(({ use }) => use);

export const textsIn = (events) => events.filter(({ kind }) => kind === "text").map(({ text }) => text);
