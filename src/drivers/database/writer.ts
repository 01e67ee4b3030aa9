import type { Operation } from '../../exec/operation.js';
import type { Parcel, Stream } from '../../exec/pipeline.js';
import { SluiceError } from '../../values/errors.js';
import type { Field } from '../../values/types.js';
import { ParcelLog } from '../memory/parcel-log.js';
import type { Attachment, Found } from './attachment.js';
import { rowSink } from './row-sink.js';
import type { Connection } from './server.js';
import { Session } from './session.js';
import { id, joined, type Sql, sql } from './sql.js';

/** The rows to write, with a field for each column of the stream. */
export interface Rows {
  readonly operation: Operation;
  readonly stream: Stream;
  readonly fields: readonly Field[];
}

type Load = (table: Sql) => Promise<void>;

/**
 * All rows are computed before the first is sent. So a query that starts again or fails has written nothing, a table
 * can be filled from itself over one connection, and the transaction is short.
 */
async function write(
  attachment: Attachment,
  rows: Rows,
  action: (connection: Connection, load: Load) => Promise<void>,
): Promise<number> {
  const { operation, stream, fields } = rows;
  const { execution } = operation;
  const log = new ParcelLog(execution.environment.tempDir);
  function* chunks(): Generator<Uint8Array> {
    for (const { data, length } of log.parcels()) yield data.subarray(0, length);
  }
  try {
    const sink = rowSink({
      dialect: attachment.server.dialect.name,
      fields: fields.map(({ name, type }) => ({ name, type })),
    });
    for await (const parcel of operation.outputs<Parcel>(stream, sink)) log.append(parcel);
    await attachment.session(execution).close();
    const session = attachment.newSession(execution, 'write');
    const columns = joined(fields.map(({ name }) => id(name)));
    try {
      await session.use((connection) => action(connection, (table) => connection.load(table, columns, chunks())));
      await session.commit();
    } finally {
      await session.close();
    }
    return log.rows;
  } finally {
    log.release();
  }
}

/** Tells how many rows were added. */
export function insertRows(attachment: Attachment, { name, isTransactional }: Found, rows: Rows): Promise<number> {
  if (!isTransactional) {
    const message = `${attachment.fullName(name)} has no transactions, so a failed INSERT could not be undone`;
    throw new SluiceError('UNSUPPORTED', message, { hint: 'Write to an InnoDB table.' });
  }
  return write(attachment, rows, (_, load) => load(id(name.schema, name.name)));
}

/** `parts` are the table's name, perhaps after that of its schema. */
export async function createTable(attachment: Attachment, parts: readonly string[], rows: Rows): Promise<number> {
  const { server } = attachment;
  const columns = joined(rows.fields.map(({ name, type }) => sql`${id(name)} ${server.dialect.columnType(type)}`));
  const target = id(...parts);
  if (server.undoesCreate) {
    return write(attachment, rows, async (connection, load) => {
      await connection.rows(sql`create table ${target} (${columns})`);
      await load(target);
    });
  }
  // The table gets its name only when it is whole.
  const draft = id(...parts.slice(0, -1), `sluice_draft_${crypto.randomUUID().replaceAll('-', '')}`);
  let isDrafted = false;
  try {
    return await write(attachment, rows, async (connection, load) => {
      isDrafted = true;
      await connection.rows(sql`create table ${draft} (${columns})`);
      await connection.rows(sql`start transaction`);
      await load(draft);
      await connection.rows(sql`rename table ${draft} to ${target}`);
    });
  } catch (error) {
    if (isDrafted) await dropDraft(attachment, draft, rows.operation);
    throw error;
  }
}

/** The run may have been stopped, so this session is not one of its own. */
async function dropDraft({ name, server }: Attachment, draft: Sql, { execution }: Operation): Promise<void> {
  const session = new Session(name, server, execution, 'write');
  try {
    await session.use((connection) => connection.rows(sql`drop table if exists ${draft}`));
    await session.commit();
  } catch {
    execution.notify(`the unfinished table ${server.dialect.text(draft)} may be left in ${name}`);
  } finally {
    await session.close();
  }
}
