// A fetched body without its content codings.

const { itemsOf } = require('../http/fields');
const { notSupported } = require('../internal/errors');

const DEFLATE_METHOD = 8;

async function* expanded(source, coding) {
  if (coding === 'br' || coding === 'zstd') throw notSupported(`The content coding '${coding}'`);
  const [{ pipeline }, zlib, chunks] = [require('../stream'), require('../zlib'), source[Symbol.asyncIterator]()];
  const first = await chunks.next();
  if (first.done) return;
  // Some servers leave out the wrapping that `deflate` is meant to have.
  const isRaw = coding === 'deflate' && (first.value[0] & 0x0f) !== DEFLATE_METHOD;
  const expander = zlib[isRaw ? 'createInflateRaw' : 'createUnzip']({ finishFlush: zlib.constants.Z_SYNC_FLUSH });
  expander.write(first.value);
  yield* pipeline(chunks, expander, () => {});
}

/** @type {(answer: any) => any} Gives a Node stream. */
function decoded(answer) {
  const codings = itemsOf(answer.headers['content-encoding']).reverse();
  if (codings.length === 0 || !codings.every((coding) => /^(x-gzip|gzip|deflate|br|zstd)$/.test(coding))) return answer;
  const stream = require('../stream').Readable.from(codings.reduce(expanded, answer), { objectMode: false });
  const { _destroy: endIteration } = stream;
  // That waits for the read under way, which only the answer's end can end.
  stream._destroy = (error, done) => {
    answer.destroy();
    endIteration.call(stream, error, done);
  };
  return stream;
}

module.exports = { decoded };
