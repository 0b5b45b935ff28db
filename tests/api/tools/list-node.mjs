// Prints the public API of the Node package, from the declarations in the given folder.

import { join } from "node:path";
import ts from "typescript";

const ENTRIES = { "index.d.ts": "", "testing.d.ts": "testing.", "ai-sdk.d.ts": "ai-sdk.", "langchain.d.ts": "langchain.", "otel.d.ts": "otel." };

const folder = process.argv[2];
const files = Object.keys(ENTRIES).map((name) => join(folder, name));
const program = ts.createProgram(files, { module: ts.ModuleKind.Node16, noLib: true, types: [] });
const checker = program.getTypeChecker();
const printer = ts.createPrinter({ removeComments: true });
/** @type {Set<ts.Symbol>} */
const listed = new Set();
/** @type {Set<ts.Symbol>} */
const mentioned = new Set();

/** @param {ts.Node} node */
function text(node) {
  const printed = printer.printNode(ts.EmitHint.Unspecified, node, node.getSourceFile());
  return printed.replace(/\s+/g, " ").replace(/^(export )?(declare )?|;$/g, "");
}

/** @param {string} path @param {ts.Declaration} node */
function printDeclaration(path, node) {
  if (!ts.isClassDeclaration(node) && !ts.isInterfaceDeclaration(node)) {
    console.log(`${path}: ${ts.isVariableDeclaration(node) ? "const " : ""}${text(node)}`);
    return;
  }
  const kind = ts.isClassDeclaration(node) ? "class" : "interface";
  const generics = node.typeParameters ? `<${node.typeParameters.map(text).join(", ")}>` : "";
  const parents = (node.heritageClauses ?? []).map((clause) => ` ${text(clause).trim()}`).join("");
  console.log(`${path}: ${kind}${generics}${parents}`);
  for (const member of node.members.map(text)) {
    if (!/^(#private|private )/.test(member)) console.log(`${path}: { ${member} }`);
  }
}

/** @param {ts.Symbol} symbol */
function resolve(symbol) {
  return symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
}

/** @param {string} prefix @param {ts.Symbol} module */
function printModule(prefix, module) {
  for (const exported of checker.getExportsOfModule(module)) {
    const symbol = resolve(exported);
    if (symbol.flags & ts.SymbolFlags.ValueModule) printModule(`${prefix}${exported.name}.`, symbol);
    else printSymbol(prefix + exported.name, symbol);
  }
}

/** @param {string} path @param {ts.Symbol} symbol */
function printSymbol(path, symbol) {
  listed.add(symbol);
  for (const node of symbol.declarations ?? []) {
    printDeclaration(path, node);
    noteMentions(node);
  }
}

/** @param {ts.Symbol} symbol */
function isFromPeer(symbol) {
  return (symbol.declarations ?? []).some((node) => node.getSourceFile().fileName.includes("/node_modules/"));
}

/** @param {ts.Node} node */
function noteMentions(node) {
  const symbol = ts.isIdentifier(node) && checker.getSymbolAtLocation(node);
  const namedType = ts.SymbolFlags.Class | ts.SymbolFlags.Interface | ts.SymbolFlags.TypeAlias;
  if (symbol && resolve(symbol).flags & namedType && !isFromPeer(resolve(symbol))) mentioned.add(resolve(symbol));
  ts.forEachChild(node, noteMentions);
}

for (const [name, prefix] of Object.entries(ENTRIES)) {
  printModule(prefix, checker.getSymbolAtLocation(program.getSourceFile(join(folder, name))));
}
// A type that cannot be imported still shapes the signatures that mention it.
for (const symbol of mentioned) {
  if (!listed.has(symbol)) printSymbol(`(unexported) ${symbol.name}`, symbol);
}
