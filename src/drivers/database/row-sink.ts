import { valueAt } from '../../exec/data/vectors.js';
import { defineSink } from '../../exec/pipeline.js';
import { quoted, SluiceError } from '../../values/errors.js';
import { printed, printedBy, printer } from '../../values/print.js';
import { ByteWriter } from '../../values/text.js';
import { type Field, type SqlType, storageOf, type Value } from '../../values/types.js';
import { IN_UTC } from './literals.js';
import { mysqlLiteral } from './mysql/dialect.js';
import type { Dialect } from './server.js';

type CellWriter = (out: ByteWriter, value: Value) => void;

const CHUNK_BYTES = 1 << 18;
const COPY_ESCAPES: Readonly<Record<number, string>> = { 9: '\\t', 10: '\\n', 13: '\\r', 92: '\\\\' };

function copyCell(type: SqlType): CellWriter {
  const print = printer(type, IN_UTC);
  return (out, value) => {
    if (value === null) out.string('\\N');
    else if (storageOf(type) === 'number') print(out, value as never);
    else {
      const { bytes, start, end } = printedBy(print, value);
      for (let at = start; at < end; at++) {
        const byte = bytes.buffer[at];
        if ((byte <= 13 || byte === 92) && byte in COPY_ESCAPES) out.string(COPY_ESCAPES[byte]);
        else out.byte(byte);
      }
    }
  };
}

function valuesCell({ name, type }: Field): CellWriter {
  return (out, value) => {
    const literal = mysqlLiteral(value, type);
    if (literal === undefined) {
      const text = printed(value, type, IN_UTC);
      throw new SluiceError('INVALID_VALUE', `MySQL cannot hold ${quoted(text)}, in column ${quoted(name)}`, {
        column: name,
        value: text,
      });
    }
    out.string(literal);
  };
}

/** Writes rows as a server loads them: as COPY's text, or as tuples for VALUES with a comma before each. */
export const rowSink = defineSink(
  'rows for a database',
  (spec: { dialect: Dialect['name']; fields: readonly Field[] }, context) => {
    const isCopy = spec.dialect === 'postgres';
    const [before, between, after] = isCopy ? ['', '\t', '\n'] : [',(', ',', ')'];
    const writers = spec.fields.map((field) => (isCopy ? copyCell(field.type) : valuesCell(field)));
    const out = new ByteWriter();
    let rows = 0;
    const flush = (): void => {
      if (rows > 0) context.emitParcel(out.written(), rows);
      out.clear();
      rows = 0;
    };
    return {
      push(batch) {
        const vectors = batch.vectors();
        for (let row = 0; row < batch.count; row++) {
          for (let i = 0; i < writers.length; i++) {
            out.string(i === 0 ? before : between);
            writers[i](out, valueAt(vectors[i], row, spec.fields[i].type));
          }
          out.string(after);
          rows++;
          if (out.end >= CHUNK_BYTES) flush();
        }
      },
      endTask: flush,
    };
  },
);
