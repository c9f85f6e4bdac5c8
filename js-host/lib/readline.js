// Reading a stream line by line. A terminal stays in its usual mode, so the system edits the line.

const EventEmitter = require('./events');
const { adopting, callable } = require('./internal/callable');
const { absent, coded } = require('./internal/errors');
const { defineLazily } = require('./internal/lazy');
const { StringDecoder } = require('./string_decoder');

class Interface extends adopting(EventEmitter) {
  #decoder = new StringDecoder('utf8');
  #unfinished = '';
  #endedInReturn = false;
  #prompt;
  #answer;
  #lines;
  #listeners = {
    data: (chunk) => this.write(chunk),
    error: (error) => this.emit('error', error),
    end: () => {
      const last = this.#unfinished + this.#decoder.end();
      if (last) this.emit('line', last);
      this.close();
    },
  };
  terminal = false;
  paused = false;
  closed = false;

  /** @param {any} options @param {any} [output] */
  constructor(options, output) {
    super();
    const {
      input,
      prompt = '> ',
      signal,
    } = options.input ? options : { input: options, prompt: undefined, signal: undefined };
    [this.input, this.output, this.#prompt] = [input, options.input ? options.output : output, prompt];
    for (const [name, listener] of Object.entries(this.#listeners)) input.on(name, listener);
    input.resume();
    if (!signal) return;
    require('./events/helpers').onAbortUntilClose(this, signal, () => this.close());
  }

  /** @type {(chunk: any) => void} */
  write(chunk) {
    const text = this.#decoder.write(chunk);
    if (!text) return;
    const lines = text.slice(this.#endedInReturn && text[0] === '\n' ? 1 : 0).split(/\r\n|[\n\r\u2028\u2029]/);
    lines[0] = this.#unfinished + lines[0];
    [this.#unfinished, this.#endedInReturn] = [lines.pop(), text.endsWith('\r')];
    for (const line of lines) {
      const answer = this.#answer;
      this.#answer = undefined;
      if (answer) answer(line);
      else this.emit('line', line);
    }
  }

  /** @type {(query: string, options: any, callback?: Function) => any} */
  question(query, options, callback = options) {
    if (this.closed) throw coded(Error, 'ERR_USE_AFTER_CLOSE', 'readline was closed');
    if (options?.signal?.aborted) return;
    if (this.#answer) return void this.prompt();
    const canceller =
      options?.signal && EventEmitter.addAbortListener(options.signal, () => (this.#answer = undefined));
    this.#answer = (line) => {
      canceller?.[Symbol.dispose]();
      callback(line);
    };
    this.resume().output?.write(query);
  }

  /** @type {() => void} */
  prompt() {
    this.resume().output?.write(this.#prompt);
  }

  /** @type {() => string} */
  getPrompt() {
    return this.#prompt;
  }

  /** @type {(prompt: string) => void} */
  setPrompt(prompt) {
    this.#prompt = prompt;
  }

  #setPaused(paused) {
    if (this.paused === paused) return this;
    this.paused = paused;
    this.input[paused ? 'pause' : 'resume']();
    this.emit(paused ? 'pause' : 'resume');
    return this;
  }

  /** @type {() => this} */
  pause() {
    return this.#setPaused(true);
  }

  /** @type {() => this} */
  resume() {
    return this.#setPaused(false);
  }

  /** @type {() => void} */
  close() {
    if (this.closed) return;
    this.pause().closed = true;
    for (const [name, listener] of Object.entries(this.#listeners)) this.input.off(name, listener);
    this.emit('close');
  }

  /** @type {() => void} */
  [Symbol.dispose]() {
    this.close();
  }

  /** @type {() => AsyncIterator<string>} */
  [Symbol.asyncIterator]() {
    return (this.#lines ??= firstOfEach(EventEmitter.on(this, 'line', { close: ['close'], highWaterMark: 1024 })));
  }
}

async function* firstOfEach(events) {
  for await (const [line] of events) yield line;
}

Interface.prototype.question[Symbol.for('nodejs.util.promisify.custom')] = function (query, options) {
  return require('./readline/promises').Interface.prototype.question.call(this, query, options);
};

module.exports = {
  Interface: callable(Interface),
  /** @type {(options: any, output?: any) => Interface} */
  createInterface: (options, output) => new Interface(options, output),
  ...require('./readline/cursor'),
  ...absent('readline', ['emitKeypressEvents']),
};
defineLazily(module.exports, { promises: () => require('./readline/promises') });
