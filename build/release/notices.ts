/** The licences of all that the binary embeds. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { dependencies, packageManager } from "../../package.json";
import { ROOT } from "../compile.ts";

/** @vscode/tree-sitter-wasm ships these compiled, without their notices. All are under the MIT licence. */
const GRAMMARS = {
  bash: "2017 Max Brunsfeld",
  "c-sharp": "2014-2023 Max Brunsfeld, Damien Guard, Amaan Qureshi, and contributors",
  cpp: "2014 Max Brunsfeld",
  css: "2018 Max Brunsfeld",
  go: "2014 Max Brunsfeld",
  java: "2017 Ayman Nadeem",
  javascript: "2014 Max Brunsfeld",
  php: "2017 Josh Vera, GitHub; 2019 Max Brunsfeld, Amaan Qureshi, Christian Frøystad, Caleb White",
  python: "2016 Max Brunsfeld",
  ruby: "2016 Rob Rix",
  rust: "2017 Maxim Sokolov",
  typescript: "2017 Max Brunsfeld",
};

/** The indirect dependencies that end up in the binary. */
const INDIRECT = ["entities"];

/** Only the build runs this package, but its prices are in the binary. */
const PRICE_SOURCE = "@pydantic/genai-prices";

export function notices(): string {
  const read = (...path: string[]): string => readFileSync(join(ROOT, ...path), "utf8");
  const packages = [...Object.keys(dependencies), ...INDIRECT, PRICE_SOURCE].map((name) => {
    const { version } = JSON.parse(read("node_modules", name, "package.json"));
    const file = readdirSync(join(ROOT, "node_modules", name)).find((entry) => /^licen[sc]e/i.test(entry));
    if (!file) throw new Error(`${name} has no licence file`);
    return [`${name} ${version}`, read("node_modules", name, file)];
  });
  const holders = Object.entries(GRAMMARS).map(([name, holder]) => `tree-sitter-${name}: Copyright (c) ${holder}`);
  const mit = read("LICENSE").replace(/^[\s\S]*?(?=Permission is)/, "");
  const sections = [
    [
      `The runtime, ${packageManager}, as its documentation gives it`,
      read("node_modules", "bun-types", "docs", "project", "license.mdx"),
    ],
    ...packages,
    ["Tree-sitter grammars", `${holders.join("\n")}\n\n${mit}`],
  ];
  return sections.map(([title, text]) => `${"=".repeat(80)}\n${title}\n\n${text?.trim()}\n`).join("\n");
}
