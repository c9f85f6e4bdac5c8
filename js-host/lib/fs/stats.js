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
  #dates = {};

  /** @param {import('../native').Stat} stat @param {boolean} [asBigInts] */
  constructor([numbers, times], asBigInts = false) {
    super(numbers[1]);
    const put = (names, suffix, values) => names.forEach((name, index) => (this[name + suffix] = values[index]));
    put(NUMBERS, '', asBigInts ? numbers.map(BigInt) : numbers);
    if (asBigInts) {
      const exact = times.map(([seconds, nanos]) => BigInt(seconds) * 1_000_000_000n + BigInt(nanos));
      const millis = exact.map((nanos) => nanos / 1_000_000n);
      put(TIMES, 'Ms', millis);
      put(TIMES, 'Ns', exact);
    } else {
      const millis = times.map(([seconds, nanos]) => seconds * 1000 + nanos / 1e6);
      put(TIMES, 'Ms', millis);
    }
  }

  static {
    for (const name of TIMES) {
      Object.defineProperty(this.prototype, name, {
        get() {
          return (this.#dates[name] ??= new Date(Math.round(Number(this[`${name}Ms`]))));
        },
        set(date) {
          this.#dates[name] = date;
        },
        enumerable: true,
      });
    }
  }
}

/** Node shows the type when it prints an entry, as its place in this list. */
const DIRENT_TYPES = [0, S_IFREG, S_IFDIR, S_IFLNK, S_IFIFO, S_IFSOCK, S_IFCHR, S_IFBLK];
const TYPE = Symbol('type');

class Dirent extends FileKind {
  /** @param {any} name @param {number} type @param {any} parentPath */
  constructor(name, type, parentPath) {
    super(type);
    this.name = name;
    this.parentPath = parentPath;
    this[TYPE] = DIRENT_TYPES.indexOf(type);
  }
}

/** @type {() => Stats} */
const missingStats = () => new Stats(/** @type {any} */ ([NUMBERS.map(() => 0), TIMES.map(() => [0, 0])]));

module.exports = { Dirent, Stats, missingStats };
