import { type ColumnInfo, type Cursor, SluiceError } from '../api/index.js';

export type Cells = readonly (string | null)[];

/** A result in bounded memory: its first and last rows, and how many there are. */
export interface Preview {
  readonly columns: readonly ColumnInfo[];
  readonly first: readonly Cells[];
  /** Empty if `first` is all of the result. */
  readonly last: readonly Cells[];
  readonly count: number;
}

const MOST_ROWS_IN_FULL = 1000;
const ROWS_AT_EACH_END = 20;

/** Reads a cursor to its end. If a late value changes a type, the first rows are out of date, and it reads a new one. */
export async function preview(newCursor: () => Cursor<Cells>, mayRepeat = true): Promise<Preview> {
  const cursor = newCursor();
  const first = await cursor.fetch(MOST_ROWS_IN_FULL + 1);
  const columns = await cursor.columns();
  let count = first.length;
  if (count <= MOST_ROWS_IN_FULL) return { columns, first, last: [], count };
  let last = first;
  try {
    for await (const rows of cursor.batches()) {
      count += rows.length;
      last = [...last.slice(-ROWS_AT_EACH_END), ...rows.slice(-ROWS_AT_EACH_END)];
    }
  } catch (error) {
    if (mayRepeat && error instanceof SluiceError && error.code === 'TYPE_CHANGED') return preview(newCursor, false);
    throw error;
  }
  const hasChanged = (await cursor.columns()).some(({ type }, i) => type !== columns[i].type);
  if (mayRepeat && hasChanged) return preview(newCursor, false);
  return { columns, first: first.slice(0, ROWS_AT_EACH_END), last: last.slice(-ROWS_AT_EACH_END), count };
}
