// What the Rust side of the host gives to the modules here.

// Values

/**
 * The engine's class of an object, which no script can fake: 'Object', 'Array', 'Error', 'Number', 'String', 'Boolean',
 * 'Symbol', 'BigInt', 'Arguments', 'Date', 'RegExp', 'Function', 'GeneratorFunction', 'AsyncFunction',
 * 'AsyncGeneratorFunction', 'Generator', 'AsyncGenerator', 'Map', 'Set', 'WeakMap', 'WeakSet', 'WeakRef', 'Map Iterator',
 * 'Set Iterator', 'ArrayBuffer', 'SharedArrayBuffer', 'DataView', 'Uint8Array' and its kin, 'Promise', 'Proxy',
 * 'Module', 'DOMException'. It is '' for a primitive.
 */
export function classOf(value: unknown): string;
export function promiseState(promise: Promise<unknown>): ['pending' | 'fulfilled' | 'rejected', unknown];
/** The target and the handler. Both are null once the proxy is revoked. */
export function proxyParts(proxy: object): [object | null, object | null];

// Text

/** Hex stops at the first bad pair. Base64 takes both alphabets and skips other characters. */
export function encode(text: string, encoding: 'utf8' | 'utf16le' | 'latin1' | 'hex' | 'base64'): ArrayBuffer;
export function decode(
  bytes: Uint8Array,
  encoding: 'utf8' | 'utf16le' | 'latin1' | 'ascii' | 'hex' | 'base64' | 'base64url',
): string;
export function isUtf8(bytes: Uint8Array): boolean;
export function compareBytes(first: Uint8Array, second: Uint8Array): -1 | 0 | 1;
/** The offset of the first or the last occurrence, or -1. */
export function findBytes(haystack: Uint8Array, needle: Uint8Array, last: boolean): number;
/** The lower-case WHATWG name for a label, if there is such an encoding. */
export function encodingName(label: string): string | undefined;
/** A decoder for one stream of text. With `fatal`, it gives undefined for bad input. It is spent after `isLast`. */
export function newDecoder(
  name: string,
  fatal: boolean,
  ignoreBOM: boolean,
): (bytes: Uint8Array, isLast: boolean) => string | undefined;

// URLs

export type UrlField =
  'href' | 'protocol' | 'username' | 'password' | 'host' | 'hostname' | 'port' | 'pathname' | 'search' | 'hash';
export type UrlParts = Record<UrlField | 'origin', string>;
export function parseUrl(input: string, base?: string): UrlParts | undefined;
/** As the WHATWG setters do: a bad value changes nothing. */
export function changeUrl(href: string, field: Exclude<UrlField, 'href'>, value: string): UrlParts;
export function parseForm(query: string): [string, string][];
export function formatForm(pairs: [string, string][]): string;
export function domainToAscii(domain: string): string;
export function domainToUnicode(domain: string): string;

// Conventions for what follows

/** A Rust value, which can only be handed back. */
export type Handle = object;
/** What the system refused: thrown by a call that returns its result, and given to a callback. */
export type Failure = { number: number; detail?: string };
export type Done<T = void> = (failure: Failure | null, value?: T) => void;
export type Word = string | Uint8Array;
export type Address = [ip: string, port: number];

export function describeErrno(number: number): [code: string, text: string] | undefined;
/** Makes the engine note the place of the next throw, and not that of an error made before it. */
export function takeTrace(): string | undefined;
/** Has `activeResources` list a resource of this kind, until it is collected or no longer counted. */
export function newTally(kind: string): Handle;
export function nextCallIsForPromise(isSo: boolean): void;
export function setCounted(tally: Handle, isCounted: boolean): void;
export function activeResources(): string[];

// Modules

export function loadBuiltin(id: string): (module: object, require: (path: string) => unknown) => void;
export function readSource(path: string): string;
export function evaluateScript(source: string, filename: string): any;
export function evaluateModule(name: string, source: string): [ended: Promise<void>, namespace: any];

// Scheduling

/** The loop's clock, in nanoseconds. */
export function now(): number;
export function nextTick(callback: () => void): void;
export function queueCloseCallback(callback: () => void): void;
export function holdLoop(): Handle;
export function releaseLoop(hold: Handle): void;
export function callbackThrew(): void;
/** How many drains have ended. */
export function drains(): number;
/** The milliseconds for which the loop has been idle and active, once it has started. */
export function loopTimes(): [number, number] | undefined;
export function setTimer(callback: () => void, millis: number, repeats: boolean): Handle;
export function clearTimer(timer: Handle): void;
/** False if it has fired or been cleared. */
export function refreshTimer(timer: Handle): boolean;
export function refTimer(timer: Handle, referenced: boolean): void;
export function setImmediate(callback: () => void): Handle;
export function clearImmediate(immediate: Handle): void;
export function refImmediate(immediate: Handle, referenced: boolean): void;

// The process and the machine

/** Ends this thread's script. No `catch` or `finally` runs. */
export function exit(code: number): never;
export function onBeforeExit(callback: () => void): void;
export function onExit(callback: () => void): void;
export function runJobs(): void;
/** Reports the promises that were rejected with no handler, and says whether there were any. */
export function judgeRejections(): boolean;
export function forgetLateHandler(promise: Promise<unknown>): void;
export function signalNumbers(): [string, number][];
export function listenFor(signal: string, heard: () => void): Handle;
export function stopListeningFor(signals: Handle): void;
export function kill(pid: number, signal: number): void;
export function version(): string;
export function platform(): [system: string, architecture: string];
export function processIds(): [pid: number, ppid: number];
export function userIds(): [uid: number, euid: number, gid: number, egid: number];
export function executable(): string;
export function cwd(): string | ArrayBuffer;
export function chdir(directory: Word): void;
export function umask(mask: number): number;
export function environment(): [string, string][];
export function cpuTime(): [user: number, system: number];
export function uname(): [type: string, host: string, release: string, version: string, machine: string];
export function user(): [uid: number, gid: number, name: string, home: string, shell: string] | undefined;
export function parallelism(): number;
export function cpus(): [model: string, speed: number][];
/** For each processor, its milliseconds in the modes user, nice, system, idle, waiting and interrupt. */
export function cpuTimes(): number[][];
export function interfaceAddresses(): [
  name: string,
  address: string,
  mask: string,
  prefix: number,
  mac: string,
  isLoopback: boolean,
  scope: number | undefined,
][];
export function memory(): [total: number, free: number];
export function residentBytes(): number;
export function heapBytes(): [all: number, inBuffers: number];
export function uptime(): number;
export function loadAverage(): number[];
export function digests(): string[];
export const pbkdf2: Call<
  [password: Uint8Array, salt: Uint8Array, rounds: number, len: number, digest: string],
  ArrayBuffer
>;

// Files

/** It blocks and returns its result if the last argument is undefined, and otherwise calls that. */
type Call<Args extends unknown[], T = void> = (...args: [...Args, Done<T> | undefined]) => T;
/** Text, unless it is not UTF-8. */
type Name = string | ArrayBuffer;
/** The numbers of `fs.Stats` in its order, and its four times. */
export type Stat = [numbers: number[], times: [seconds: number, nanos: number][]];

export function openFlags(): [string, number][];
export const access: Call<[path: Word, mode: number]>;
export const chmod: Call<[path: Word, mode: number]>;
export const chown: Call<[path: Word, uid: number | undefined, gid: number | undefined]>;
export const copyFile: Call<[from: Word, to: Word]>;
export const lchown: typeof chown;
export const link: Call<[original: Word, link: Word]>;
export const lstat: typeof stat;
export const mkdir: Call<[path: Word, mode: number]>;
export const readdir: Call<[path: Word], [name: Name, type: number][]>;
export const readlink: Call<[path: Word], Name>;
export const realpath: Call<[path: Word], Name>;
export const removeTree: Call<[path: Word]>;
export const rename: Call<[from: Word, to: Word]>;
export const rmdir: Call<[path: Word]>;
export const stat: Call<[path: Word], Stat>;
export const symlink: Call<[target: Word, link: Word]>;
export const unlink: Call<[path: Word]>;
export const utimes: Call<[path: Word, accessed: number, modified: number]>;
export const open: Call<[path: Word, flags: number, mode: number], number>;
export const close: Call<[fd: number]>;
export const fchmod: Call<[fd: number, mode: number]>;
export const fchown: Call<[fd: number, uid: number | undefined, gid: number | undefined]>;
export const fdatasync: Call<[fd: number]>;
export const fstat: Call<[fd: number], Stat>;
export const fsync: Call<[fd: number]>;
export const ftruncate: Call<[fd: number, len: number]>;
export const futimes: Call<[fd: number, accessed: number, modified: number]>;
export const readAt: Call<[fd: number, offset: number, len: number], ArrayBuffer>;
export const readNext: Call<[fd: number, len: number], ArrayBuffer>;
export const writeAt: Call<[fd: number, offset: number, data: Uint8Array]>;
export const writeNext: Call<[fd: number, data: Uint8Array]>;

// Streams and sockets

export type Binding = { reuseAddress: boolean; reusePort: boolean; ipv6Only: boolean; backlog?: number };

export function openStandard(fd: number): Handle;
export function isTerminal(stream: Handle): boolean;
/** Of standard output or error. */
export function terminalSize(fd: number): [columns: number, rows: number] | undefined;
/** It stays paused until `setReading`. */
export function watchStream(
  stream: Handle,
  onData: (bytes: ArrayBuffer) => void,
  onEnd: () => void,
  onError: (failure: Failure) => void,
): void;
export function setReading(stream: Handle, isReading: boolean): void;
export function refStream(stream: Handle, referenced: boolean): void;
/** Takes all the data, and gives the number of bytes that are waiting for the kernel. */
export function send(stream: Handle, data: Word): number;
export function unsentBytes(stream: Handle): number;
export function whenSent(stream: Handle, done: Done): void;
export function endStream(stream: Handle, done: () => void): void;
export function closeStream(stream: Handle, done: () => void): void;
export function ipVersion(text: string): 0 | 4 | 6;
export function lookup(host: string, done: Done<string[]>): void;
export function listenTcp(address: Address, binding: Binding, accepted: Done<Handle>): Handle;
export function listenUnix(path: Word, accepted: Done<Handle>): Handle;
export function listenerAddress(listener: Handle): Address | undefined;
export function refListener(listener: Handle, referenced: boolean): void;
export function closeListener(listener: Handle): void;
/** These two give a handle for `cancel`. */
export function connectTcp(to: Address, from: Address | undefined, done: Done<Handle>): Handle;
export function connectUnix(path: Word, done: Done<Handle>): Handle;
export function cancel(request: Handle): void;
export function addresses(stream: Handle): [local: Address, remote: Address] | undefined;
export function setNoDelay(stream: Handle, on: boolean): void;
export function setKeepAlive(stream: Handle, seconds: number | undefined): void;
export function reset(stream: Handle): void;

export function bindUdp(
  address: Address,
  binding: Binding,
  received: (failure: Failure | null, bytes?: ArrayBuffer, sender?: Address) => void,
): Handle;
export function connectUdp(socket: Handle, peer: Address | undefined): void;
export function udpAddress(socket: Handle, ofPeer: boolean): Address;
export function sendDatagram(socket: Handle, data: Uint8Array, to: Address | undefined, done: Done): void;
export function unsentDatagramBytes(socket: Handle): number;
export function refUdp(socket: Handle, referenced: boolean): void;
export function closeUdp(socket: Handle): void;
export function udpBufferSize(socket: Handle, ofSending: boolean): number;
/** `name` is that of the method of `dgram.Socket`. */
export function setUdpOption(socket: Handle, name: string, value: number): void;
export function setMembership(socket: Handle, group: string, on: string | undefined, joins: boolean): void;
export function setMulticastInterface(socket: Handle, address: string): void;

// Children

export type Plan = {
  file: string;
  argv0: string;
  args: string[];
  env: string[][];
  cwd?: Word;
  uid?: number;
  gid?: number;
  detached: boolean;
  /** Null ignores a descriptor, a number or a handle shares one of ours, and a string makes a socket. */
  stdio: (null | number | Handle | string)[];
};
/** A code, or the name of a signal. */
type Status = number | string;

export function spawn(plan: Plan, exited: Done<Status>): [pid: number, child: Handle, streams: (Handle | undefined)[]];
export function spawnSync(
  plan: Plan,
  input: Word | undefined,
  millis: number | undefined,
  mostBytes: number,
  killSignal: string,
): [pid: number, status: Status | undefined, outputs: (ArrayBuffer | undefined)[], failure: Failure | undefined];
export function killChild(child: Handle, signal: string): void;
export function refChild(child: Handle, referenced: boolean): void;
/** Closes a stream and keeps its descriptor, which a plan may name. */
export function setAside(stream: Handle): Handle;
/** Makes a stream of it again. */
export function takeUp(aside: Handle): Handle;
export function closeAside(aside: Handle): void;
export function adoptChannel(fd: number): Handle;

// Workers

/** Primitives, arrays and buffers, and the ports that travel with them. */
export type Message = [plain: unknown, ports: Handle[]];

export function newChannel(): [Handle, Handle];
export function post(port: Handle, message: Message): void;
export function takeMessage(port: Handle): Message | undefined;
/** Without `onMessage`, messages wait. */
export function watchPort(
  port: Handle,
  onMessage: ((message: Message) => void) | undefined,
  onClose: (() => void) | undefined,
): void;
export function refPort(port: Handle, referenced: boolean): void;
export function closePort(port: Handle): void;
/** Another object for the same memory. */
export function shareAgain(buffer: SharedArrayBuffer): SharedArrayBuffer;
/** The membership lasts until the port is closed. */
export function joinBroadcast(name: string): [membership: Handle, port: Handle];
export function broadcast(from: Handle, plain: unknown): void;
export function sharedVariables(environment: number): [string, string][];
export function setSharedVariable(environment: number, name: string, value: string | undefined): void;
export function nextThreadId(): number;
export function startWorker(settings: Message, exited: Done<number>): Handle;
export function workerTimes(worker: Handle): [number, number] | undefined;
export function workerPort(worker: Handle): Handle;
export function refWorker(worker: Handle, referenced: boolean): void;
export function terminate(worker: Handle): void;
export function waitAt(cell: Uint8Array, expected: Uint8Array, millis: number): 'ok' | 'not-equal' | 'timed-out';
/** Gives nothing if the cell has another value. */
export function watchCell(cell: Uint8Array, expected: Uint8Array, notified: () => void): Handle | undefined;
/** False if it has been notified already. */
export function unwatchCell(waiter: Handle): boolean;
export function notifyAt(cell: Uint8Array, most: number): number;

// Diagnostics

export function wantsSites(): boolean;
/** Also gives it as `file:line`. */
export function newSite(file: string, line: number, column: number, source: string | undefined): [Handle, string];
/** What `run` schedules or opens comes from that site. */
export function withSite<T>(site: Handle, run: () => T): T;
export function blockingCall<T>(name: string, run: () => T): T;
export function setRunningSite(site: Handle): void;
/** `entry` counts the loop's calls into the script. */
export function position(): [turn: number, phase: string, entry: number, isJob: boolean];
/** These write to standard error at once. */
export function printNote(note: string): void;
export function printStack(sites: Handle[]): void;
export function readForDisplay(path: string): string | undefined;
export function realDirectory(): Word;

// Simulation

/** The time in milliseconds since 1970, or undefined if this is not a simulation. */
export function simulatedDate(): number | undefined;
export function simulatedRandom(): number;

// Packages

/** The file that a package's name or an `#import` means in a folder. If there is a code, the text is the reason why not. */
export function findPackage(specifier: string, folder: string, isImport: boolean): [string | undefined, string];

// HTTP

/** The length, the minor version, the method and target or the status and reason, and then names and values in turn. */
export type Head = [number, number, string, string, string[]];
/** Undefined if more has to come, and the code of an error if it is no head. */
export function parseHead(bytes: Uint8Array, isRequest: boolean): Head | string | undefined;

// Hashes and random bytes

/** With a key, it is an HMAC. */
export function newHash(name: string, key: Uint8Array | undefined): object;
export function copyHash(hash: object): object;
export function addToHash(hash: object, bytes: Uint8Array): void;
export function sumOfHash(hash: object): ArrayBuffer;
export function randomBytes(length: number, done: Function | undefined): ArrayBuffer;

// Compression

/** It compresses if it has a level, and otherwise expands. */
export function newCodec(
  wrapping: string,
  level: number | undefined,
  windowBits: number,
  dictionary: Uint8Array | undefined,
): object;
/** Gives how much input it has taken, up to `room` bytes of output, and whether the data has ended. */
export function runCodec(
  codec: object,
  input: Uint8Array,
  flush: number,
  room: number,
  done: Function | undefined,
): [number, ArrayBuffer, boolean];
export function crc32(bytes: Uint8Array, start: number): number;

// Watching files

export function watch(
  path: string | Uint8Array,
  isRecursive: boolean,
  onChange: (failure: any, event: string, name?: string | ArrayBuffer) => void,
): object;
export function closeWatcher(watcher: object): void;
export function refWatcher(watcher: object, referenced: boolean): void;

// The stores of `AsyncLocalStorage`

export type Frame = Map<object, unknown> | undefined;
export function frame(): Frame;
export function setFrame(frame: Frame): void;
export function setFrameOfNextJob(frame: Frame): void;
/** From now on, the hook `promiseEvent` is called. */
export function followPromises(): void;
