// How `inspect` outlines an error: its stack, headed by its class, and the properties that the stack does not tell.

const FRAME = '\n    at';

/** @typedef {import('./outline').Subject} Subject */

/** @type {(error: object, key: string) => any} */
function read(error, key) {
  try {
    return error[key];
  } catch {
    return undefined;
  }
}

/** @param {Subject} subject */
function stackOf({ value, printer }) {
  const stack = read(value, 'stack');
  if (stack && typeof stack === 'string') return stack;
  const heading = Error.prototype.toString.call({ name: read(value, 'name'), message: read(value, 'message') });
  if (!stack || stack === value) return heading;
  return `${heading}\n${printer.print(stack, 1)}`.replaceAll('\n', '\n    ');
}

/**
 * A subclass that does not set `name` inherits one, so the stack alone would hide the class.
 * @type {(stack: string, subject: Subject) => string}
 */
function withClassName(stack, { value, identity }) {
  const name = String(read(value, 'name') ?? /^\w*Error/.exec(stack));
  const rest = stack.slice(name.length);
  if (!name.endsWith('Error') || !stack.startsWith(name) || !/^(:|\n|$)/.test(rest)) return stack;
  const label = identity.label(undefined, name);
  return (label.includes(name) ? label : `${label} [${name}]`) + rest;
}

/** @type {(subject: Subject, ownKeys: (string | symbol)[]) => import('./outline').Outline} */
function outlineError(subject, ownKeys) {
  const { value, printer } = subject;
  const stack = stackOf(subject);
  const isToldByStack = (key) => {
    if (printer.options.showHidden || !['name', 'message', 'stack'].includes(key)) return false;
    const text = read(value, key);
    return typeof text !== 'string' || stack.includes(text);
  };
  const keys = new Set(ownKeys.filter((key) => !isToldByStack(key)));
  if (Object.hasOwn(value, 'cause')) keys.add('cause');
  if (Object.hasOwn(value, 'errors') && Array.isArray(read(value, 'errors'))) keys.add('errors');

  const headed = withClassName(stack, subject);
  const message = read(value, 'message');
  const messageStart = typeof message === 'string' ? headed.indexOf(message) : -1;
  const hasFrames = headed.includes(FRAME, messageStart > 0 ? messageStart + message.length : 0);
  return { summary: printer.indentLines(hasFrames ? headed : `[${headed}]`), keys: [...keys] };
}

module.exports = { outlineError };
