import type { OutlineSection, OutlineSource, Structure } from "../source.ts";
import { type Element, nameElement, parseElements } from "./elements.ts";

const MAX_DEPTH = 3;
const SHORTEST_RUN = 4;
/** An element of this many lines is worth its own entry, and a look inside. */
const LONG_ELEMENT = 20;

export function readXml(source: OutlineSource): Structure {
  return { sections: listElements(parseElements(source.text, source, { xmlMode: true }), 0) };
}

/** Lists elements. A run of short neighbours with nothing to tell them apart becomes one entry, with their count. */
function listElements(elements: Element[], depth: number): OutlineSection[] {
  const isLong = ({ first, last }: Element): boolean => last - first >= LONG_ELEMENT;
  const runs: Element[][] = [];
  for (const element of elements) {
    const above = runs.at(-1)?.[0];
    const isAlike = above && !isLong(above) && !isLong(element) && nameElement(above) === nameElement(element);
    if (isAlike) runs.at(-1)?.push(element);
    else if (/^[\p{L}_][\p{L}\p{N}_.:-]*$/u.test(element.tag)) runs.push([element]);
  }
  return runs
    .flatMap((run) => (run.length < SHORTEST_RUN ? run.map((element) => [element]) : [run]))
    .map((run) => {
      const element = run[0] as Element;
      const name = nameElement(element);
      const opens = run.length === 1 && depth < MAX_DEPTH && (depth === 0 || isLong(element));
      return {
        kind: "element",
        name,
        label: run.length > 1 ? `${name} (${run.length} elements)` : name,
        first: element.first,
        last: (run.at(-1) as Element).last,
        children: opens ? listElements(element.children, depth + 1) : [],
      };
    });
}
