import type { CallSite, FunctionDescriptor } from '../descriptors.js';
import { quoted, unsupported } from '../errors.js';
import { partPrinter, printed, printedBy } from '../print.js';
import { textOf } from '../text.js';
import { TEXT, type Value } from '../types.js';
import { invalidArgument, limitSize } from './define.js';

const SPECIFIER = /%(?:%|(?:(\d+)\$)?(-*)(\d*)(.?))/gs;

function asLiteral(value: string): string {
  return `${value.includes('\\') ? 'E' : ''}'${value.replace(/['\\]/g, '$&$&')}'`;
}

function formatter({ types, settings }: CallSite) {
  const printers = types.map((type) => partPrinter(type, settings));
  return (...values: Value[]) => {
    if (values[0] === null) return null;
    const template = String(values[0]);
    let index = 0;
    let size = 0;
    const fill = (specifier: string, position: string | undefined, minus: string, width: string, kind: string) => {
      if (specifier === '%%') return '%';
      if (kind === 'I' || kind === '*') throw unsupported(`${specifier} in format`);
      if (kind !== 's' && kind !== 'L') {
        invalidArgument(`format does not know ${quoted(specifier)}`, 'Write %s for a value and %% for a percent sign.');
      }
      index = position ? Number(position) : index + 1;
      if (index < 1 || index >= values.length)
        invalidArgument(`${quoted(template)} has no argument ${index} to format`);
      const text = values[index] === null ? undefined : printedBy(printers[index], values[index]).toString();
      const shown = kind === 's' ? (text ?? '') : text === undefined ? 'NULL' : asLiteral(text);
      size += Math.max(shown.length, Number(width));
      limitSize('format', size);
      const spaces = width ? ' '.repeat(Math.max(Number(width) - [...shown].length, 0)) : '';
      return minus ? shown + spaces : spaces + shown;
    };
    return textOf(template.replace(SPECIFIER, fill));
  };
}

export const formatFunctions: readonly FunctionDescriptor[] = [
  {
    names: ['format'],
    summary: 'Fills a template: `%s` is a value, `%L` one as an SQL literal, `%2$s` the second, `%-8s` one padded.',
    example: [`format('%s of %s', 3, 10)`, '3 of 10'],
    overloads: [
      { parameters: ['text'], returns: TEXT, implement: formatter },
      { parameters: ['text', 'any'], variadic: true, returns: TEXT, takesNulls: true, implement: formatter },
    ],
  },
  {
    names: ['quote_literal'],
    summary: 'A value as an SQL string literal.',
    example: [`quote_literal('it''s')`, `'it''s'`],
    overloads: [
      {
        parameters: ['any'],
        returns: TEXT,
        infallible: true,
        implement:
          ({ types, settings }) =>
          (value: Value) =>
            textOf(asLiteral(printed(value, types[0], settings))),
      },
    ],
  },
];
