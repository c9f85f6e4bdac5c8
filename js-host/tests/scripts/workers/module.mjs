// Waits at the top level, and then does as it is told.
import { parentPort, workerData } from 'node:worker_threads';

parentPort.postMessage([await Promise.resolve(workerData), import.meta.main]);
if (workerData === 'throw') throw new RangeError('from a module');
if (workerData === 'stall') await new Promise(() => {});
