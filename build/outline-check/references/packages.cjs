/** Parsers from npm, found through NODE_PATH. Each reader calls `show` with a name, two offsets and a depth. */
const { readFileSync } = require("node:fs");

const READERS = {
  scala(text, show) {
    const visit = (nodes = [], depth) => {
      for (const node of nodes) {
        if (node.type === "Pkg") visit(node.stats ?? node.body.stats, depth);
        if (!/^(?:Defn|Decl|Pkg)\.(?:Class|Trait|Object|Enum|Def|Type)$/.test(node.type)) continue;
        show(node.name.value, node.name.pos.start, node.pos.end, depth);
        if (depth === 0) visit(node.templ?.stats ?? node.templ?.body?.stats, 1);
      }
    };
    const { parseSource } = require("scalameta-parsers");
    const trees = ["Scala213", "Scala3"].map((dialect) => parseSource(text, { dialect }));
    visit(trees.find((tree) => !tree.error)?.stats, 0);
  },
  swift: (text, show) =>
    readTree("swift", text, show, /^(?:class|protocol|function|protocol_function|typealias)_declaration$/),
  dart: (text, show) =>
    readTree(
      "dart",
      text,
      show,
      /^(?:class_definition|(?:enum|extension)_declaration|(?:function|[gs]etter)_signature)$/,
    ),
  vue(text, show) {
    const { template, script, scriptSetup, styles } = require("@vue/compiler-sfc").parse(text).descriptor;
    for (const block of [template, script, scriptSetup, ...styles].filter(Boolean)) {
      show(block.type, block.loc.start.offset, block.loc.end.offset, 0);
      if (block.type === "script") readScript(block.content, block.loc.start.offset, show);
    }
  },
  svelte(text, show) {
    const { instance, module, css } = require("svelte/compiler").parse(text, { modern: true });
    if (css) show("style", css.start, css.end, 0);
    for (const { start, end, content } of [instance, module].filter(Boolean)) {
      show("script", start, end, 0);
      readScript(text.slice(content.start, content.end), content.start, show);
    }
  },
  html(text, show) {
    const visit = ({ tagName = "", attrs = [], sourceCodeLocation: place, childNodes = [] }) => {
      const id = attrs.find(({ name, value }) => name === "id" && /^[a-z_][\w.:-]{0,79}$/i.test(value));
      if (place?.endTag && /^(?:head|body|header|nav|main|section|article|footer|h[1-6])$/.test(tagName))
        show(id ? `${tagName}#${id.value}` : tagName, place.startOffset, place.endOffset, 0);
      childNodes.forEach(visit);
    };
    visit(require("parse5").parse(text, { sourceCodeLocationInfo: true }));
  },
  css(text, show) {
    const visit = (nodes, depth) => {
      for (const node of nodes.filter((each) => each.nodes)) {
        const name = (node.selector ?? `@${node.name} ${node.params}`)
          .replace(/(?<=\w[~|^$*]?=)[^\]]+/g, "…")
          .replace(/\s+/g, " ");
        show(clip(name), node.source.start.offset, node.source.end.offset, depth);
        if (depth === 0 && node.name === "media") visit(node.nodes, 1);
      }
    };
    visit(require("postcss").parse(text).nodes, 0);
  },
  async sql(text, show) {
    // The parser counts bytes, and knows neither psql's commands nor an extension's placeholders.
    const plain = text.replace(/^\\.*|[^\0-~]/gm, (found) => " ".repeat(found.length)).replace(/@(\w+)@/g, "_$1_");
    for (const { stmt, stmt_location: from = 0, stmt_len: length } of (await require("libpg-query").parse(plain))
      .stmts) {
      const { CreateStmt, ViewStmt, IndexStmt, CreateFunctionStmt, CreateTrigStmt } = stmt;
      const table = CreateStmt?.relation ?? ViewStmt?.view;
      const parts = CreateFunctionStmt?.funcname.map((part) => part.String.sval) ?? [table?.schemaname, table?.relname];
      const name = IndexStmt?.idxname ?? CreateTrigStmt?.trigname ?? parts.filter(Boolean).join(".");
      const statement = plain.slice(from, length ? from + length : undefined);
      // The parser gives names in lower case.
      const at = statement
        .replace(/--.*/g, (comment) => " ".repeat(comment.length))
        .toLowerCase()
        .indexOf(name);
      if (name && at >= 0) show(statement.slice(at, at + name.length), from + at, from + statement.length, 0);
    }
  },
  proto(text, show) {
    // The parser gives no places. In a formatted file, a top-level definition runs to the next brace at the margin.
    const { root, package: name } = require("protobufjs").parse(text);
    for (const each of (name ? root.lookup(name) : root).nestedArray) {
      const found = new RegExp(`^(?:message|enum|service) ${each.name} \\{(?:\\}|[^]*?^\\})`, "m").exec(text);
      if (found) show(each.name, found.index, found.index + found[0].length, 0);
    }
  },
  toml(text, show) {
    for (const { key, range } of require("toml-eslint-parser").parseTOML(text).body[0].body)
      show(clip(text.slice(...key.range)), ...range, 0);
  },
};

function clip(name) {
  return name.length > 120 ? `${name.slice(0, 119)}…` : name;
}

function readScript(code, offset, show) {
  const ts = require("typescript");
  const file = ts.createSourceFile("a.ts", code, ts.ScriptTarget.Latest, true);
  for (const statement of file.statements) {
    const functions = statement.declarationList?.declarations.filter((each) => ts.isFunctionLike(each.initializer));
    for (const node of functions ?? [statement])
      if (node.name?.text) show(node.name.text, offset + node.getStart(), offset + node.end, 0);
  }
}

const languages = {};

/** Grammars other than the ones that the product embeds. A file in which they find an error is left out. */
async function readTree(language, text, show, types) {
  const { Parser, Language } = require("web-tree-sitter");
  languages[language] ??= Parser.init().then(() =>
    Language.load(require.resolve(`@repomix/tree-sitter-wasms/out/tree-sitter-${language}.wasm`)),
  );
  const grammar = await languages[language];
  const root = new Parser().setLanguage(grammar).parse(text).rootNode;
  const visit = (parent, depth) => {
    for (const node of parent?.namedChildren ?? []) {
      if (/^(?:method_signature|declaration)$/.test(node.type)) visit(node, depth);
      const name = types.test(node.type) && node.childForFieldName("name");
      if (!name) continue;
      const end = node.nextNamedSibling?.type === "function_body" ? node.nextNamedSibling : node;
      show(name.text.replace(/`|(?<=\w)<.*/g, ""), name.startIndex, end.endIndex, depth);
      if (depth === 0 && !node.type.startsWith("function")) visit(node.childForFieldName("body"), 1);
    }
  };
  if (!root.hasError) visit(root, 0);
}

async function main() {
  for (const path of process.argv.slice(2)) {
    const text = readFileSync(path, "utf8");
    const lineAt = (offset) => text.slice(0, offset).split("\n").length;
    const show = (name, start, end, depth) =>
      console.log([path, name, lineAt(start), lineAt(end - 1), depth].join("\t"));
    try {
      await READERS[path.split(".").at(-1)](text, show);
    } catch (error) {
      console.error(`the reference cannot read ${path}: ${error.message.split("\n")[0]}`);
    }
  }
}

main();
