// Preloaded into every measured process: at exit, writes its peak resident bytes to descriptor 3.
const { readFileSync, writeSync } = require('node:fs');
const { isMainThread } = require('node:worker_threads');

function peakKilobytes() {
  // Linux carries ru_maxrss across exec, so there it would count the harness's memory too.
  if (process.platform !== 'linux') return process.resourceUsage().maxRSS;
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'latin1'))[1]);
}

if (isMainThread) process.on('exit', () => writeSync(3, String(peakKilobytes() * 1024)));
