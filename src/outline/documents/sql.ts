import type { OutlineSection, OutlineSource, Structure } from "../source.ts";
import { splitStatements } from "./sql-statements.ts";

const NAME = /((?:(?:[\p{L}_#@][\p{L}\p{N}_$#@]*|"[^"]*"|`[^`]*`|\[[^\]]*\])(?: \. )?)+)/u.source;
const OBJECT =
  "TABLE|(?:MATERIALIZED )?VIEW|INDEX|FUNCTION|PROCEDURE|PROC|TRIGGER|TYPE|DOMAIN|SEQUENCE|SCHEMA|DATABASE|EXTENSION|POLICY|RULE|ROLE|USER|AGGREGATE|PACKAGE(?: BODY)?|EVENT(?: TRIGGER)?|SYNONYM|COLLATION|OPERATOR(?: CLASS| FAMILY)?|CAST|SERVER|LANGUAGE|PUBLICATION|SUBSCRIPTION|STATISTICS|ACCESS METHOD|DATA WRAPPER|SEARCH \\w+";
const DEFINITION = new RegExp(
  `^(CREATE|ALTER|DROP) (?:[^ (]+ ){0,11}?(${OBJECT}) (?:CONCURRENTLY )?(?:IF (?:NOT )?EXISTS )?(?:ONLY )?(?:(?!ON )${NAME})?`,
  "iu",
);
const CHANGE = new RegExp(
  `^((?:INSERT|REPLACE|MERGE)(?: INTO)?|DELETE(?: FROM)?|UPDATE|COPY) (?:(?:OR \\w+|IGNORE|INTO|FROM|ONLY|TABLE|OVERWRITE) )*${NAME}`,
  "iu",
);
const QUERY = /^(?:SELECT|WITH|DO|GRANT|REVOKE)\b/i;

/** Lists statements by what they do and to what. A run of like statements, such as a dump's rows, is one entry. */
export function readSql(source: OutlineSource): Structure {
  const sections: OutlineSection[] = [];
  let run: { label: string; count: number } | undefined;
  for (const { first, last, opening, queries } of splitStatements(source)) {
    const head = describeStatement(opening.join(" "));
    const above = sections.at(-1);
    if (!head) run = undefined;
    else if (above && run?.label === head.label && !head.label.startsWith("CREATE") && queries.length === 0) {
      above.last = last;
      above.label = `${run.label} (${++run.count} statements)`;
    } else {
      source.countPart(2);
      const children = queries.map((query) => ({
        ...query,
        last: query.last < 0 ? last : query.last,
        kind: "query",
        label: query.name,
      }));
      sections.push({ ...head, first: findCommentStart(source.lines, first, above?.last ?? -1), last, children });
      run = { label: head.label, count: 1 };
    }
  }
  return { sections };
}

function describeStatement(opening: string): Pick<OutlineSection, "kind" | "name" | "label"> | undefined {
  const [, verb, object, defined] = DEFINITION.exec(opening) ?? [];
  const [, change, changed] = CHANGE.exec(opening) ?? [];
  const action = (verb ? `${verb} ${object}` : (change ?? QUERY.exec(opening)?.[0]))?.toUpperCase();
  if (!action) return undefined;
  const name = (defined ?? changed)?.replaceAll(" . ", ".").replace(/["`[\]]/g, "");
  const kind = action.startsWith("CREATE") ? (object as string).toLowerCase() : "statement";
  return { kind, name: name ?? action, label: name ? `${action} ${name}` : action };
}

function findCommentStart(lines: string[], row: number, taken: number): number {
  let first = row;
  while (first - 1 > taken && lines[first - 1]?.startsWith("--")) first--;
  return first;
}
