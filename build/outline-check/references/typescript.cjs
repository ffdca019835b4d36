const { readFileSync } = require("node:fs");
// The folder of a TypeScript 5 package: later versions have no compiler API.
const ts = require(process.env.TYPESCRIPT);

for (const path of process.argv.slice(2)) {
  const file = ts.createSourceFile(path, readFileSync(path, "utf8"), ts.ScriptTarget.Latest, true);
  const line = (position) => file.getLineAndCharacterOfPosition(position).line + 1;
  const print = (name, node, depth) =>
    console.log([path, name, line(node.getStart()), line(node.end), depth].join("\t"));
  for (const node of file.statements) {
    if (node.name && ts.isIdentifier(node.name) && !ts.isImportEqualsDeclaration(node)) {
      if (!ts.isNamespaceExportDeclaration(node)) print(node.name.text, node, 0);
    }
    for (const member of ts.isClassDeclaration(node) ? node.members : []) {
      if (member.body) print(member.name?.getText() ?? "constructor", member, 1);
    }
    const isExported = node.modifiers?.some((modifier) => modifier.kind === ts.SyntaxKind.ExportKeyword);
    for (const each of node.declarationList?.declarations ?? []) {
      const isCode = each.initializer && (ts.isFunctionLike(each.initializer) || ts.isClassLike(each.initializer));
      if (ts.isIdentifier(each.name) && (isExported || isCode)) print(each.name.text, each, 0);
    }
    const { left, right } = (ts.isExpressionStatement(node) && node.expression) || {};
    if (left?.name && ts.isFunctionLike(right) && left.getText() !== "module.exports") print(left.name.text, node, 0);
  }
}
