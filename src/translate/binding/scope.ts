import type { Column } from '../../plan/expressions.js';
import { columnsOf, type Relation } from '../../plan/relations.js';
import { SluiceError } from '../../values/errors.js';
import { named, suggestion } from '../../values/names.js';

export interface ScopeColumn {
  /** It carries the name that it has here. */
  readonly column: Column;
  readonly table?: string;
  /** Left out of `*`. */
  readonly isHidden?: boolean;
  /** One side's copy of a USING column: only `t.x` and `t.*` reach it. */
  readonly needsTable?: boolean;
}

/** A relation and the names of its columns. */
export interface Bound {
  readonly relation: Relation;
  readonly columns: readonly ScopeColumn[];
}

/** The result of a query, whose relation has the columns in order and by name. */
export function boundQuery(relation: Relation, table?: string): Bound {
  return { relation, columns: columnsOf(relation).map((column) => ({ column, table })) };
}

/** The columns that an expression can name: those of its own FROM, then those of the queries around it. */
export class Scope {
  private byName: Map<string, ScopeColumn[]> | undefined;

  constructor(
    readonly columns: readonly ScopeColumn[],
    readonly outer?: Scope,
  ) {}

  findOwn(name: string, table?: string): ScopeColumn | undefined {
    if (!this.byName) {
      this.byName = new Map();
      for (const each of this.columns) {
        const lower = each.column.name.toLowerCase();
        this.byName.set(lower, [...(this.byName.get(lower) ?? []), each]);
      }
    }
    const alike = this.byName.get(name.toLowerCase()) ?? [];
    const reachable =
      table === undefined ? alike.filter((each) => !each.needsTable) : named(alike, table, (each) => each.table);
    const shown = reachable.filter((each) => !each.isHidden);
    const found = named(shown.length > 0 ? shown : reachable, name, (each) => each.column.name);
    if (found.length <= 1) return found[0];
    const options = found.flatMap((each) => (each.table ? [`${each.table}.${each.column.name}`] : []));
    const hint =
      new Set(options).size > 1 ? `Write ${options.join(' or ')}.` : 'Give the columns different names with AS.';
    throw new SluiceError('AMBIGUOUS_NAME', `the column name "${name}" is ambiguous`, { hint });
  }

  find(name: string, table?: string): ScopeColumn | undefined {
    const own = this.findOwn(name, table);
    // A table of this FROM hides an outer one of the same name, with all its columns.
    return own || (table !== undefined && this.hasTable(table)) ? own : this.outer?.find(name, table);
  }

  hasTable(table: string): boolean {
    return named(this.columns, table, (each) => each.table).length > 0;
  }

  /** What `*` or `table.*` stands for. */
  star(table?: string): ScopeColumn[] {
    const shown = this.columns.filter((each) => !each.isHidden);
    if (table === undefined) return shown.filter((each) => !each.needsTable);
    const own = named(shown, table, (each) => each.table);
    if (own.length === 0) throw this.unknownTable(table);
    return own;
  }

  unknownColumn(name: string, table?: string, others: readonly string[] = []): SluiceError {
    const candidates =
      table === undefined
        ? this.all()
        : named(this.hasTable(table) ? this.columns : this.all(), table, (each) => each.table);
    if (candidates.length === 0 && table !== undefined) return this.unknownTable(table);
    const names = [
      ...new Set([...candidates.filter((each) => !each.isHidden).map((each) => each.column.name), ...others]),
    ];
    const hint = suggestion(name, names, 'The columns are');
    return new SluiceError('UNKNOWN_NAME', `there is no column "${table === undefined ? name : `${table}.${name}`}"`, {
      hint,
    });
  }

  private unknownTable(table: string): SluiceError {
    const tables = [...new Set(this.all().flatMap((each) => each.table ?? []))];
    return new SluiceError('UNKNOWN_NAME', `there is no table "${table}" in FROM`, {
      hint: suggestion(table, tables, 'The tables are'),
    });
  }

  private all(): ScopeColumn[] {
    return [...this.columns, ...(this.outer?.all() ?? [])];
  }
}
