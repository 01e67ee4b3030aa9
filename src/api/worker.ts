import { type MessagePort, parentPort } from 'node:worker_threads';
// These define the pieces that pipelines are made of.
import '../drivers/database/row-sink.js';
import '../drivers/database/wire.js';
import '../drivers/output/text-formats.js';
import '../drivers/readers.js';
import '../drivers/text/range-reader.js';
import '../exec/executor.js';
import { Lane } from '../exec/scheduling/lane.js';
import type { Reply, Request } from '../exec/scheduling/messages.js';

const port = parentPort as MessagePort;
const lane = new Lane((reply) => port.postMessage(reply));
port.on('message', (request: Request) => lane.receive(request));
port.on('messageerror', (error) => {
  throw error;
});
port.postMessage({ kind: 'ready' } satisfies Reply);
