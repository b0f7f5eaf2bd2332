// Prints, as JSON, how many branches of each kind the TypeScript compiler sees in each file given.
import { readFileSync } from "node:fs";
import ts from "typescript";

const KINDS = new Map([
  [ts.SyntaxKind.IfStatement, "if"],
  [ts.SyntaxKind.ConditionalExpression, "ternary"],
  [ts.SyntaxKind.CatchClause, "catch"],
  [ts.SyntaxKind.CaseClause, "case"],
  [ts.SyntaxKind.DefaultClause, "case"],
]);

function countBranches(file) {
  const counts = {};
  const visit = (node) => {
    const kind = KINDS.get(node.kind);
    if (kind) counts[kind] = (counts[kind] ?? 0) + 1;
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile(file, readFileSync(file, "utf8"), ts.ScriptTarget.Latest));
  return counts;
}

const files = process.argv.slice(2);
console.log(JSON.stringify(Object.fromEntries(files.map((file) => [file, countBranches(file)]))));
