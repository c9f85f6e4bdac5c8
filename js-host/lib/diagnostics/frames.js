// Where the script is now.

const { WRAPPER_HEAD, callSites } = require('../internal/stack');
const { sourceLines } = require('../process/report');
const native = require('../native');

/** Of a longer line, only the part around the column is kept. */
const WIDEST_SOURCE = 160;

const startDirectory = String(native.realDirectory());

/** @typedef {{ handle: object, text: string }} Site */
/** @type {Map<string, { name: string, lines: string[], sites: Map<string, Site> }>} */
const files = new Map();

/** @type {(file: string) => { name: string, lines: string[], sites: Map<string, Site> }} */
function describeFile(file) {
  const whole = file.startsWith('file:') ? require('../url').fileURLToPath(file) : file;
  const name = whole.startsWith(`${startDirectory}/`) ? whole.slice(startDirectory.length + 1) : whole;
  return { name, lines: sourceLines(file), sites: new Map() };
}

/**
 * Without a column, it stands for the whole file. A package's line is shown `behind` the user's that has led to it.
 * @type {(file: string, line: number, column?: number, behind?: Site) => Site}
 */
function siteAt(file, line, column, behind) {
  if (!files.has(file)) files.set(file, describeFile(file));
  const { name, lines, sites } = files.get(file);
  const key = `${line}:${column}:${behind?.text}`;
  if (!sites.has(key)) {
    const source = column && lines[line - 1];
    const offset = line === 1 && !file.startsWith('file:') ? column - WRAPPER_HEAD.length : column;
    const start = source?.length > WIDEST_SOURCE ? Math.max(0, offset - WIDEST_SOURCE / 2) : 0;
    const excerpt = source ? source.slice(start, start + WIDEST_SOURCE) : undefined;
    const [handle, text] = native.newSite(
      behind ? `${behind.text} through ${name.replace(/.*node_modules\//, '')}` : name,
      line,
      Math.max(offset || 1, 1),
      excerpt,
    );
    sites.set(key, { handle, text });
  }
  return sites.get(key);
}

const isOfScript = (frame) => /^(\/|file:)/.test(frame.getFileName() ?? '') && frame.getLineNumber() > 0;
const siteOf = (frame, behind) => siteAt(frame.getFileName(), frame.getLineNumber(), frame.getColumnNumber(), behind);
const isUsers = (frame) => isOfScript(frame) && !frame.getFileName().includes('/node_modules/');

/**
 * The script's innermost line, and the name of the host's function that it has called.
 * `own` is the innermost line outside packages, which is `earlier` if none is on the stack.
 * @type {(earlier?: Site) => { site: Site, own?: Site, call: string } | undefined}
 */
function caller(earlier) {
  const frames = callSites();
  const at = frames.findIndex(isOfScript);
  if (at < 0) return undefined;
  const users = frames.find(isUsers);
  const own = users ? siteOf(users) : earlier;
  return {
    site: users === frames[at] ? own : siteOf(frames[at], own),
    own,
    call: frames[at - 1]?.getFunctionName() || 'callback',
  };
}

let jitter = 1;

/**
 * The engine looks up every 10,000 steps, and in a chain of jobs most steps fall between two jobs. This uses up most of
 * the steps until the next look. Their number varies, so as not to keep time with the chain.
 * @type {() => void}
 */
function lookAgainSoon() {
  // Math.random is the script's, and seeded in a simulation.
  jitter = (jitter * 75) % 65537;
  new Uint8Array(9200 + (jitter % 256)).forEach(Math.abs);
}

/** @type {() => boolean} */
function printStack() {
  const frames = callSites().filter(isOfScript).slice(0, 8);
  if (frames.length > 0) native.printStack(frames.map((frame) => siteOf(frame).handle));
  else lookAgainSoon();
  return frames.length > 0;
}

module.exports = { caller, lookAgainSoon, printStack, siteAt };
