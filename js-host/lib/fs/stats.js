// Facts about files, as Node's classes.

const { S_IFBLK, S_IFCHR, S_IFDIR, S_IFIFO, S_IFLNK, S_IFMT, S_IFREG, S_IFSOCK } = require('./constants').constants;

const NUMBERS = ['dev', 'mode', 'nlink', 'uid', 'gid', 'rdev', 'blksize', 'ino', 'size', 'blocks'];
const TIMES = ['atime', 'mtime', 'ctime', 'birthtime'];

class FileKind {
  #type;

  /** @param {number} mode */
  constructor(mode) {
    this.#type = mode & S_IFMT;
  }

  /** @type {() => boolean} */
  isFile() {
    return this.#type === S_IFREG;
  }

  /** @type {() => boolean} */
  isDirectory() {
    return this.#type === S_IFDIR;
  }

  /** @type {() => boolean} */
  isSymbolicLink() {
    return this.#type === S_IFLNK;
  }

  /** @type {() => boolean} */
  isFIFO() {
    return this.#type === S_IFIFO;
  }

  /** @type {() => boolean} */
  isSocket() {
    return this.#type === S_IFSOCK;
  }

  /** @type {() => boolean} */
  isCharacterDevice() {
    return this.#type === S_IFCHR;
  }

  /** @type {() => boolean} */
  isBlockDevice() {
    return this.#type === S_IFBLK;
  }
}

class Stats extends FileKind {
  /** @param {import('../native').Stat} stat @param {boolean} [asBigInts] */
  constructor([numbers, times], asBigInts = false) {
    super(numbers[1]);
    NUMBERS.forEach((name, index) => (this[name] = asBigInts ? BigInt(numbers[index]) : numbers[index]));
    times.forEach(([seconds, nanos], index) => {
      const exact = asBigInts && BigInt(seconds) * 1_000_000_000n + BigInt(nanos);
      this[`${TIMES[index]}Ms`] = asBigInts ? exact / 1_000_000n : seconds * 1000 + nanos / 1e6;
      if (asBigInts) this[`${TIMES[index]}Ns`] = exact;
    });
  }
}

for (const name of TIMES) {
  Object.defineProperty(Stats.prototype, name, {
    get() {
      return new Date(Math.round(Number(this[`${name}Ms`])));
    },
    set(value) {
      Object.defineProperty(this, name, { value, writable: true, enumerable: true });
    },
    enumerable: true,
  });
}

class Dirent extends FileKind {
  /** @param {any} name @param {number} type @param {any} parentPath */
  constructor(name, type, parentPath) {
    super(type);
    this.name = name;
    this.parentPath = parentPath;
  }
}

module.exports = { Dirent, Stats };
