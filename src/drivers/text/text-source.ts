import { type Execution, Restart } from '../../exec/execution.js';
import type { ReadableTable } from '../../exec/operation.js';
import { type Feed, type Sample, type Stream, streamOf } from '../../exec/pipeline.js';
import type { TableField } from '../../plan/catalog.js';
import type { Scan } from '../../plan/relations.js';
import { quoted, SluiceError } from '../../values/errors.js';
import { INTEGER, isExact, TEXT, typeName } from '../../values/types.js';
import type { Input } from '../bytes/input.js';
import { type FieldType, fieldNotice, isSettled, mergeFields, readAlike, shareNotation } from './field-type.js';
import { withKeys } from './keys.js';
import { faultError, lineAt } from './lines.js';
import {
  HIDDEN_COLUMNS,
  type Range,
  type RangeReport,
  rangeSource,
  type ScanSpec,
  type TextColumn,
  type TextFile,
} from './range-reader.js';
import { guessedRanges, type SurveyedRange, surveyRanges } from './survey.js';

/** What a sample has shown of some files of one table. */
export interface TextLayout {
  readonly cursor: string;
  readonly label: string;
  readonly files: readonly TextFile[];
  readonly columns: readonly TextColumn[];
  readonly averageRowBytes: number;
  readonly notices: readonly string[];
  /** For what a sample cannot decide: it runs before the first scan, and gives the layout to go by. */
  readonly settle?: (source: TextSource, execution: Execution) => Promise<TextLayout>;
}

const SAMPLE_PIECE_ROWS = 16;
/** A whole number with more digits is certainly past 2^53. */
const DIGITS_A_DOUBLE_MAY_HOLD = 16;

/** All that is known of a text table. It starts from a sample, and learns from each scan and survey. */
export class TextSource {
  /** The columns whose fields have been tried on every row. */
  private confirmed = new Set<number>();
  private exactRanges: readonly SurveyedRange[] | undefined;
  /** A scan has run from guessed starts to the end. */
  private hasTrueSeams = false;
  private hasWrongGuess = false;
  private snapshot: ReadableTable | undefined;

  constructor(public layout: TextLayout) {}

  /** The table as it is known now. A plan keeps to the one it was made from. */
  table(): ReadableTable {
    const { layout } = this;
    this.snapshot ??= {
      cursor: layout.cursor,
      label: layout.label,
      estimatedRows: bytesIn(layout.files) / Math.max(1, layout.averageRowBytes),
      fields: [
        ...layout.columns.map((column) => this.describe(column)),
        ...HIDDEN_COLUMNS.map((name) => ({ name, type: name === '_line' ? INTEGER : TEXT, hidden: true })),
      ],
      read: (scan, { execution }) => this.read(layout, scan, execution),
      confirmTypes: async (fields, execution) => {
        if (layout.settle) throw this.settling();
        const ranges = this.exactRanges;
        await this.survey(execution, fields, !this.hasTrueSeams);
        const wasMisled = this.exactRanges !== ranges && this.hasWrongGuess;
        if (this.layout !== layout || wasMisled) throw new Restart(() => this.conflictSince(layout, fields));
        for (const notice of noticesOf(layout, fields)) execution.notify(notice);
      },
    };
    return this.snapshot;
  }

  /** Some record that has not been read may have a key that is no column yet. */
  get mayGainColumns(): boolean {
    return !this.hasTrueSeams && !this.exactRanges && this.layout.files.some(({ keys }) => keys);
  }

  /** Tries these columns on every row and widens them, and finds all keys and where each range really begins. */
  async survey(execution: Execution, columns: readonly number[], needsRanges = false): Promise<void> {
    const { layout } = this;
    const open = columns.filter(
      (index) => index < layout.columns.length && !this.confirmed.has(index) && !isSettled(layout.columns[index].field),
    );
    if (open.length === 0 && (!needsRanges || this.exactRanges)) return;
    const fields = layout.columns.map(({ field }) => field);
    const ranges: SurveyedRange[] = [];
    const newKeys = new Map<number, Set<string>>();
    const all = this.rangesFor(layout, execution);
    for await (const range of surveyRanges(execution, scanOf(layout, open), all)) {
      this.hasWrongGuess ||= range.wasMisguessed;
      ranges.push({ ...range, report: { ...range.report, fields: undefined, newKeys: undefined } });
      for (const key of range.report.newKeys ?? [])
        newKeys.set(range.file, (newKeys.get(range.file) ?? new Set<string>()).add(key));
      for (const [i, index] of open.entries())
        fields[index] = mergeFields(fields[index], range.report.fields?.[i] as FieldType);
    }
    // After a fault the rest stays guessed; a scan stops at that fault anyway.
    if (this.layout.files === layout.files) {
      if (newKeys.size > 0) this.adopt(withKeys(this.layout, newKeys));
      this.exactRanges = [...ranges, ...(all.slice(ranges.length) as SurveyedRange[])];
    }
    // A value that fitted before was not looked at closely, so a field that has changed is not confirmed yet.
    const changed = this.widen(fields);
    for (const index of open) if (!changed.includes(index)) this.confirmed.add(index);
  }

  private widen(fields: readonly FieldType[]): number[] {
    const { columns } = this.layout;
    const merged = shareNotation(columns.map(({ field }, i) => mergeFields(field, fields[i] ?? field)));
    const changed = columns.flatMap(({ field }, i) => (readAlike(field, merged[i]) ? [] : [i]));
    if (changed.length > 0)
      this.adopt({ ...this.layout, columns: columns.map(({ name }, i) => ({ name, field: merged[i] })) });
    for (const index of changed) this.confirmed.delete(index);
    return changed;
  }

  private adopt(layout: TextLayout): void {
    if (layout.files !== this.layout.files) {
      this.exactRanges = undefined;
      this.hasTrueSeams = false;
      this.confirmed = new Set();
    }
    this.layout = layout;
    this.snapshot = undefined;
  }

  private settling(): Restart {
    return new Restart(async (execution) => {
      const { settle } = this.layout;
      if (settle) this.adopt(await settle(new TextSource({ ...this.layout, settle: undefined }), execution));
      return undefined;
    });
  }

  private rangesFor(layout: TextLayout, execution: Execution): readonly Range[] {
    const exact = layout.files === this.layout.files ? this.exactRanges : undefined;
    return exact ?? guessedRanges(layout.files, execution.environment.tuning.rangeBytes);
  }

  private async read(layout: TextLayout, scan: Scan, execution: Execution): Promise<Stream> {
    if (layout.settle) throw this.settling();
    const spec = { ...scanOf(layout, scan.fields), isSurvey: false };
    if (spec.columns.includes('_line')) await this.survey(execution, [], true);
    for (const notice of noticesOf(layout, scan.fields)) execution.notify(notice);
    return streamOf(scan.columns, rangeSource(spec), this.feed(layout, scan.fields, execution));
  }

  private feed(layout: TextLayout, fields: readonly number[], execution: Execution): Feed<Range> {
    const all = this.rangesFor(layout, execution);
    const bytes = bytesIn(layout.files);
    let ranges = all;
    let expectedStart = 0;
    const restart = (): Restart =>
      new Restart(async (surveying) => {
        await this.survey(surveying, fields, true);
        return this.conflictSince(layout, fields);
      });
    execution.statistics.bytesToRead += bytes;
    return {
      bytes,
      tasks: () => ranges,
      confirm: async (range, report: RangeReport | undefined, isDone) => {
        if (!report) return;
        if (!range.isExact && report.start !== expectedStart) throw restart();
        if (!isDone) return;
        if (report.newKeys) throw restart();
        if (report.hasMisfit) {
          if (this.layout === layout) for (const index of fields) this.confirmed.delete(index);
          throw restart();
        }
        if (report.fault) throw await faultError(layout.files[range.file].input, report.fault);
        expectedStart = report.end;
        execution.statistics.bytesRead += report.end - report.start;
        if (range !== all.at(-1) || ranges !== all || this.layout !== layout) return;
        this.hasTrueSeams = true;
        for (const index of fields) this.confirmed.add(index);
      },
      sample: (count) => samplePieces(all, count, SAMPLE_PIECE_ROWS * layout.averageRowBytes),
      skip: async (rows) => {
        if (rows * layout.averageRowBytes < execution.environment.tuning.rangeBytes) return 0;
        let skipped = 0;
        for await (const range of surveyRanges(execution, scanOf(layout, []), all)) {
          const isLastToSkip = range.report.fault || range.report.newKeys || skipped + range.report.rows > rows;
          ranges = isLastToSkip ? [range, ...ranges.slice(1)] : ranges.slice(1);
          if (isLastToSkip) break;
          skipped += range.report.rows;
        }
        return skipped;
      },
    };
  }

  /** The error for a cursor that has handed out rows of these columns as they were read before. */
  private async conflictSince(before: TextLayout, fields: readonly number[]): Promise<SluiceError | undefined> {
    const index = fields.find(
      (i) => i < before.columns.length && !keepsValues(before.columns[i].field, this.layout.columns[i].field),
    );
    if (index === undefined) return undefined;
    const { name, field } = this.layout.columns[index];
    const { file, value = '', offset = 0 } = field.witness ?? {};
    const input = this.inputNamed(file);
    const line = await lineAt(input, offset);
    const type = typeName(field.type);
    const message = `${input.name}, line ${line}: ${quoted(value)} makes the column ${quoted(name)} ${type}, but rows have been handed out with it as ${typeName(before.columns[index].field.type)}`;
    return new SluiceError('TYPE_CHANGED', message, {
      file: input.name,
      line,
      column: name,
      value,
      hint: `Read the file with types => {'${name}': '${type}'}.`,
    });
  }

  private inputNamed(name: string | undefined): Input {
    const { files } = this.layout;
    return (files.find(({ input }) => input.name === name) ?? files[0]).input;
  }

  private describe({ name, field }: TextColumn): TableField {
    const { madeText } = field;
    const typeNote =
      madeText &&
      (async (): Promise<string> => {
        const line = await lineAt(this.inputNamed(madeText.file), madeText.offset);
        return `The column ${quoted(name)} is text because of ${quoted(madeText.value)} on line ${line} of ${madeText.file}.`;
      });
    return {
      name,
      type: field.type,
      typeNote,
      isSettled: isSettled(field),
      isWide:
        isExact(field.type) &&
        Math.min(field.evidence.pointDigits, field.evidence.commaDigits) > DIGITS_A_DOUBLE_MAY_HOLD,
    };
  }
}

function bytesIn(files: readonly TextFile[]): number {
  return files.reduce((sum, { dataStart, dataEnd }) => sum + dataEnd - dataStart, 0);
}

function scanOf({ files, columns }: TextLayout, fields: readonly number[]): Omit<ScanSpec, 'isSurvey'> {
  return {
    files,
    columns: fields.map((index) =>
      index < columns.length ? { ...columns[index], index } : HIDDEN_COLUMNS[index - columns.length],
    ),
  };
}

function noticesOf({ notices, columns }: TextLayout, fields: readonly number[]): string[] {
  return [
    ...notices,
    ...fields.flatMap((index) => (columns[index] && fieldNotice(columns[index].field, columns[index].name)) ?? []),
  ];
}

/** Whether a value that was read one way is the same value the other way, as when an integer becomes a decimal. */
function keepsValues(before: FieldType, after: FieldType): boolean {
  if (before.type.kind === 'unknown' || readAlike(before, after)) return true;
  return (before.type.kind === 'text') === (after.type.kind === 'text');
}

function samplePieces(ranges: readonly Range[], count: number, pieceBytes: number): Sample<Range> {
  const perRange = Math.ceil(count / ranges.length);
  const tasks = ranges.flatMap(({ file, start, end, isExact }, index) => {
    if (index % Math.ceil(ranges.length / count) !== 0 || end <= start) return [];
    const stride = Math.max(pieceBytes, (end - start) / perRange);
    return Array.from({ length: Math.ceil((end - start) / stride) }, (_, i) => {
      const from = start + Math.floor(i * stride);
      return {
        index,
        task: { file, start: from, end: Math.min(end, Math.ceil(from + pieceBytes)), isExact: isExact && i === 0 },
      };
    });
  });
  return { tasks, bytes: tasks.reduce((sum, { task }) => sum + task.end - task.start, 0) };
}
