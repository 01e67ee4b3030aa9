import type { FunctionDescriptor, Overload } from '../descriptors.js';
import { SluiceError } from '../errors.js';
import { fallible } from '../functions/define.js';
import type { Text } from '../text.js';
import { DATE, type Exact, type Interval, type SqlType, TIME, TIMESTAMP, TIMESTAMPTZ } from '../types.js';
import { checkedTimestamp, daysOf, SECOND, timeOf, timestampAt } from './micros.js';
import { prepared, zoneOf } from './overloads.js';
import { argumentZone, fixedZone, toInstant, toWallClock, type Zone } from './zones.js';

// The present moment, and moving between instants and wall clocks.

function present(returns: SqlType, read: (now: number, zone: Zone) => Exact): Overload[] {
  const implement: Overload['implement'] = (site) => {
    const value = read(site.settings.now, zoneOf(site));
    return () => value;
  };
  return [{ parameters: [], returns, infallible: true, implement }];
}

function intervalZone({ months, days, micros }: Interval): Zone {
  if (months === 0 && days === 0) return fixedZone(Math.trunc(micros / SECOND));
  throw new SluiceError('INVALID_VALUE', 'an interval used as a time zone cannot have days or months');
}

function conversions(from: 'timestamp' | 'timestamptz', returns: SqlType, convert: typeof toInstant): Overload[] {
  return [
    {
      parameters: ['text', from],
      returns,
      implement: (site) => {
        const zoneNamed = prepared(site, 0, argumentZone);
        return (zone: Text, value: Exact) => checkedTimestamp(convert(value, zoneNamed(zone)));
      },
    },
    fallible(['interval', from], returns, (offset: Interval, value: Exact) =>
      checkedTimestamp(convert(value, intervalZone(offset))),
    ),
  ];
}

export const clockFunctions: readonly FunctionDescriptor[] = [
  {
    names: ['now', 'current_timestamp', 'statement_timestamp', 'transaction_timestamp'],
    summary: 'The instant at which the statement started.',
    example: ["now() > TIMESTAMPTZ '2020-01-01'", 'true'],
    overloads: present(TIMESTAMPTZ, (now) => now),
  },
  {
    names: ['localtimestamp'],
    summary: "The start of the statement, on the session's wall clock.",
    example: ['localtimestamp = now()::timestamp', 'true'],
    overloads: present(TIMESTAMP, toWallClock),
  },
  {
    names: ['current_date', 'today'],
    summary: "Today, in the session's time zone.",
    example: ['current_date = now()::date', 'true'],
    overloads: present(DATE, (now, zone) => daysOf(toWallClock(now, zone))),
  },
  {
    names: ['localtime', 'current_time'],
    summary: "The time of day at which the statement started, in the session's time zone.",
    example: ['localtime = now()::time', 'true'],
    overloads: present(TIME, (now, zone) => timeOf(toWallClock(now, zone))),
  },
  {
    names: ['timezone'],
    summary:
      'AT TIME ZONE: what the clocks of a zone show at an instant, or the instant at which they show a timestamp. ' +
      "As in PostgreSQL, the text '+02' is two hours west of Greenwich; INTERVAL '2 hours' is east.",
    example: ["TIMESTAMPTZ '2024-07-01 12:00Z' AT TIME ZONE 'Europe/Berlin'", '2024-07-01 14:00:00'],
    overloads: [
      ...conversions('timestamptz', TIMESTAMP, toWallClock),
      ...conversions('timestamp', TIMESTAMPTZ, toInstant),
      {
        parameters: ['text', 'date'],
        returns: TIMESTAMP,
        implement: (site) => {
          const [ownZone, zoneNamed] = [zoneOf(site), prepared(site, 0, argumentZone)];
          return (zone: Text, days: number) => toWallClock(toInstant(timestampAt(days, 0), ownZone), zoneNamed(zone));
        },
      },
    ],
  },
];
