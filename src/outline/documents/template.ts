import type { OutlineSection, OutlineSource, Structure } from "../source.ts";
import { readYaml } from "./yaml.ts";

const ACTION = /\{\{-?[ \t]*(define|block|if|range|with|end)\b(?:[ \t]+"([^"]{1,200})")?/g;

/** The named templates of a Go template file, such as Helm's helpers. A file with none is read as YAML. */
export function readTemplate(source: OutlineSource): Structure {
  const sections: OutlineSection[] = [];
  let open = 0;
  for (const [row, line] of source.lines.entries()) {
    source.checkTime();
    for (const [, action, name] of line.matchAll(ACTION)) {
      const current = sections.at(-1);
      if (action === "define" && name) {
        if (current && open > 0) current.last = row - 1;
        source.countPart();
        sections.push({ name, kind: "template", first: row, last: source.lines.length - 1, label: `define "${name}"` });
        open = 1;
      } else if (current && open > 0) {
        open += action === "end" ? -1 : 1;
        if (open === 0) current.last = row;
      }
    }
  }
  return sections.length > 0 ? { sections } : readYaml(source);
}
