import type { ColumnRef, FuncCall, Node } from '@pgsql/types';

// PostgreSQL's tree wraps each node in an object whose one key is the node's kind, and leaves out zeros and falses.

type KeysOf<T> = T extends unknown ? keyof T : never;
export type NodeKind = KeysOf<Node>;
export type Body<Kind extends NodeKind> = Extract<Node, Record<Kind, unknown>>[Kind];

export function kindOf(node: Node): NodeKind {
  return Object.keys(node)[0] as NodeKind;
}

export function bodyOf<Kind extends NodeKind>(node: Node | undefined, kind: Kind): Body<Kind> | undefined {
  return (node as Partial<Record<Kind, Body<Kind>>> | undefined)?.[kind];
}

export function bodiesOf<Kind extends NodeKind>(nodes: readonly Node[] | undefined, kind: Kind): Body<Kind>[] {
  return (nodes ?? []).map((node) => bodyOf(node, kind) as Body<Kind>);
}

export function locationOf(node: Node): number | undefined {
  return (Object.values(node)[0] as { location?: number } | undefined)?.location;
}

export function itemsOf(node: Node | undefined): Node[] {
  return bodyOf(node, 'List')?.items ?? [];
}

export function stringsOf(nodes: readonly Node[] | undefined): string[] {
  return (nodes ?? []).flatMap((node) => bodyOf(node, 'String')?.sval ?? []);
}

export function integerOf(node: Node | undefined): number | undefined {
  const value = bodyOf(node, 'A_Const')?.ival;
  return value && (value.ival ?? 0);
}

export function functionName(call: FuncCall): string {
  return stringsOf(call.funcname).at(-1)?.toLowerCase() ?? '';
}

/** The node as a call of this function. */
export function callOf(node: Node | undefined, name: string): FuncCall | undefined {
  const call = bodyOf(node, 'FuncCall');
  return call && functionName(call) === name ? call : undefined;
}

/** The name of a column reference that has no table before it. */
export function bareName(node: Node | undefined): string | undefined {
  const fields = bodyOf(node, 'ColumnRef')?.fields;
  return fields?.length === 1 ? stringsOf(fields)[0] : undefined;
}

/** The column references anywhere in a part of the tree. */
export function columnReferences(part: unknown): ColumnRef[] {
  if (typeof part !== 'object' || part === null) return [];
  return 'ColumnRef' in part ? [part.ColumnRef as ColumnRef] : Object.values(part).flatMap(columnReferences);
}

export function isWrittenAlike(a: Node, b: Node): boolean {
  const withoutPlaces = (key: string, value: unknown): unknown =>
    /^location$|list_(start|end)$/.test(key) ? undefined : value;
  return JSON.stringify(a, withoutPlaces) === JSON.stringify(b, withoutPlaces);
}

/** A kind of node in words, to refuse it by name: `CreateSeqStmt` is `CREATE SEQ`. */
export function wordsFor(node: Node): string {
  return String(kindOf(node))
    .replace(/(Stmt|Expr|Clause)$/, '')
    .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
    .toUpperCase();
}
