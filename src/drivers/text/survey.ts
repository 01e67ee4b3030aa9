import type { Execution } from '../../exec/execution.js';
import { Executor } from '../../exec/executor.js';
import { countingSink } from '../../exec/operators/row-steps.js';
import { streamOf } from '../../exec/pipeline.js';
import { lineAt } from './lines.js';
import { type Range, type RangeReport, rangeSource, type ScanSpec, type TextFile } from './range-reader.js';
import type { Reject } from './rejects.js';

/** A range whose start, line and rows are known for certain. */
export interface SurveyedRange extends Range {
  readonly report: RangeReport;
  readonly wasMisguessed: boolean;
}

/** Cuts a file into ranges by size alone. A stream is one range. */
export function guessedRanges({ input, dataStart, dataEnd }: TextFile, file: number, rangeBytes: number): Range[] {
  if (input.packing) return dataEnd > dataStart ? [{ file, start: dataStart, end: dataEnd, isExact: true }] : [];
  return Array.from({ length: Math.ceil((dataEnd - dataStart) / rangeBytes) }, (_, i) => {
    const start = dataStart + i * rangeBytes;
    return { file, start, end: Math.min(dataEnd, start + rangeBytes), isExact: i === 0 };
  });
}

const USUAL_GZIP_RATIO = 5;

/** The bytes of data in a file: a guess for a stream. */
export function bytesIn({ input: { packing }, dataStart, dataEnd }: TextFile): number {
  if (!packing || Number.isFinite(dataEnd)) return dataEnd - dataStart;
  return packing.packedSize * (packing.isGzip ? USUAL_GZIP_RATIO : 1);
}

/**
 * Goes through ranges in order at the speed of the index, and gives each with its true start. All threads work from
 * guessed starts; a range whose guess proves wrong is done again. It ends after a range that has a fault.
 */
export async function* surveyRanges(
  execution: Execution,
  scan: Omit<ScanSpec, 'isSurvey'>,
  ranges: readonly Range[],
): AsyncGenerator<SurveyedRange> {
  let previous: SurveyedRange | undefined;
  let index = 0;
  for await (const guessed of reportsOn(execution, scan, ranges)) {
    const range = ranges[index++];
    const before = previous?.file === range.file ? previous : undefined;
    const start = before?.report.end ?? range.start;
    const line = before
      ? (before.line as number) + before.report.lines
      : (range.line ?? (await lineAt(scan.files[range.file].input, start)));
    const exact = { ...range, start, line, isExact: true };
    let report = guessed;
    if (report.start !== start) for await (report of reportsOn(execution, scan, [exact]));
    previous = { ...exact, report, wasMisguessed: report !== guessed };
    yield previous;
    if (report.fault) return;
  }
}

/** The records that are skipped in ranges whose start and line are known. */
export async function* rejectsIn(
  execution: Execution,
  scan: Omit<ScanSpec, 'isSurvey'>,
  ranges: readonly Range[],
): AsyncGenerator<Reject[]> {
  const skips = scan.skips && { ...scan.skips, emitsRejects: true };
  for await (const output of surveyOutputs(execution, { ...scan, skips }, ranges))
    if (Array.isArray(output)) yield output;
}

async function* reportsOn(
  execution: Execution,
  scan: Omit<ScanSpec, 'isSurvey'>,
  ranges: readonly Range[],
): AsyncGenerator<RangeReport> {
  let latest!: RangeReport;
  const confirm = (_: Range, report: RangeReport): void => {
    latest = report;
  };
  // The sink emits once for each task, when the task has ended.
  for await (const _ of surveyOutputs(execution, scan, ranges, confirm)) yield latest;
}

function surveyOutputs(
  execution: Execution,
  scan: Omit<ScanSpec, 'isSurvey'>,
  ranges: readonly Range[],
  confirm?: (range: Range, report: RangeReport) => void,
): AsyncGenerator<unknown> {
  const bytes = ranges.reduce(
    (sum, { file, start, end }) => sum + Math.max(0, Math.min(end - start, bytesIn(scan.files[file]))),
    0,
  );
  const stream = streamOf([], rangeSource({ ...scan, isSurvey: true }), { bytes, tasks: () => ranges, confirm });
  return new Executor(execution).operation.outputs(stream, countingSink(null));
}
