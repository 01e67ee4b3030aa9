import { TRIMMED_DECIMAL } from './coercion.js';
import { quoted, SluiceError } from './errors.js';
import { decimal, listOf, MAX_DIGITS, type SimpleKind, type SqlType } from './types.js';

const SPELLINGS: Readonly<Record<Exclude<SimpleKind, 'unknown'>, string>> = {
  boolean: 'boolean,bool',
  integer: 'integer,int,int2,int4,int8,smallint,bigint,tinyint',
  double: 'double,double precision,float,float4,float8,real',
  text: 'text,varchar,character varying,char,character,bpchar,string,name,uuid,inet,cidr',
  date: 'date',
  time: 'time',
  timestamp: 'timestamp,datetime,timestamp without time zone',
  timestamptz: 'timestamptz,timestamp with time zone',
  interval: 'interval',
  json: 'json,jsonb',
  bytea: 'bytea,blob',
};

/** The type with this name. For a decimal, `modifiers` are its precision and scale. */
export function typeNamed(name: string, modifiers: readonly number[] = []): SqlType {
  const lower = name.toLowerCase();
  if (lower === 'decimal' || lower === 'numeric') {
    const [precision, scale = 0] = modifiers;
    if (precision === undefined) return TRIMMED_DECIMAL;
    if (precision >= 1 && scale >= 0 && scale <= Math.min(precision, MAX_DIGITS)) return decimal(scale);
    throw new SluiceError(
      'UNSUPPORTED',
      `${name}(${modifiers}) is not supported: the scale must be from 0 to the precision, and at most ${MAX_DIGITS}`,
    );
  }
  const kind = Object.entries(SPELLINGS).find(([, spellings]) => spellings.split(',').includes(lower))?.[0];
  if (kind) return { kind: kind as SimpleKind };
  const hint = `The types are decimal, ${Object.keys(SPELLINGS).join(', ')} and lists of them.`;
  throw new SluiceError('UNKNOWN_NAME', `there is no type ${quoted(name)}`, { hint });
}

/** A type as it is written in an option, such as `decimal(10,2)` or `text[]`. */
export function parseType(written: string): SqlType {
  const text = written.trim();
  if (text.endsWith('[]')) return listOf(parseType(text.slice(0, -2)));
  const [, name = text, modifiers] = /^([^(]*[^( ]) *\(([\d, ]+)\)$/.exec(text) ?? [];
  return typeNamed(name, modifiers?.split(',').map(Number));
}
