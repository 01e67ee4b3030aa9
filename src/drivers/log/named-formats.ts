import { INTEGER, type SqlType, TEXT } from '../../values/types.js';
import type { Grammar } from './format.js';
import { nginxGrammar } from './nginx.js';

const COMMON = '$remote_addr $remote_ident $remote_user [$time_local] "$request" $status $body_bytes_sent';
const COMBINED = `${COMMON} "$http_referer" "$http_user_agent"`;
const ACCESS_NAMES = {
  remote_addr: 'ip',
  remote_ident: 'ident',
  remote_user: 'user',
  time_local: 'time',
  request: null,
  body_bytes_sent: 'bytes',
  http_referer: 'referer',
  http_user_agent: 'agent',
};

// Each pattern is anchored, and each repeat in it is bounded or ends at a character that it cannot take.

const CLOCK = String.raw`\d\d:\d\d:\d\d(?:[.,]\d{1,9})?`;
const ISO_TIME = String.raw`\d{4}-\d\d-\d\d[T ]${CLOCK}(?:Z|[-+]\d\d(?::?\d\d)?)?`;
const YEARLESS_TIME = String.raw`(?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec) [ \d]?\d ${CLOCK}`;
const dashOr = (name: string, value = String.raw`\S+`): string => `(?:-|(?<${name}>${value}))`;
const STRUCTURED_DATA = String.raw`(?:\[(?:[^\]"]|"(?:[^"\\]|\\.){0,4096}"){1,4096}\]){1,64}`;

const SYSLOG = [
  String.raw`^(?:<(?<priority>\d{1,3})>)?(?<time>${YEARLESS_TIME}|${ISO_TIME.replace('[T ]', 'T')}) (?<host>\S*[^\s:])` +
    String.raw`(?: {1,2}(?<app>[^\s:\[]+)(?:\[(?<pid>[^\]\s]{1,128})\])?:(?= |$))?(?: (?<message>.*))?$`,
  String.raw`^<(?<priority>\d{1,3})>1 ${dashOr('time', ISO_TIME)} ${['host', 'app', 'pid', 'msgid'].map((name) => dashOr(name)).join(' ')} ` +
    String.raw`${dashOr('data', STRUCTURED_DATA)}(?: \ufeff?(?<message>.*))?$`,
];

const STAMP = String.raw`^\[?(?<time>${ISO_TIME}|\d\d/\d\d/\d\d ${CLOCK}|${CLOCK})\]?`;
const GAP = ' {1,40}(?:- {1,40})?';
const LEVEL = String.raw`\[?(?<level>TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|SEVERE|FATAL|CRITICAL)(?: {0,8}\]|:)?`;
const THREAD = String.raw`\[ {0,40}(?<thread>[^\s\]](?:[^\n]{0,200}?))\]`;
const LOGGER = String.raw`(?<logger>[\w.$]{1,200})(?::\d{1,6})?`;
const MESSAGE = `(?:${GAP}(?:${LOGGER}(?: {1,60}-| {0,60}:)(?: |$))?(?<message>.*))?$`;

const LOG4J = [
  String.raw`${STAMP}${GAP}${LEVEL}(?: \d{1,10} ---(?: \[[^\]\s]{1,100}\](?= \[))?)?(?:${GAP}${THREAD})?${MESSAGE}`,
  `${STAMP}${GAP}${THREAD}${GAP}${LEVEL}${MESSAGE}`,
  `${STAMP} - ${LOGGER} - ${LEVEL} -(?: (?<message>.*))?$`,
];

function builtIn(sources: readonly string[], columns: Readonly<Record<string, SqlType | undefined>>): Grammar {
  const names = Object.keys(columns);
  return { cutting: { kind: 'patterns', sources, names, isBuiltIn: true }, names, types: Object.values(columns) };
}

/** In the order in which they are tried on a sample. `keys` finds the keys in it. */
export const NAMED_FORMATS: Readonly<Record<string, (keys: () => readonly string[]) => Grammar>> = {
  combined: () => nginxGrammar(COMBINED, ACCESS_NAMES),
  common: () => nginxGrammar(COMMON, ACCESS_NAMES),
  vhost_combined: () => nginxGrammar(`$host:$server_port ${COMBINED}`, { ...ACCESS_NAMES, server_port: 'port' }),
  log4j: () => ({
    ...builtIn(LOG4J, { time: undefined, level: TEXT, thread: TEXT, logger: TEXT, message: TEXT }),
    start: { source: STAMP, isBuiltIn: true },
  }),
  syslog: () =>
    builtIn(SYSLOG, {
      time: undefined,
      host: TEXT,
      app: TEXT,
      pid: undefined,
      message: TEXT,
      priority: INTEGER,
      msgid: TEXT,
      data: TEXT,
    }),
  logfmt: (keys) => ({ cutting: { kind: 'logfmt' }, names: keys(), types: [] }),
};
