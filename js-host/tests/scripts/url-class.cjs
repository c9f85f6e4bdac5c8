// Parsing and changing a URL, and the functions of the url module.

const url = require('node:url');

function show(...attempts) {
  for (const attempt of attempts) {
    try {
      console.log(attempt());
    } catch (error) {
      console.log(error.name, error.code, error.message);
    }
  }
}

const address = new URL('../b c?x=1#top', 'HTTPS://me:p%40ss@español.example:443/a/z/');
console.log(address, JSON.stringify(address), { a: { b: { c: address } } });
console.log(url.format(address, { auth: false, fragment: false, search: false, unicode: true }), url.format(address));
console.log(url.urlToHttpOptions(address), url.urlToHttpOptions(new URL('http://[::1]:81')));
const changes = { protocol: 'http', username: 'é', password: '', host: 'h:81', port: 'x', pathname: '?', hash: '' };
for (const [field, value] of Object.entries(changes)) console.log(Object.assign(address, { [field]: value }).href);

const params = address.searchParams;
params.append('y', 'a b');
address.hash = 'end';
console.log(address.href);
address.search = '??z=2';
console.log(params, params === address.searchParams);
params.append('lost', '');
address.href = 'http://other.example/?only=1';
params.delete('only');
console.log(`${address}`, params.size, URL.canParse('/a'), URL.canParse('/a', address), URL.parse('nope'));
console.log(url.domainToASCII('español.com'), url.domainToUnicode('xn--espaol-zwa.com'));
const file = url.pathToFileURL('/a b/../c#d?%~é\n\\/');
console.log(file.href, JSON.stringify(url.fileURLToPath(file)), url.fileURLToPathBuffer('file:///a%ff'));
show(
  () => new URL('nope'),
  () => new URL(),
  () => Object.assign(address, { href: 'nope' }),
  () => url.fileURLToPath(address),
  () => url.fileURLToPath('file://host/a'),
  () => url.fileURLToPath('file:///a%2Fb'),
  () => url.fileURLToPath(1),
);
