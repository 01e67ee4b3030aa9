import { SluiceError } from '../../values/errors.js';
import { type Input, openInput } from '../bytes/input.js';
import { BLOCK_BYTES, Block } from './block.js';
import type { Fault } from './format.js';

const BLOCKS_BETWEEN_TURNS = 16;

/** The line that an offset is on, from 1. It reads all that comes before, so scans need not count. */
export async function lineAt(input: Input, offset: number): Promise<number> {
  const block = Block.take();
  const { buffer } = block.bytes;
  const reader = openInput(input, 0);
  let line = 1;
  try {
    // The last byte read is held back until the next shows whether it is the CR of a CRLF.
    for (let position = 0, held = 0, blocks = 1; position < offset; blocks++) {
      const count = await reader.read(buffer.subarray(block.dataAt + held, block.dataAt + BLOCK_BYTES));
      const end = block.dataAt + held + count;
      block.seal(end);
      const counted = Math.min(offset - position, count === 0 ? held : held + count - 1);
      line += block.kernel.countLineEnds(block.dataAt, block.dataAt + counted);
      if (count === 0) break;
      position += counted;
      buffer[block.dataAt] = buffer[end - 1];
      held = 1;
      if (blocks % BLOCKS_BETWEEN_TURNS === 0) await new Promise(setImmediate);
    }
  } finally {
    reader.close();
    block.giveBack();
  }
  return line;
}

export async function faultError(
  input: Input,
  { offset, problem, details: { code = 'BAD_ROW', ...details } }: Fault,
): Promise<SluiceError> {
  const line = await lineAt(input, offset);
  return new SluiceError(code, `${input.name}, line ${line}: ${problem}`, { ...details, file: input.name, line });
}
