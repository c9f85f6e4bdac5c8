const characters = Array.from({ length: 95 }, (_, index) => String.fromCharCode(32 + index));
const words = [...characters, 'ab', 'Ab', 'aB', 'a b', 'a10', 'a9', '', '\t'];
console.log(words.sort((left, right) => left.localeCompare(right, 'en')).join('|'));
console.log([0, 100, 1000, -1234567.8916, 0.5, 1e15].map((number) => number.toLocaleString()));
