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
