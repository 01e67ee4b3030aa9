export type { Parameters } from '../translate/binding/binder.js';
export { type ErrorCode, SluiceError } from '../values/errors.js';
export { type ColumnInfo, Cursor, type Row } from './cursor.js';
export { Database, open } from './database.js';
export type { ExportOptions } from './export.js';
export type { OpenOptions, QueryOptions } from './options.js';
