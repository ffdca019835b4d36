import { plural } from "../../text.ts";
import type { Section, Source, Structure } from "../source.ts";

/** One error with its stack trace. */
interface Incident {
  first: number;
  last: number;
  message: string;
}

/** The level that a line states. The first one counts, so `INFO retrying after ERROR` is no error. */
const LEVEL =
  /\b(TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|ERR|FATAL|CRIT(?:ICAL)?|SEVERE|PANIC|FAIL(?:ED|URE)?|PASS(?:ED)?)\b|(?:\b(?:level|severity)"?[=:] ?"?|[[:])([Tt]race|[Dd]ebug|[Ii]nfo|notice|[Ww]arn(?:ing)?|[Ee]rror|[Ff]atal|[Cc]rit(?:ical)?|panic|emerg)\b/;
const ERROR_LEVEL = /^(?:err|fatal|crit|severe|panic|emerg|fail)/i;
const UNLEVELLED_ERROR =
  /\b(?:error|fatal|panic)(?:\[\w{1,9}\]| [A-Z]{1,4}\d{1,5})?:|(?:Error|Exception)(?::|$)|^Traceback |^Exception in |^[EF]\d{4} |^not ok |\bnpm error\b|panicked at|Segmentation fault/;
const TRACE_LINE = /^(?:\s+\S|Caused by|Traceback |During handling|The above exception|goroutine \d|#\d+ )/;
const EXCEPTION_LINE = /^[\w.$]*(?:Error|Exception|Exit|Interrupt)\b/;
const TIMESTAMP = /^\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{2} [ \d]\d )?\d\d:\d\d:\d\d[\d.,:+Z-]*\]? */;
const COLOUR = new RegExp(`${String.fromCharCode(27)}\\[[\\d;]*m`, "g");
const MAX_PLACES = 4;

/** Each distinct error at its first place, with how often and where it comes again. */
export function readLog(source: Source): Structure {
  const { incidents, warnings } = incidentsOf(source);
  const groups = Map.groupBy(incidents, ({ message }) => message.replace(/\b[\da-f]*\d[\da-f]*\b|\d+/gi, "0"));
  const sections = [...groups.values()].map((group): Section => {
    const { first, last, message } = group[0] as Incident;
    const name = message.slice(0, 100);
    const label = group.length > 1 ? `${name} (${repeatsOf(group, source)})` : name;
    return { name: message.slice(0, 60), kind: "error", first, last, label, labelLimit: 200 };
  });
  const errors = `${plural(incidents.length, "error")} (${groups.size} distinct)`;
  return { sections, summary: `${plural(source.lines.length, "line")}, ${errors}, ${plural(warnings, "warning")}` };
}

function incidentsOf(source: Source): { incidents: Incident[]; warnings: number } {
  const incidents: Incident[] = [];
  let warnings = 0;
  let open: Incident | undefined;
  for (const [row, whole] of source.lines.entries()) {
    source.checkTime();
    const line = whole.slice(0, 400).replace(COLOUR, "");
    const stated = LEVEL.exec(line);
    const level = stated?.[1] ?? stated?.[2];
    const isException = EXCEPTION_LINE.test(line) && !EXCEPTION_LINE.test(open?.message ?? "");
    if (open && !level && (TRACE_LINE.test(line) || isException)) {
      open.last = row;
      // Python names the exception only at the end of its trace.
      if (isException && open.message.startsWith("Traceback")) open.message = line;
    } else if (level ? ERROR_LEVEL.test(level) : UNLEVELLED_ERROR.test(line)) {
      open = { first: row, last: row, message: messageOf(line) };
      incidents.push(open);
    } else if (line.trim()) {
      open = undefined;
      if (/^warn/i.test(level ?? "") || /\bwarning:/.test(line)) warnings++;
    }
  }
  return { incidents, warnings };
}

function messageOf(line: string): string {
  return /\b(?:msg|message)"?[=:] ?"([^"]+)/.exec(line)?.[1] ?? line.trim().replace(TIMESTAMP, "");
}

function repeatsOf(group: Incident[], { firstLine }: Source): string {
  const places = group.slice(1).map((incident) => `L${incident.first + firstLine}`);
  const shown = places.length > MAX_PLACES ? [...places.slice(0, MAX_PLACES - 1), "…", places.at(-1)] : places;
  return `${group.length} times, again at ${shown.join(" ")}`;
}
