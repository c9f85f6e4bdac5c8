const crypto = require('node:crypto');

const code = (call) => Promise.try(call).catch((error) => error.code ?? error.message);

(async () => {
  for (const name of ['md5', 'SHA1', 'sha-256', 'sha384', 'sha512']) {
    const hash = crypto.createHash(name).update('é').update('00ff', 'hex');
    console.log(hash.copy().update(Uint16Array.of(1)).digest('base64url'), hash.digest('hex'), await code(() => hash.digest()));
    console.log(crypto.createHmac(name, 'k'.repeat(200)).update('text').digest('base64'), crypto.hash(name, ''));
  }
  console.log(await crypto.createHash('sha1').setEncoding('hex').end('streamed').toArray(), await code(() => crypto.createHash('none')));
  console.log(new Set([1, 2, 3].map(() => crypto.randomBytes(16).toString('hex'))).size, /^.{14}4.{4}[89ab].{16}$/.test(crypto.randomUUID()));
  console.log(new Set(Array.from({ length: 300 }, () => crypto.randomInt(-1, 2)).sort()), await code(() => crypto.randomInt(0)));
  const filled = crypto.randomFillSync(new BigUint64Array(3), 1, 1);
  console.log([...filled].map(Boolean), crypto.timingSafeEqual(Buffer.of(1), Buffer.of(2)), await code(() => crypto.timingSafeEqual(Buffer.of(1), Buffer.of())));
  crypto.randomBytes(5, (error, bytes) => console.log(error, bytes.length));
})();
