const { win32 } = require('node:path');
const querystring = require('node:querystring');
const url = require('node:url');

const inputs = ['/a/b?x=1&x=2#h', 'HTTP://u%40:p@Host.example:8080', 'http://[::1]:1/a b?q="', '//not/host', 'mailto:a@b.example', 'file:///etc/x', '?', '', 'ws://h\\a\\b', 'http://bücher.example/é', 'a/b', '*'];
for (const input of inputs) console.log(JSON.stringify([url.parse(input), url.parse(input, true, true).query]));
console.log(url.format({ protocol: 'http', hostname: '::1', port: 1, pathname: 'a#', query: { a: [1, 2] }, hash: 'h' }), url.format({ pathname: '/p', search: 'x' }));
console.log([['/a/b', 'c'], ['a/b', '../c'], ['http://h/a', '/b?c'], ['/a', 'http://h']].map((pair) => url.resolve(...pair)));
console.log(querystring.parse('a=1&a=2&a=3&b&=c&d=%zz%C3%A9+%ff=&__proto__=x'), querystring.parse('a:1;b:2', ';', ':', { maxKeys: 1 }));
console.log(querystring.stringify({ a: [1, true], 'b c': 'é&', d: null, e: {}, f: NaN }));

for (const path of ['C:\\a\\..\\b\\c.txt', 'c:a/b/', '\\\\host\\share\\x.y', '//host/share', '/a//b', 'a', '', 'C:', 'C:\\', '..\\.x']) {
  console.log(JSON.stringify(['normalize', 'isAbsolute', 'dirname', 'basename', 'extname', 'parse'].map((name) => win32[name](path))));
}
console.log(win32.join('C:', 'a', '..', 'b'), win32.join('/', '/a', 'b'), win32.resolve('D:\\x', 'C:\\a', 'b', '\\c'), win32.relative('C:\\A\\b', 'c:\\a\\C'), win32.relative('C:\\a', 'D:\\a'));
console.log(win32.format({ dir: 'C:\\a', name: 'b', ext: 'c' }), win32.toNamespacedPath('C:\\a'));
