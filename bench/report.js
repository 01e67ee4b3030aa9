import { availableParallelism, cpus, totalmem } from 'node:os';

const CELL_WIDTH = 20;
const times = (ratio) => `${ratio.toFixed(2)}x`;

export function printMachine(versions, scale) {
  const memory = (totalmem() / 2 ** 30).toFixed(0);
  console.log(
    `${cpus()[0]?.model}, ${availableParallelism()} cores, ${memory} GB, ${process.platform} ${process.arch}`,
  );
  console.log([`node ${process.versions.node}`, ...versions, `scale ${scale}`].join(', '));
  console.log("Whole processes: median time, highest peak memory. Ratio: the faster peer's time over Sluice's.");
}

/** One suite's table, printed a row at a time because a suite takes minutes. */
export class SuiteTable {
  #ratios = [];

  constructor(engineNames, caseNames) {
    this.engineNames = engineNames;
    this.nameWidth = Math.max(...caseNames.map((name) => name.length));
    this.hasRatio = engineNames.includes('sluice') && engineNames.length > 1;
    this.caseCount = caseNames.length;
  }

  printHeader() {
    this.#printLine('case', this.engineNames, 'ratio');
  }

  printCase(name, { results, problems }) {
    const cells = this.engineNames.map((engine) => {
      if (!results.has(engine)) return 'FAILED';
      const { seconds, peakBytes } = results.get(engine);
      return `${seconds.toFixed(3)} s ${(peakBytes / 2 ** 20).toFixed(0).padStart(5)} MB`;
    });
    const peers = [...results].filter(([engine]) => engine !== 'sluice').map(([, { seconds }]) => seconds);
    const ratio = results.has('sluice') && peers.length > 0 && Math.min(...peers) / results.get('sluice').seconds;
    if (ratio) this.#ratios.push({ name, ratio });
    this.#printLine(name, cells, ratio ? times(ratio) : '-');
    for (const [engine, problem] of problems) console.log(`  ${engine} ${problem.replaceAll('\n', '\n    ')}`);
  }

  printSummary() {
    const count = this.#ratios.length;
    if (count === 0) return;
    const mean = Math.exp(this.#ratios.reduce((sum, { ratio }) => sum + Math.log(ratio), 0) / count);
    const [worst] = this.#ratios.toSorted((a, b) => a.ratio - b.ratio);
    console.log(
      `geometric mean ${times(mean)} over ${count} of ${this.caseCount} cases, worst ${times(worst.ratio)} (${worst.name})`,
    );
  }

  #printLine(name, cells, ratio) {
    const padded = cells.map((cell) => cell.padStart(CELL_WIDTH)).join('');
    console.log(name.padEnd(this.nameWidth) + padded + (this.hasRatio ? ratio.padStart(9) : ''));
  }
}
