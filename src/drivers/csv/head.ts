import { SluiceError } from '../../values/errors.js';
import { ENCODING_HINT, firstInvalidLine } from '../text/encoding.js';
import type { CsvInput, CsvOptions } from './layout.js';
import { countLines, nextLine, previousLine } from './lines.js';
import type { Piece } from './rows.js';

/** The first bytes of a file, from where its table may start. */
export interface Head extends Piece {
  /** Named by a first line such as `sep=;`. */
  readonly statedDelimiter?: string;
  /** The first line opens a Markdown code block. */
  readonly isFenced: boolean;
  /** Lines of comment were passed over, or fill the whole head. */
  readonly comments: 'none' | 'passed' | 'endless';
}

const BYTE_ORDER_MARK = 0xefbbbf;
const LONGEST_DIRECTIVE = 32;

/** Reads up to `length` bytes of the file's first `size`, and passes over the lines that cannot be the table's. */
export function readHead(input: CsvInput, size: number, length: number, options: CsvOptions): Head {
  const isLast = length >= size;
  const bytes = input.read(0, Math.min(length, size));
  const buffer = bytes.buffer;
  // A line that is cut short may end in half a character.
  const end = isLast ? size : previousLine(buffer, length);
  let start = end >= 3 && buffer.readUIntBE(0, 3) === BYTE_ORDER_MARK ? 3 : 0;
  checkEncoding(input, buffer, end, options.on_error === 'skip' ? 0 : end);
  for (let line = 0; line < (options.skip ?? 0) && start < end; line++) start = nextLine(buffer, start, end);

  const opening = buffer.toString('utf8', start, Math.min(start + LONGEST_DIRECTIVE, end));
  const isStated = opening.toLowerCase().includes('sep=');
  const statedDelimiter = isStated ? /^"?sep=([^\r\n"])"?(?:\1*|[,;]*)(?:[\r\n]|$)/i.exec(opening)?.[1] : undefined;
  const isFenced = opening.startsWith('```') && /^```\w*[\r\n]/.test(opening);
  if (statedDelimiter !== undefined || isFenced) start = nextLine(buffer, start, end);
  const head = { bytes, position: 0, start, end, isLast, statedDelimiter, isFenced, comments: 'none' } as const;
  return mayHaveTitles(options) && !options.comment ? passComments(head) : head;
}

/** Whether the options leave it open where the table starts. */
export function mayHaveTitles({ skip, header }: CsvOptions): boolean {
  return skip === undefined && header !== false;
}

/** Passes over a block of `# …` or `##…` lines, which may be long, up to its last: that one may be the header. */
function passComments(head: Head): Head {
  const { buffer } = head.bytes;
  let last = head.start;
  for (let at = last; at < head.end; at = nextLine(buffer, at, head.end)) {
    if (!['# ', '##'].includes(buffer.toString('latin1', at, at + 2))) {
      return last === head.start ? head : { ...head, start: last, comments: 'passed' };
    }
    last = at;
  }
  return { ...head, comments: 'endless' };
}

/** Refuses bytes before `validTo` that are not text. */
export function checkEncoding(
  { name: file, encoding = 'UTF-8' }: CsvInput,
  buffer: Buffer,
  end: number,
  validTo: number,
): void {
  // ASCII letters in UTF-16 are valid UTF-8, with a zero byte beside each.
  const hasZeros =
    end >= 4 && (buffer[0] === 0) !== (buffer[1] === 0) && (buffer[0] + buffer[2] === 0 || buffer[1] + buffer[3] === 0);
  const at = hasZeros ? 0 : firstInvalidLine(buffer, 0, validTo, true);
  if (at < 0) return;
  const line = countLines(buffer, at) + 1;
  throw new SluiceError('BAD_ROW', `line ${line} of ${file} is not ${encoding} text`, {
    file,
    line,
    hint: ENCODING_HINT,
  });
}
