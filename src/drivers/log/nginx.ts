import { SluiceError } from '../../values/errors.js';
import { INTEGER, type SqlType, TEXT, TIMESTAMPTZ } from '../../values/types.js';
import { columnNames } from '../csv/header.js';
import type { Grammar } from './format.js';
import { Extent, type Step } from './template.js';

const MOST_VARIABLES = 200;
const LONGEST_FORMAT = 8000;
const REQUEST_PARTS = ['method', 'path', 'protocol'];
const COUNTS = /^(status|(body_)?bytes_sent|request_length|connection(_requests)?|pid|(remote|server)_port)$/;
const TEXTS =
  /^(remote_(addr|user|ident)|request(_(id|uri|method))?|host|uri|args|query_string|http_(referer|user_agent))$/;
const WORDS = /^(request_(time|id|method)|msec|time_iso8601|remote_addr|host|scheme|gzip_ratio|ssl_(protocol|cipher))$/;
const LISTS = /^upstream_|x_forwarded_for$/;

const CONFIG_STRING = /#.*|'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|([^\s;]+)|;[\s\S]*/g;
const CONFIG_ESCAPES: Readonly<Record<string, string>> = { t: '\t', '"': '"', "'": "'", '\\': '\\' };

/** The format itself, from a whole directive or from its strings in single quotes. */
function unwrap(pasted: string): string {
  const directive = /^\s*log_format\s+\S+\s+(escape=\w+\s+)?/.exec(pasted)?.[0];
  const strings = directive !== undefined || /^\s*'[\s\S]*'\s*;?\s*$/.test(pasted);
  if (!strings) return pasted.trim().replaceAll('\\t', '\t');
  return [...pasted.slice(directive?.length).matchAll(CONFIG_STRING)]
    .map(([, single, double, bare]) => single ?? double ?? bare ?? '')
    .join('')
    .replace(/\\(.)/g, (written, character) => CONFIG_ESCAPES[character] ?? written);
}

function extentOf(name: string, before: string, after: string): number {
  if (name === 'time_local') return Extent.TIME;
  if (COUNTS.test(name)) return Extent.DIGITS;
  if (before.endsWith('"') && after.startsWith('"')) return Extent.QUOTED;
  if (after === '') return WORDS.test(name) ? Extent.WORD : Extent.REST;
  return LISTS.test(name) ? Extent.LIST : Extent.BARE;
}

/** The matcher has checked counts and times, so that no value can fail these types. */
function typeOf(name: string): SqlType | undefined {
  return name === 'time_local' ? TIMESTAMPTZ : COUNTS.test(name) ? INTEGER : TEXTS.test(name) ? TEXT : undefined;
}

/** Columns are named as the variables, unless `renamed` has another name, or null for none. */
export function nginxGrammar(pasted: string, renamed: Readonly<Record<string, string | null>> = {}): Grammar {
  const format = unwrap(pasted);
  // Variables with nothing between them cannot be told apart, and make one column.
  const pieces = format.split(/((?:\$\w+|\$\{\w+\})+)/);
  if (pieces.length === 1) throw new SluiceError('INVALID_OPTION', 'the log_format has no $variable');
  if (pieces.length > 2 * MOST_VARIABLES + 1 || format.length > LONGEST_FORMAT)
    throw new SluiceError(
      'INVALID_OPTION',
      `a log_format may have ${MOST_VARIABLES} variables and ${LONGEST_FORMAT} characters`,
    );
  const steps: Step[] = pieces[0] === '' ? [] : [{ extent: Extent.NOTHING, literal: pieces[0] }];
  const fields: { name: string; type?: SqlType; step: number; part: number }[] = [];
  for (let i = 1; i < pieces.length; i += 2) {
    const variable = (pieces[i].match(/\w+/g) as string[]).join('_');
    const step = steps.push({ extent: extentOf(variable, pieces[i - 1], pieces[i + 1]), literal: pieces[i + 1] }) - 1;
    const name = Object.hasOwn(renamed, variable) ? renamed[variable] : variable;
    if (name !== null) fields.push({ name, type: typeOf(variable), step, part: 0 });
    if (variable === 'request')
      fields.push(...REQUEST_PARTS.map((name, k) => ({ name, type: TEXT, step, part: k + 1 })));
  }
  const labels = fields.map(({ name }) => name);
  return {
    cutting: { kind: 'template', steps, fields: fields.map(({ step, part }) => ({ step, part })) },
    names: columnNames(labels, labels.length),
    types: fields.map(({ type }) => type),
  };
}
