import type { Reply, Request } from './messages.js';
import { PipelineRunner } from './pipeline-runner.js';

const TURN_MILLISECONDS = 2;

/** One thread's share of all running queries. Pipelines take short turns, and messages are heard between them. */
export class Lane {
  /** The pipeline whose turn is next comes first. */
  private readonly runners = new Map<number, PipelineRunner>();
  private isScheduled = false;

  constructor(private readonly reply: (reply: Reply) => void) {}

  receive(request: Request): void {
    const { pipeline } = request;
    if (request.kind === 'open')
      this.runners.set(pipeline, new PipelineRunner(pipeline, request.spec, () => this.schedule()));
    const runner = this.runners.get(pipeline);
    if (!runner) return;
    if (request.kind === 'run') runner.queue.push(request.assignment);
    else if (request.kind === 'read') runner.unreadBytes -= request.bytes;
    else if (request.kind === 'close') {
      this.runners.delete(pipeline);
      runner.close();
      this.reply({ kind: 'closed', pipeline, tallies: runner.tallies });
    }
    if (runner.canRun && request.kind !== 'close') this.schedule();
  }

  private schedule(): void {
    if (this.isScheduled) return;
    this.isScheduled = true;
    setImmediate(() => this.takeTurn());
  }

  private takeTurn(): void {
    this.isScheduled = false;
    const next = [...this.runners].find(([, runner]) => runner.canRun);
    if (!next) return;
    const [pipeline, runner] = next;
    this.runners.delete(pipeline);
    this.runners.set(pipeline, runner);
    const progress = runner.run(performance.now() + TURN_MILLISECONDS);
    if (progress) this.reply(progress);
    this.schedule();
  }
}
