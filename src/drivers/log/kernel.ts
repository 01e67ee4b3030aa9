/** See lines.as.ts. */
export interface LogKernel {
  listLines(
    start: number,
    stop: number,
    end: number,
    isLast: boolean,
    most: number,
    starts: number,
    ends: number,
  ): number;
  decodeLogTimes(starts: number, ends: number, count: number, values: number, odd: number): number;
  matchTemplate(starts: number, ends: number, count: number, program: number, steps: number, windows: number): void;
  stepWindows(
    windows: number,
    step: number,
    steps: number,
    count: number,
    isQuoted: boolean,
    starts: number,
    ends: number,
  ): void;
  narrowRequests(part: number, count: number, starts: number, ends: number): void;
}
