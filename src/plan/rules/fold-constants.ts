import { allOf, anyOf, type Call, constant, type Expr, isCall, isConstant, mapArgs } from '../expressions.js';
import { columnsOf, filter, type Relation } from '../relations.js';
import { bottomUp, mapExprs } from '../traversal.js';
import type { Typer } from '../typing.js';

/** Computes what is constant, and drops the branches and filters that this decides. */
export function foldConstants(relation: Relation, typer: Typer): Relation {
  return bottomUp(relation, (node) => {
    const folded = mapExprs(node, (expr) => simplify(expr, typer));
    if (folded.kind !== 'filter' || folded.predicate.kind !== 'constant') return folded;
    if (folded.predicate.value) return filter(folded.input, folded.predicate);
    return { kind: 'values', columns: columnsOf(folded), rows: [] };
  });
}

export function simplify(original: Expr, typer: Typer): Expr {
  const expr = mapArgs(original, (arg) => simplify(arg, typer));
  switch (expr.kind) {
    case 'and':
    case 'or': {
      const decisive = expr.args.find((arg) => isConstant(arg, expr.kind === 'or'));
      if (decisive) return decisive;
      const rest = expr.kind === 'and' ? allOf(expr.args) : anyOf(expr.args);
      return rest.kind === expr.kind && rest.args.every((arg) => isConstant(arg, null)) ? rest.args[0] : rest;
    }
    case 'case': {
      const args = reachableBranches(expr.args);
      return args.length === 1 ? args[0] : { ...expr, args };
    }
    case 'coalesce': {
      const args = expr.args.filter((arg) => !isConstant(arg, null));
      if (args.length === 0) return constant(null, expr.type);
      return args.length === 1 || args[0].kind === 'constant' ? args[0] : { ...expr, args };
    }
    case 'call':
      return expr.name === 'not' ? negation(expr, typer) : typer.tryFolding(expr);
    default:
      return typer.tryFolding(expr);
  }
}

function reachableBranches(args: readonly Expr[]): Expr[] {
  const kept: Expr[] = [];
  for (let i = 0; i + 1 < args.length; i += 2) {
    if (isConstant(args[i], true)) return [...kept, args[i + 1]];
    if (args[i].kind !== 'constant') kept.push(args[i], args[i + 1]);
  }
  return [...kept, args[args.length - 1]];
}

function negation(not: Call, typer: Typer): Expr {
  const [inner] = not.args;
  return isCall(inner, 'not') ? inner.args[0] : typer.tryFolding(not);
}
