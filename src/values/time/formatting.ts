import type { FunctionDescriptor, Overload } from '../descriptors.js';
import { quoted, SluiceError } from '../errors.js';
import { constantText, fallible } from '../functions/define.js';
import { type ByteWriter, beginText, endText, type Text } from '../text.js';
import { DATE, type Exact, type SqlType, TEXT, TIMESTAMP, TIMESTAMPTZ } from '../types.js';
import { outOfRange } from './calendar.js';
import { checkedTimestamp, roundToEven, SECOND, SECONDS_PER_DAY, timestampAt } from './micros.js';
import { prepared, zoneOf } from './overloads.js';
import { formatKind, PatternReader } from './pattern.js';
import { type Element, strftimeElements, templateElements } from './pattern-syntax.js';
import { intervalWriter, timestampWriter } from './pattern-writer.js';
import { UTC, type Zone } from './zones.js';

// Functions between text and time, by a pattern.

type MakeWriter = (elements: Element[], zone: Zone) => (out: ByteWriter, value: never) => void;

const WRITERS = {
  timestamp: (elements) => timestampWriter(elements),
  timestamptz: timestampWriter,
  date: (elements) => {
    const write = timestampWriter(elements);
    return (out, days: number) => write(out, timestampAt(days, 0));
  },
  time: (elements) => {
    const write = intervalWriter(elements);
    return (out, micros: number) => write(out, { months: 0, days: 0, micros });
  },
  interval: intervalWriter,
} satisfies Record<string, MakeWriter>;

function writing(kind: keyof typeof WRITERS, elementsOf: (pattern: string) => Element[], patternAt: 0 | 1): Overload {
  const makeWriter: MakeWriter = WRITERS[kind];
  return {
    parameters: patternAt === 0 ? ['text', kind] : [kind, 'text'],
    returns: TEXT,
    implement: (site) => {
      const writerOf = prepared(site, patternAt, (pattern) => makeWriter(elementsOf(pattern), zoneOf(site)));
      const format = (value: never, pattern: Text): Text | null => {
        // As in PostgreSQL, to_char has no result for an empty template.
        if (elementsOf === templateElements && pattern.start === pattern.end) return null;
        writerOf(pattern)(beginText(), value);
        return endText();
      };
      return patternAt === 0 ? (pattern: Text, value: never) => format(value, pattern) : format;
    },
  };
}

function refuse(text: Text, pattern: Text): never {
  const value = text.toString();
  throw new SluiceError(
    'INVALID_VALUE',
    `${quoted(value)} is not a valid date or time of the form ${quoted(pattern.toString())}`,
    { value },
  );
}

function strptime(onMismatch: (text: Text, format: Text) => null): Overload {
  return {
    parameters: ['text', 'text'],
    returns: (site) =>
      formatKind(constantText(site, 1)?.toString() ?? '') === 'timestamptz' ? TIMESTAMPTZ : TIMESTAMP,
    implement: (site, result) => {
      const readerOf = prepared(site, 1, (format) => {
        if (result.kind === 'timestamp' && formatKind(format) === 'timestamptz') {
          throw new SluiceError(
            'INVALID_VALUE',
            `the format ${quoted(format)} has a time zone, so it must be a constant`,
          );
        }
        return new PatternReader(strftimeElements(format), 'strptime');
      });
      return (text: Text, format: Text) => readerOf(format).read(text, UTC) ?? onMismatch(text, format);
    },
  };
}

function byTemplate(
  returns: SqlType,
  read: (reader: PatternReader, text: Text, zone: Zone) => Exact | undefined,
): Overload {
  return {
    parameters: ['text', 'text'],
    returns,
    implement: (site) => {
      const zone = zoneOf(site);
      const readerOf = prepared(site, 1, (template) => new PatternReader(templateElements(template), 'template'));
      return (text: Text, template: Text) => read(readerOf(template), text, zone) ?? refuse(text, template);
    },
  };
}

const SECONDS_FROM_1970_TO_2000 = 946_684_800;

/** PostgreSQL counts from 2000 before it rounds, which decides the last microsecond. */
function fromEpoch(seconds: number): Exact {
  const micros = roundToEven((seconds - SECONDS_FROM_1970_TO_2000) * SECOND);
  if (!Number.isFinite(micros)) throw outOfRange('timestamp');
  const days = SECONDS_FROM_1970_TO_2000 / SECONDS_PER_DAY;
  return checkedTimestamp(timestampAt(days, micros));
}

const SAMPLE = "TIMESTAMP '2024-03-05 14:30:00'";

export const formattingFunctions: readonly FunctionDescriptor[] = [
  {
    names: ['to_char'],
    summary: "A date, time, timestamp or interval as text, by one of PostgreSQL's patterns.",
    example: [`to_char(${SAMPLE}, 'FMDay, DD Mon YYYY HH12:MI am')`, 'Tuesday, 05 Mar 2024 02:30 pm'],
    overloads: (['timestamp', 'timestamptz', 'date', 'time', 'interval'] as const).map((kind) =>
      writing(kind, templateElements, 1),
    ),
  },
  {
    names: ['to_timestamp'],
    summary: "The instant some seconds after 1970, or the one that a text names by one of PostgreSQL's patterns.",
    example: ["to_timestamp('05 Mar 2024 14:30', 'DD Mon YYYY HH24:MI')", '2024-03-05 14:30:00+00'],
    overloads: [
      fallible(['double'], TIMESTAMPTZ, fromEpoch),
      byTemplate(TIMESTAMPTZ, (reader, text, zone) => reader.read(text, zone)),
    ],
  },
  {
    names: ['to_date'],
    summary: "The date that a text names, by one of PostgreSQL's patterns.",
    example: ["to_date('05.03.2024', 'DD.MM.YYYY')", '2024-03-05'],
    overloads: [byTemplate(DATE, (reader, text) => reader.readDate(text))],
  },
  {
    names: ['strftime'],
    summary: 'A date, time or timestamp as text, by a format of % codes, which may also come first.',
    example: [`strftime(${SAMPLE}, '%d/%b/%Y %H:%M')`, '05/Mar/2024 14:30'],
    overloads: ([1, 0] as const).flatMap((formatAt) =>
      (['timestamp', 'timestamptz', 'date', 'time'] as const).map((kind) => writing(kind, strftimeElements, formatAt)),
    ),
  },
  {
    names: ['strptime'],
    summary: 'The timestamp that a text names, by a format of % codes. With %z, %Z or %s it is a timestamptz.',
    example: ["strptime('03/05/2024 2:30 PM', '%m/%d/%Y %I:%M %p')", '2024-03-05 14:30:00'],
    overloads: [strptime(refuse)],
  },
  {
    names: ['try_strptime'],
    summary: 'As strptime, but NULL for a text that does not fit.',
    example: ["try_strptime('30.02.2024', '%d.%m.%Y') IS NULL", 'true'],
    overloads: [strptime(() => null)],
  },
];
