import type { Execution } from '../../exec/execution.js';
import { Executor } from '../../exec/executor.js';
import { countingSink } from '../../exec/operators/row-steps.js';
import { streamOf } from '../../exec/pipeline.js';
import { lineAt } from './lines.js';
import { type Range, type RangeReport, rangeSource, type ScanSpec, type TextFile } from './range-reader.js';

/** A range whose start, line and rows are known for certain. */
export interface SurveyedRange extends Range {
  readonly report: RangeReport;
  readonly wasMisguessed: boolean;
}

/** Cuts files into ranges by size alone. */
export function guessedRanges(files: readonly TextFile[], rangeBytes: number): Range[] {
  return files.flatMap(({ dataStart, dataEnd }, file) =>
    Array.from({ length: Math.ceil((dataEnd - dataStart) / rangeBytes) }, (_, i) => {
      const start = dataStart + i * rangeBytes;
      return { file, start, end: Math.min(dataEnd, start + rangeBytes), isExact: i === 0 };
    }),
  );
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

async function* reportsOn(
  execution: Execution,
  scan: Omit<ScanSpec, 'isSurvey'>,
  ranges: readonly Range[],
): AsyncGenerator<RangeReport> {
  let latest!: RangeReport;
  const stream = streamOf([], rangeSource({ ...scan, isSurvey: true }), {
    bytes: ranges.reduce((sum, { start, end }) => sum + Math.max(0, end - start), 0),
    tasks: () => ranges,
    confirm(_: Range, report: RangeReport) {
      latest = report;
    },
  });
  // The sink emits once for each task, when the task has ended.
  for await (const _ of new Executor(execution).operation.outputs(stream, countingSink(null))) yield latest;
}
