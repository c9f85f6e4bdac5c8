// How inspect shows errors, here without stack frames.
Error.stackTraceLimit = 0;

class ParseError extends Error {}
class Failure extends TypeError {}
class ValidationError extends Error {
  constructor(message) {
    super(message);
    this.name = 'ValidationError';
    this.field = 'age';
  }
}

console.log(new Error('plain'), new RangeError(), new ParseError('sub'), new Failure('odd name'));
console.log(new ValidationError('renamed'));
console.log(Object.assign(new Error('coded'), { code: 'E_X' }));
console.log(new Error('outer', { cause: new Error('inner', { cause: 5 }) }));
console.log(new AggregateError([new Error('one'), 2], 'many'));
console.log({ nested: Object.assign(new Error('framed'), { stack: 'Error: framed\n    at somewhere', extra: 1 }) });
console.log([Object.assign(new Error('no stack'), { stack: '' })], [[[new Error('two\nlines')]]]);
