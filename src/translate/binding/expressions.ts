import type {
  A_Const,
  A_Indirection,
  BooleanTest,
  CaseExpr,
  ColumnRef,
  FuncCall,
  Node,
  SelectStmt,
  SubLink,
  TypeCast,
  TypeName,
} from '@pgsql/types';
import { allOf, anyOf, constant, contains, type Expr, FALSE, isVolatile, TRUE } from '../../plan/expressions.js';
import { columnsOf, type Relation } from '../../plan/relations.js';
import { integer, literal, type Typer } from '../../plan/typing.js';
import { SluiceError, unsupported } from '../../values/errors.js';
import { exactLiteral } from '../../values/exact.js';
import { BOOLEAN, DOUBLE, UNKNOWN } from '../../values/types.js';
import { bodiesOf, bodyOf, columnReferences, stringsOf, wordsFor } from '../syntax/nodes.js';
import type { Binder, Surroundings } from './binder.js';
import { bindCall } from './calls.js';
import { bindType, castTo } from './casts.js';
import { bindOperator, compareRows, rowItems } from './operators.js';
import { bindQuery } from './query.js';
import type { Scope } from './scope.js';

/** What the clause that an expression stands in allows. Each gives the column that will hold the result. */
export interface Clause {
  readonly name: string;
  readonly aggregate?: (call: FuncCall) => Expr;
  readonly window?: (call: FuncCall) => Expr;
  readonly generator?: (call: FuncCall) => Expr;
  readonly grouping?: (args: readonly Node[]) => Expr;
  /** Computes a volatile expression once for each input row. */
  readonly once?: (expr: Expr) => Expr;
  /** The select item with this name. */
  readonly alias?: (name: string) => Node | undefined;
}

/** `EXISTS (SELECT FROM t)` needs no select list. */
const SELECT_ONE: SelectStmt = { targetList: [{ ResTarget: { val: { A_Const: { ival: { ival: 1 } } } } }] };

function rowAsValue(): SluiceError {
  return unsupported('a whole row as a value', { hint: 'Name its columns, or use json_build_object.' });
}

export class ExpressionBinder {
  readonly typer: Typer;
  private readonly openAliases = new Set<Node>();
  private readonly subqueryNames = new Map<SubLink, string>();

  constructor(
    readonly binder: Binder,
    readonly scope: Scope,
    readonly surroundings: Surroundings,
    readonly clause: Clause,
    /** Where each column was last named, for an error about it. */
    readonly locations = new Map<number, number | undefined>(),
  ) {
    this.typer = binder.typer;
  }

  within(clause: Clause): ExpressionBinder {
    return new ExpressionBinder(this.binder, this.scope, this.surroundings, clause, this.locations);
  }

  bind(node: Node | undefined): Expr {
    return this.binder.nested('expression', () => this.binder.at(node, () => this.bindNode(node as Node)));
  }

  bindAll(nodes: readonly Node[] | undefined): Expr[] {
    return (nodes ?? []).map((node) => this.bind(node));
  }

  condition(node: Node | undefined, role = this.clause.name): Expr {
    return node ? this.binder.at(node, () => this.typer.condition(this.bind(node), role)) : TRUE;
  }

  /** For an expression that is written once and used several times. Each use of a subquery needs columns of its own. */
  repeatable(node: Node | undefined): () => Expr {
    const expr = this.bind(node);
    if (contains(expr, (part) => part.kind === 'subquery')) return () => this.bind(node);
    const stable = isVolatile(expr) ? (this.clause.once?.(expr) ?? expr) : expr;
    return () => stable;
  }

  subquery(node: Node | undefined, defaults?: SelectStmt): Relation {
    const select = bodyOf(node, 'SelectStmt');
    if (!select) throw unsupported('this kind of subquery');
    return bindQuery(
      this.binder,
      { ...defaults, ...select },
      { ...this.surroundings, outer: this.scope, enclosing: this },
    );
  }

  /** The name of the first column of a subquery that has been bound here. */
  subqueryName(node: Node): string {
    return this.subqueryNames.get(bodyOf(node, 'SubLink') as SubLink) as string;
  }

  /** An aggregate that names only columns of the queries around this one is computed there. */
  ownerOf(aggregate: FuncCall): ExpressionBinder {
    const { enclosing } = this.surroundings;
    if (!enclosing || enclosing.scope !== this.scope.outer) return this;
    const isOuter = ({ fields = [], location }: ColumnRef): boolean => {
      const [name = '', table] = this.namesOf(fields, location).reverse();
      const found = this.scope.find(name, table);
      return found !== undefined && !this.scope.columns.includes(found);
    };
    const references = columnReferences(aggregate);
    return references.length > 0 && references.every(isOuter) ? enclosing.ownerOf(aggregate) : this;
  }

  private bindNode(node: Node): Expr {
    const { typer } = this;
    if ('ColumnRef' in node) return this.column(node.ColumnRef);
    if ('A_Const' in node) return this.constant(node.A_Const);
    if ('A_Expr' in node) return bindOperator(this, node.A_Expr);
    if ('FuncCall' in node) return bindCall(this, node.FuncCall);
    if ('TypeCast' in node) return this.cast(node.TypeCast);
    if ('ParamRef' in node) return this.binder.parameter(node.ParamRef.number ?? 0);
    if ('CaseExpr' in node) return this.choice(node.CaseExpr);
    if ('SubLink' in node) return this.subLink(node.SubLink);
    if ('BooleanTest' in node) return this.booleanTest(node.BooleanTest);
    if ('A_Indirection' in node) return this.subscripts(node.A_Indirection);
    if ('CoalesceExpr' in node) return typer.coalesce(...this.bindAll(node.CoalesceExpr.args));
    if ('A_ArrayExpr' in node)
      return typer.call('list_value', ...typer.unify(this.bindAll(node.A_ArrayExpr.elements), 'a list'));
    if ('MinMaxExpr' in node) {
      const name = node.MinMaxExpr.op === 'IS_LEAST' ? 'least' : 'greatest';
      return typer.call(name, ...typer.unify(this.bindAll(node.MinMaxExpr.args), name));
    }
    if ('BoolExpr' in node) {
      const word = node.BoolExpr.boolop?.replace('_EXPR', '');
      const args = (node.BoolExpr.args ?? []).map((arg) => this.condition(arg, word));
      return word === 'NOT' ? typer.call('not', args[0]) : word === 'AND' ? allOf(args) : anyOf(args);
    }
    if ('NullTest' in node) {
      const tests = this.bindAll(rowItems(node.NullTest.arg)).map((item) => typer.call('is_null', item));
      return allOf(node.NullTest.nulltesttype === 'IS_NULL' ? tests : tests.map((test) => typer.call('not', test)));
    }
    if ('SQLValueFunction' in node) {
      const name = node.SQLValueFunction.op?.replace(/^SVFOP_|_N$/g, '') ?? '';
      if (!/TIME|DATE/.test(name))
        throw unsupported(name, { hint: 'To use it as a column name, put it in double quotes.' });
      return typer.call(name.toLowerCase());
    }
    if ('GroupingFunc' in node) {
      if (!this.clause.grouping)
        throw new SluiceError('INVALID_QUERY', `GROUPING is not allowed in ${this.clause.name}`);
      return this.clause.grouping(node.GroupingFunc.args ?? []);
    }
    if ('CollateClause' in node) {
      const collation = stringsOf(node.CollateClause.collname).at(-1) ?? '';
      if (/^(c|posix|ucs_basic)$/i.test(collation)) return this.bind(node.CollateClause.arg);
      throw unsupported(`the collation "${collation}"`, { hint: 'Text compares by code point.' });
    }
    if ('NamedArgExpr' in node) throw unsupported('naming the arguments of this function');
    throw 'RowExpr' in node ? rowAsValue() : unsupported('JsonIsPredicate' in node ? 'IS JSON' : wordsFor(node));
  }

  private column({ fields = [], location }: ColumnRef): Expr {
    const [table, name] = [undefined, ...this.namesOf(fields, location)].slice(-2);
    if (name === undefined || fields.some((field) => 'A_Star' in field)) throw rowAsValue();
    const found = this.scope.find(name, table);
    if (found) {
      this.locations.set(found.column.id, location);
      return found.column;
    }
    const aliased = table === undefined ? this.clause.alias?.(name) : undefined;
    if (!aliased && table === undefined && this.scope.hasTable(name)) throw rowAsValue();
    if (!aliased || this.openAliases.has(aliased)) throw this.scope.unknownColumn(name, table);
    this.openAliases.add(aliased);
    const expr = this.bind(aliased);
    this.openAliases.delete(aliased);
    if (!isVolatile(expr)) return expr;
    throw unsupported(`using the alias "${name}" of a random value`, {
      hint: 'Each use would draw a value of its own. Select it in a subquery first.',
    });
  }

  /** The parts of a dotted name as the user spelt them. */
  namesOf(fields: readonly Node[], location = 0): string[] {
    let from = location;
    return stringsOf(fields).map((name) => {
      const spelled = this.binder.source.spelled(name, from);
      from += Buffer.byteLength(name) + 3;
      return spelled;
    });
  }

  private constant({ isnull, ival, fval, boolval, sval }: A_Const): Expr {
    if (isnull) return constant(null, UNKNOWN);
    if (ival) return integer(ival.ival ?? 0);
    if (boolval) return boolval.boolval ? TRUE : FALSE;
    if (sval) return literal(sval.sval ?? '');
    if (!fval?.fval) throw unsupported('a bit string');
    const exact = exactLiteral(fval.fval);
    if (exact) return constant(exact.value, exact.type);
    if (!/e/i.test(fval.fval) && !fval.fval.includes('.'))
      throw new SluiceError('OVERFLOW', `${fval.fval} has more than 38 digits`);
    return this.typer.cast(literal(fval.fval), DOUBLE);
  }

  private cast({ arg, typeName }: TypeCast): Expr {
    this.binder.at(typeName?.location, () => bindType(typeName as TypeName));
    return castTo(this.typer, this.bind(arg), typeName as TypeName);
  }

  private choice({ arg, args, defresult }: CaseExpr): Expr {
    const subject = arg && this.repeatable(arg);
    const branches = bodiesOf(args, 'CaseWhen');
    const conditions = branches.map(({ expr }) =>
      subject
        ? this.binder.at(expr, () => this.typer.call('=', subject(), this.bind(expr)))
        : this.condition(expr, 'WHEN'),
    );
    const otherwise = defresult ? this.bind(defresult) : constant(null, UNKNOWN);
    const results = this.typer.unify([...branches.map(({ result }) => this.bind(result)), otherwise], 'CASE');
    const all = [...conditions.flatMap((condition, i) => [condition, results[i]]), results[branches.length]];
    return { kind: 'case', args: all, type: results[0].type };
  }

  private booleanTest({ arg, booltesttype = 'IS_TRUE' }: BooleanTest): Expr {
    const value = booltesttype.endsWith('UNKNOWN')
      ? constant(null, BOOLEAN)
      : booltesttype.endsWith('TRUE')
        ? TRUE
        : FALSE;
    const differs = this.typer.call('is_distinct_from', this.condition(arg, booltesttype.replaceAll('_', ' ')), value);
    return booltesttype.startsWith('IS_NOT') ? differs : this.typer.call('not', differs);
  }

  private subscripts({ arg, indirection = [] }: A_Indirection): Expr {
    return indirection.reduce((value, step) => {
      const indices = bodyOf(step, 'A_Indices');
      if (!indices) throw unsupported('selecting a field of a value');
      const bound = (node: Node | undefined, open: number): Expr => (node ? this.bind(node) : integer(open));
      if (indices.is_slice)
        return this.typer.call('list_slice', value, bound(indices.lidx, 1), bound(indices.uidx, 2 ** 31 - 1));
      return this.typer.call(value.type.kind === 'json' ? '->' : 'list_element', value, this.bind(indices.uidx));
    }, this.bind(arg));
  }

  private subLink(link: SubLink): Expr {
    const { subLinkType, subselect, testexpr, operName } = link;
    const { typer } = this;
    const relation = this.subquery(subselect, subLinkType === 'EXISTS_SUBLINK' ? SELECT_ONE : {});
    if (subLinkType === 'EXISTS_SUBLINK')
      return { kind: 'subquery', form: 'exists', relation, args: [], type: BOOLEAN };
    const columns = columnsOf(relation);
    this.subqueryNames.set(link, columns[0].name);
    const items = testexpr ? this.bindAll(rowItems(testexpr)) : [];
    if (columns.length !== Math.max(1, items.length)) {
      throw new SluiceError(
        'INVALID_QUERY',
        `the subquery gives ${columns.length} columns, where ${Math.max(1, items.length)} is wanted`,
      );
    }
    if (subLinkType === 'EXPR_SUBLINK')
      return { kind: 'subquery', form: 'scalar', relation, args: [], type: columns[0].type };
    if (subLinkType === 'ARRAY_SUBLINK') {
      const call = typer.aggregate('array_agg', columns[0]);
      const { type } = call.column;
      const collected: Relation = { kind: 'aggregate', input: relation, keys: [], calls: [call] };
      return typer.coalesce(
        { kind: 'subquery', form: 'scalar', relation: collected, args: [], type },
        constant([], type),
      );
    }
    const test = compareRows(typer, stringsOf(operName).at(-1) ?? '=', items, columns);
    const any = (each: Expr): Expr => ({ kind: 'subquery', form: 'any', relation, args: [each], type: BOOLEAN });
    return subLinkType === 'ALL_SUBLINK' ? typer.call('not', any(typer.negated(test))) : any(test);
  }
}
