import { type Execution, Restart } from '../../exec/execution.js';
import type { ReadableTable } from '../../exec/operation.js';
import { type Feed, type Resource, type Sample, type Stream, streamOf } from '../../exec/pipeline.js';
import type { TableField } from '../../plan/catalog.js';
import type { Relation, Scan } from '../../plan/relations.js';
import type { Typer } from '../../plan/typing.js';
import { quoted, SluiceError } from '../../values/errors.js';
import { INTEGER, isExact, TEXT, typeName } from '../../values/types.js';
import type { Input } from '../bytes/input.js';
import {
  borrowsNotation,
  type FieldType,
  fieldNotice,
  isSettled,
  mergeFields,
  readAlike,
  shareNotation,
} from './field-type.js';
import { excludedBy } from './file-filter.js';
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
import { type Skipping, skippedNotice, writeRejects } from './rejects.js';
import { bytesIn, guessedRanges, rejectsIn, type SurveyedRange, surveyRanges } from './survey.js';

/** What a sample has shown of some files of one table. */
export interface TextLayout {
  readonly cursor: string;
  readonly label: string;
  readonly files: readonly TextFile[];
  readonly columns: readonly TextColumn[];
  readonly averageRowBytes: number;
  readonly notices: readonly string[];
  /** The reader and the options that say what was detected. */
  readonly detected?: { readonly reader: string; readonly options: Readonly<Record<string, unknown>> };
  readonly skipping?: Skipping;
  /** For what a sample cannot decide: it runs before the first scan, and gives the layout to go by. */
  readonly settle?: (source: TextSource, execution: Execution) => Promise<TextLayout>;
}

/** The call of a reader that a table comes of. */
export interface Origin {
  /** The layout for when a stream does not end as its head suggested. */
  copiedLayout(): Promise<TextLayout>;
  /** The call as SQL, with what was detected written out. */
  call(layout: TextLayout): string | undefined;
}

export interface TextTable extends ReadableTable {
  call(): string | undefined;
}

/** Some of a layout's files, by their numbers. */
type Selection = readonly number[];

const SAMPLE_PIECE_ROWS = 16;
/** A whole number with more digits is certainly past 2^53. */
const DIGITS_A_DOUBLE_MAY_HOLD = 16;

/** All that is known of a text table. It starts from a sample, and learns from each scan and survey. */
export class TextSource {
  /** The columns whose fields have been tried on every row. */
  private confirmed = new Set<number>();
  /** The ranges of each file that has been surveyed. Those after a fault stay guessed: a scan stops there anyway. */
  private surveyed = new Map<number, readonly (Range & Partial<SurveyedRange>)[]>();
  /** A scan has run from guessed starts to the end. */
  private hasTrueSeams = false;
  private hasWrongGuess = false;
  private snapshot: TextTable | undefined;

  constructor(
    public layout: TextLayout,
    readonly origin?: Origin,
  ) {}

  /** The table as it is known now. A plan keeps to the one it was made from. */
  table(): TextTable {
    this.snapshot ??= this.tableOf(this.layout, [...this.layout.files.keys()]);
    return this.snapshot;
  }

  /** Some record that has not been read may have a key that is no column yet. */
  get mayGainColumns(): boolean {
    return !this.hasTrueSeams && this.layout.files.some(({ keys }, file) => keys && !this.surveyed.has(file));
  }

  /** Tries these columns on every row and widens them, and finds all keys and where each range really begins. */
  async survey(
    execution: Execution,
    columns: readonly number[],
    needsRanges = false,
    selection: Selection = [...this.layout.files.keys()],
  ): Promise<void> {
    const { layout } = this;
    const open = columns.filter(
      (index) => index < layout.columns.length && !this.confirmed.has(index) && !isSettled(layout.columns[index].field),
    );
    if (open.length === 0 && (!needsRanges || selection.every((file) => this.surveyed.has(file)))) return;
    const fields = layout.columns.map(({ field }) => field);
    const newKeys = new Map<number, Set<string>>();
    const all = this.rangesFor(layout, selection, execution);
    const ranges = [...all];
    let count = 0;
    for await (const range of surveyRanges(execution, scanOf(layout, open), all)) {
      if (range.report.hasOddEnd) return this.copyStreams();
      this.hasWrongGuess ||= range.wasMisguessed;
      const report = { ...range.report, fields: undefined, newKeys: undefined };
      ranges[count++] = { ...range, report };
      for (const key of range.report.newKeys ?? [])
        newKeys.set(range.file, (newKeys.get(range.file) ?? new Set<string>()).add(key));
      for (const [i, index] of open.entries())
        fields[index] = mergeFields(fields[index], range.report.fields?.[i] as FieldType);
    }
    if (this.layout.files === layout.files) {
      if (newKeys.size > 0) this.adopt(withKeys(this.layout, newKeys));
      const lastFile = count < all.length ? all[count - 1].file : layout.files.length;
      const byFile = new Map(selection.filter((file) => file <= lastFile).map((file) => [file, [] as Range[]]));
      for (const range of ranges) byFile.get(range.file)?.push(range);
      for (const [file, found] of byFile) this.surveyed.set(file, found);
    }
    // A value that fitted before was not looked at closely, so a field that has changed is not confirmed yet.
    const changed = this.widen(fields);
    if (selection.length < layout.files.length) return;
    for (const index of open) if (!changed.includes(index)) this.confirmed.add(index);
  }

  private tableOf(layout: TextLayout, selection: Selection): TextTable {
    const { cursor, label, files } = layout;
    return {
      cursor,
      label: selection.length < files.length ? `${label} (${selection.length} of ${files.length} files)` : label,
      estimatedRows: bytesOf(layout, selection) / Math.max(1, layout.averageRowBytes),
      fields: [
        ...layout.columns.map((column) => this.describe(column)),
        ...HIDDEN_COLUMNS.map((name) => ({ name, type: name === '_line' ? INTEGER : TEXT, hidden: true })),
      ],
      call: () => this.origin?.call(layout),
      absorb: (node, typer) => this.skipFiles(layout, selection, node, typer),
      read: (scan, { execution }) => this.read(layout, selection, scan, execution),
      confirmTypes: async (fields, execution) => {
        if (layout.settle) throw this.settling();
        const filesSurveyed = this.surveyed.size;
        await this.survey(execution, withLenders(layout, fields), !this.hasTrueSeams, selection);
        const wasMisled = this.surveyed.size !== filesSurveyed && this.hasWrongGuess;
        if (this.layout !== layout || wasMisled) throw new Restart(() => this.conflictSince(layout, fields));
        for (const notice of noticesOf(layout, fields)) execution.notify(notice);
      },
    };
  }

  /** A filter above a scan of only those files whose names can pass it. */
  private skipFiles(layout: TextLayout, selection: Selection, node: Relation, typer: Typer): Relation | undefined {
    if (node.kind !== 'filter' || node.input.kind !== 'scan') return undefined;
    const { columns, fields } = node.input;
    const file = columns[fields.indexOf(layout.columns.length + HIDDEN_COLUMNS.indexOf('_file'))];
    if (!file) return undefined;
    const isExcluded = excludedBy(node, file, typer);
    const kept = selection.filter((index) => !isExcluded(layout.files[index].input.name));
    return { ...node, input: { ...node.input, table: this.tableOf(layout, kept) } };
  }

  private async copyStreams(): Promise<void> {
    this.adopt(await (this.origin as Origin).copiedLayout());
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
      this.surveyed = new Map();
      this.hasTrueSeams = false;
      this.confirmed = new Set();
    }
    this.layout = layout;
    this.snapshot = undefined;
  }

  private settling(): Restart {
    return new Restart(async (execution) => {
      const { settle } = this.layout;
      if (settle)
        this.adopt(await settle(new TextSource({ ...this.layout, settle: undefined }, this.origin), execution));
      return undefined;
    });
  }

  private rangesFor(
    layout: TextLayout,
    selection: Selection,
    execution: Execution,
  ): (Range & Partial<SurveyedRange>)[] {
    const surveyed = layout.files === this.layout.files ? this.surveyed : undefined;
    const { rangeBytes } = execution.environment.tuning;
    return selection.flatMap((file) => surveyed?.get(file) ?? guessedRanges(layout.files[file], file, rangeBytes));
  }

  private async read(layout: TextLayout, selection: Selection, scan: Scan, execution: Execution): Promise<Stream> {
    if (layout.settle) throw this.settling();
    const { fields } = scan;
    const spec = { ...scanOf(layout, fields), isSurvey: false };
    const rejects = layout.skipping?.rejects;
    const wantsLines = spec.columns.includes('_line');
    const before = this.layout;
    const checked = withLenders(layout, fields);
    if (checked !== fields) await this.survey(execution, checked, false, selection);
    if (rejects !== undefined) await this.survey(execution, [], true);
    // A stream is read from its start, and counts its own lines.
    const inRanges = selection.filter((file) => !layout.files[file].input.packing);
    if (wantsLines) await this.survey(execution, [], true, inRanges);
    if (this.layout !== before) throw new Restart(() => this.conflictSince(layout, fields));
    for (const notice of noticesOf(layout, fields)) execution.notify(notice);
    if (rejects !== undefined) await this.listRejects(rejects, execution);
    const ranges = this.rangesFor(layout, selection, execution);
    for (const [i, range] of wantsLines ? ranges.entries() : []) {
      const { input } = layout.files[range.file];
      if (input.packing) ranges[i] = { ...range, line: range.line ?? (await lineAt(input, range.start)) };
    }
    const feed = this.feed(layout, selection, fields, ranges, execution);
    return streamOf(scan.columns, rangeSource(spec), feed, layout.skipping ? [execution.own(feed)] : []);
  }

  /** The list is of all files in full, however much of them the query reads. */
  private async listRejects(path: string, execution: Execution): Promise<void> {
    const { layout } = this;
    const ranges = this.rangesFor(layout, [...layout.files.keys()], execution).filter(({ report }) => report?.rejected);
    await writeRejects(path, this, execution, rejectsIn(execution, scanOf(layout, []), ranges));
    const count = ranges.reduce((sum, { report }) => sum + (report?.rejected ?? 0), 0);
    if (count > 0) execution.notify(skippedNotice(count, layout.label, { rejects: path }));
  }

  /** Its release tells of the rows that were skipped. */
  private feed(
    layout: TextLayout,
    selection: Selection,
    fields: readonly number[],
    all: readonly Range[],
    execution: Execution,
  ): Feed<Range> & Resource {
    const bytes = bytesOf(layout, selection);
    let ranges = all;
    let expectedStart = 0;
    let rejected = 0;
    let rejectedInRange = 0;
    let outcome: 'open' | 'ended' | 'refused' = 'open';
    const restart = (prepare = (next: Execution) => this.survey(next, fields, true, selection)): Restart => {
      outcome = 'refused';
      return new Restart(async (next) => {
        await prepare(next);
        return this.conflictSince(layout, fields);
      });
    };
    execution.statistics.bytesToRead += bytes;
    return {
      bytes,
      tasks: () => ranges,
      confirm: async (range, report: RangeReport | undefined, isDone) => {
        if (!report) return;
        if (!range.isExact && report.start !== expectedStart) throw restart();
        rejectedInRange = report.rejected;
        if (!isDone) return;
        if (report.hasOddEnd) throw restart(() => this.copyStreams());
        if (report.newKeys) throw restart();
        if (report.hasMisfit) {
          if (this.layout === layout) for (const index of fields) this.confirmed.delete(index);
          throw restart();
        }
        const file = layout.files[range.file];
        if (report.fault) throw await faultError(file.input, report.fault);
        expectedStart = report.end;
        rejected += report.rejected;
        rejectedInRange = 0;
        execution.statistics.bytesRead += file.input.packing ? bytesIn(file) : report.end - report.start;
        if (range !== ranges.at(-1)) return;
        outcome = 'ended';
        if (ranges !== all || selection.length < layout.files.length || this.layout !== layout) return;
        this.hasTrueSeams = true;
        for (const index of fields) this.confirmed.add(index);
      },
      sample: (count) => samplePieces(layout, all, count),
      skip: async (rows) => {
        if (rows * layout.averageRowBytes < execution.environment.tuning.rangeBytes) return 0;
        if (layout.files.some(({ input }) => input.packing)) return 0;
        let skipped = 0;
        for await (const range of surveyRanges(execution, scanOf(layout, []), all)) {
          const isLastToSkip = range.report.fault || range.report.newKeys || skipped + range.report.rows > rows;
          ranges = isLastToSkip ? [range, ...ranges.slice(1)] : ranges.slice(1);
          if (isLastToSkip) break;
          skipped += range.report.rows;
          rejected += range.report.rejected;
        }
        return skipped;
      },
      release: () => {
        const count = rejected + rejectedInRange;
        const { skipping, label } = layout;
        if (count === 0 || outcome === 'refused' || !skipping || skipping.rejects !== undefined) return;
        execution.notify(skippedNotice(count, outcome === 'ended' ? label : `what was read of ${label}`, skipping));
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

function bytesOf({ files }: TextLayout, selection: Selection): number {
  return selection.reduce((sum, file) => sum + bytesIn(files[file]), 0);
}

/** The fields, or all columns if one of the fields is read as the others prove. */
function withLenders({ columns }: TextLayout, fields: readonly number[]): readonly number[] {
  return fields.some((index) => columns[index] && borrowsNotation(columns[index].field)) ? [...columns.keys()] : fields;
}

/** Where bad rows are skipped, every declared type is checked: which rows there are must not depend on the query. */
function scanOf({ files, columns, skipping }: TextLayout, fields: readonly number[]): Omit<ScanSpec, 'isSurvey'> {
  const canFail = ({ field }: TextColumn): boolean => field.isDeclared && field.type.kind !== 'text';
  const unwanted = skipping ? [...columns.keys()].filter((i) => canFail(columns[i]) && !fields.includes(i)) : [];
  return {
    files,
    columns: [...fields, ...unwanted].map((index) =>
      index < columns.length ? { ...columns[index], index } : HIDDEN_COLUMNS[index - columns.length],
    ),
    skips: skipping && { unwanted: unwanted.length },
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
  if (after.type.kind === 'json') return false;
  return (before.type.kind === 'text') === (after.type.kind === 'text');
}

function samplePieces({ files, averageRowBytes }: TextLayout, ranges: readonly Range[], count: number): Sample<Range> {
  const pieceBytes = SAMPLE_PIECE_ROWS * averageRowBytes;
  const perRange = Math.ceil(count / ranges.length);
  const tasks = ranges.flatMap(({ file, start, end, isExact }, index) => {
    if (index % Math.ceil(ranges.length / count) !== 0 || end <= start) return [];
    if (files[file].input.packing)
      return [{ index, task: { file, start, end: Math.min(end, Math.ceil(start + perRange * pieceBytes)), isExact } }];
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
