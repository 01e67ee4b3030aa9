import { distinctBound, estimatedRows, selectivity, withEstimate } from '../estimates.js';
import { allOf, type Column, conjuncts, type Expr, isCall } from '../expressions.js';
import { columnsOf, filter, type Join, type JoinType, join, type Relation } from '../relations.js';
import { mapInputs, referencedColumns } from '../traversal.js';
import type { Typer } from '../typing.js';

/** Joins the pair with the smallest estimated result first, and puts each join's smaller side on the right, where it is hashed. */
export function orderJoins(relation: Relation, typer: Typer): Relation {
  if (!isFreeInnerJoin(relation)) {
    const node = mapInputs(relation, (input) => orderJoins(input, typer));
    return node.kind === 'join' ? smallerSideRight(node) : node;
  }
  const leaves: Relation[] = [];
  const predicates: Expr[] = [];
  const flatten = (node: Relation): void => {
    if (isFreeInnerJoin(node)) {
      flatten(node.left);
      flatten(node.right);
      predicates.push(...conjuncts(node.condition));
    } else leaves.push(orderJoins(node, typer));
  };
  flatten(relation);
  return new JoinGraph(leaves, predicates, typer).greedyTree();
}

function isFreeInnerJoin(relation: Relation): relation is Join {
  return relation.kind === 'join' && relation.type === 'inner' && !relation.method;
}

const MIRRORED: Partial<Record<JoinType, JoinType>> = {
  inner: 'inner',
  left: 'right',
  right: 'left',
  full: 'full',
  semi: 'rightSemi',
  anti: 'rightAnti',
};

function smallerSideRight(node: Join): Join {
  const type = MIRRORED[node.type];
  if (!type || node.method || estimatedRows(node.right) <= estimatedRows(node.left)) return node;
  return withEstimate({ ...node, type, left: node.right, right: node.left }, estimatedRows(node));
}

/** Leaves that are joined already. */
interface Part {
  relation: Relation;
}

/** Columns that the conditions make equal. Any two of them can serve as a key. */
interface EqualColumns {
  readonly columns: Column[];
  /** Keys are taken to be foreign keys: they have as many values as the smallest of their tables has rows. */
  distinct: number;
}

interface Link {
  readonly parts: [Part, Part];
  readonly keys: { columns: [Column, Column]; distinct: number }[];
  readonly predicates: Expr[];
}

class JoinGraph {
  private readonly parts: Set<Part>;
  private readonly partOf = new Map<number, Part>();
  private readonly tableRows = new Map<number, number>();
  private readonly classes = new Map<number, EqualColumns>();
  private readonly pending = new Map<Expr, Column[]>();

  constructor(
    leaves: readonly Relation[],
    predicates: readonly Expr[],
    private readonly typer: Typer,
  ) {
    this.parts = new Set(leaves.map((relation) => ({ relation })));
    for (const part of this.parts) this.claim(part);
    for (const predicate of predicates) {
      const [a, b] = isCall(predicate, '=') ? predicate.args : [];
      const equates = a?.kind === 'column' && b?.kind === 'column' && this.equate(a, b);
      if (!equates) this.pending.set(predicate, referencedColumns([predicate]));
    }
  }

  greedyTree(): Relation {
    while (this.parts.size > 1) {
      const links = this.links();
      const costs = links.map((link) => this.resultRows(link));
      this.merge(links.length > 0 ? links[costs.indexOf(Math.min(...costs))] : this.smallestProduct());
    }
    const [{ relation }] = this.parts;
    return filter(relation, allOf([...this.pending.keys()]));
  }

  private claim(part: Part): void {
    for (const { id } of columnsOf(part.relation)) this.partOf.set(id, part);
  }

  private classOf(column: Column): EqualColumns {
    const known = this.classes.get(column.id);
    if (known) return known;
    const distinct = distinctBound((this.partOf.get(column.id) as Part).relation, column);
    this.tableRows.set(column.id, distinct);
    return { columns: [column], distinct };
  }

  /** Declines where a class would get two columns of one leaf, whose equality no join would check. */
  private equate(a: Column, b: Column): boolean {
    const [first, second] = [this.classOf(a), this.classOf(b)];
    if (first === second) return true;
    const leaves = new Set(first.columns.map(({ id }) => this.partOf.get(id)));
    if (second.columns.some(({ id }) => leaves.has(this.partOf.get(id)))) return false;
    first.columns.push(...second.columns);
    first.distinct = Math.min(first.distinct, second.distinct);
    for (const { id } of first.columns) this.classes.set(id, first);
    return true;
  }

  private links(): Link[] {
    const numbers = new Map([...this.parts].map((part, i) => [part, i]));
    const links = new Map<number, Link>();
    const between = (a: Part, b: Part): Link => {
      const [low, high] = [numbers.get(a) as number, numbers.get(b) as number].sort((x, y) => x - y);
      const key = low * this.parts.size + high;
      if (!links.has(key)) links.set(key, { parts: [a, b], keys: [], predicates: [] });
      return links.get(key) as Link;
    };
    for (const { columns, distinct } of new Set(this.classes.values())) {
      const members = [...new Map(columns.map((column) => [this.partOf.get(column.id) as Part, column]))];
      for (const [i, [part, column]] of members.entries()) {
        for (const [other, otherColumn] of members.slice(0, i)) {
          between(other, part).keys.push({ columns: [otherColumn, column], distinct });
        }
      }
    }
    for (const [predicate, columns] of this.pending) {
      const parts = [...new Set(columns.map(({ id }) => this.partOf.get(id) as Part))];
      if (parts.length === 2) between(parts[0], parts[1]).predicates.push(predicate);
    }
    return [...links.values()];
  }

  private smallestProduct(): Link {
    const [a, b] = [...this.parts].sort((x, y) => estimatedRows(x.relation) - estimatedRows(y.relation));
    return { parts: [a, b], keys: [], predicates: [] };
  }

  private resultRows({ parts, keys, predicates }: Link): number {
    const [a, b] = parts.map(({ relation }) => estimatedRows(relation));
    // A composite key has no more values than its table has rows.
    const bounds = keys.map(({ columns }) => Math.min(...columns.map(({ id }) => this.tableRows.get(id) as number)));
    const distinct = Math.min(
      keys.reduce((product, key) => product * key.distinct, 1),
      Math.max(1, ...bounds),
    );
    const share = (predicate: Expr): number =>
      keys.length === 0 && isCall(predicate, '=') ? 1 / Math.min(a, b) : selectivity(predicate);
    return predicates.reduce((rows, predicate) => rows * share(predicate), (a * b) / distinct);
  }

  private merge(link: Link): void {
    const [kept, other] = link.parts;
    const equalities = link.keys.map(({ columns }) => this.typer.call('=', ...columns));
    const joined = join('inner', kept.relation, other.relation, allOf([...equalities, ...link.predicates]));
    kept.relation = smallerSideRight(withEstimate(joined, this.resultRows(link)));
    for (const predicate of link.predicates) this.pending.delete(predicate);
    this.parts.delete(other);
    this.claim(kept);
  }
}
