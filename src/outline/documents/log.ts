import { plural } from "../../lib/text.ts";
import { clip, type OutlineSection, type OutlineSource, type Structure } from "../source.ts";
import { keepWording } from "./wording.ts";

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
/** How build tools, compilers, test runners and the system report a failure, whatever level the line mentions. */
const FAILURE = new RegExp(
  [
    /^(?:\S*make(?:\[\d+\])?|Makefile:\d+): \*\*\* |^ninja: build stopped|^CMake Error|undefined reference to /,
    /^E {1,8}\S|^(?:FAILED|ERROR) \S+::|^\s*--- FAIL: |^FAIL\b|^\s*[✕✖✗×●] \S|^\s*\(fail\) |^\s*\d+\) (?:Failure|Error):/,
    /^\s*\S+\.go:\d+:\d+: |^\s*undefined: |^e: |^rspec \S+:\d|^\s*\d+:\d+ +error |^\s*Failed \S+ \[|^\s*[1-9]\d* failing\b/,
    /(?:^|\d +|: )(?:Killed|Aborted|Terminated|Bus error|Illegal instruction)(?:$|:| {2}| \(| process)|OOMKilled|[Oo]ut of memory/,
    /^\S+: (?:.*: )?(?:(?:command )?not found|No such file or directory|Permission denied|No space left on device|unbound variable)$/,
    /^##\[error\]|^::error\b|^E: |^curl: \(\d+\)|^error |^rake aborted!|^PHP (?:Fatal|Parse) error|\bBUILD FAIL(?:ED|URE)\b|^Build FAILED/,
    /\b(?:exit(?:ed with)? (?:code|status)|non-zero (?:exit )?(?:code|status)):? [1-9]/,
  ]
    .map(({ source }) => source)
    .join("|"),
);
/** A count of none, as in `0 FAILED`, reports no failure. */
const NO_FAILURES = /(?:^|[,;:] )0 (?:FAIL|ERROR)\w*|\b(?:FAIL|ERROR)\w*[:=] ?0(?=$|[,;])/g;
/** What a CI runner or a container build puts before each line. */
const RUNNER_PREFIX = /^(?:\d{4}-\d\d-\d\dT[\d:.]+Z |\[[\dT:.Z-]{8,30}\] )?(?:#\d+ \d+\.\d+ )?/;
const TRACE_LINE = /^(?:\s+\S|Caused by|Traceback |During handling|The above exception|goroutine \d|#\d+ )/;
const EXCEPTION_LINE = /^[\w.$]*(?:Error|Exception|Exit|Interrupt)\b/;
const TIMESTAMP = /^\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{2} [ \d]\d )?\d\d:\d\d:\d\d[\d.,:+Z-]*\]? */;
const COLOUR = new RegExp(`${String.fromCharCode(27)}\\[[\\d;]*m`, "g");
const MAX_PLACES = 4;
const MAX_VARIANTS = 5;
const NUMBER = /\b\d+\b/g;

/** Each kind of error at its first place, with how often and where it comes again. */
export function readLogFile(source: OutlineSource): Structure {
  const { incidents, warnings } = findIncidents(source);
  const worded = incidents.map((incident) => {
    source.checkTime();
    return { ...incident, message: keepWording(incident.message) };
  });
  const groups = Map.groupBy(worded, ({ message }) => message.replace(NUMBER, "0"));
  const sections = [...groups.values()].map((group): OutlineSection => {
    const { first, last } = group[0] as Incident;
    const message = describeGroup(group);
    const label = group.length > 1 ? `${clip(message, 100)} (${describeRepeats(group, source)})` : clip(message, 100);
    return { name: clip(message, 60), kind: "error", first, last, label, labelLimit: 200 };
  });
  const found = `${plural(incidents.length, "error")} and ${plural(warnings, "warning")} recognised`;
  return { sections, summary: `${plural(source.lines.length, "line")}; ${found}, and there may be others` };
}

/** A message that is true of the whole group: a number that varies is given as its values, or left out. */
function describeGroup(group: Incident[]): string {
  const numbers = group.map(({ message }) => message.match(NUMBER) ?? []);
  let place = -1;
  return (group[0] as Incident).message.replace(NUMBER, (number) => {
    place++;
    const values = new Set(numbers.map((each) => each[place]));
    if (values.size === 1) return number;
    return values.size > MAX_VARIANTS ? "…" : `{${[...values].join("|")}}`;
  });
}

function findIncidents(source: OutlineSource): { incidents: Incident[]; warnings: number } {
  const incidents: Incident[] = [];
  let warnings = 0;
  let open: Incident | undefined;
  for (const [row, whole] of source.lines.entries()) {
    source.checkTime();
    const line = whole.slice(0, 400).replace(COLOUR, "").replace(RUNNER_PREFIX, "").trimEnd();
    const stated = LEVEL.exec(line.replace(NO_FAILURES, ""));
    const level = stated?.[1] ?? stated?.[2];
    const isFailure = FAILURE.test(line.replace(TIMESTAMP, ""));
    const isException = EXCEPTION_LINE.test(line) && open?.message.startsWith("Traceback");
    const isDetail = TRACE_LINE.test(line) || (EXCEPTION_LINE.test(line) && open?.first === row - 1);
    // pytest explains one failure in several lines that start with an E.
    const explains = line.startsWith("E ") && open?.message.startsWith("E ");
    if (open && (explains || (!level && !isFailure && (isException || (isDetail && !line.startsWith("Error")))))) {
      open.last = row;
      // Python names the exception only at the end of its trace.
      if (isException) open.message = line;
    } else if (isFailure || (level ? ERROR_LEVEL.test(level) : UNLEVELLED_ERROR.test(line))) {
      source.countPart();
      open = { first: row, last: row, message: extractMessage(line) };
      incidents.push(open);
    } else if (line.trim()) {
      open = undefined;
      if (/^warn/i.test(level ?? "") || /\bwarning:/.test(line)) warnings++;
    }
  }
  return { incidents, warnings };
}

function extractMessage(line: string): string {
  return /\b(?:msg|message)"?[=:] ?"([^"]+)/.exec(line)?.[1] ?? line.trim().replace(TIMESTAMP, "");
}

function describeRepeats(group: Incident[], { firstLine }: OutlineSource): string {
  const places = group.slice(1).map((incident) => `L${incident.first + firstLine}`);
  const shown = places.length > MAX_PLACES ? [...places.slice(0, MAX_PLACES - 1), "…", places.at(-1)] : places;
  return `${group.length} times, again at ${shown.join(" ")}`;
}
