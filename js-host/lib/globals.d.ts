// The globals that the modules here use, beyond those of the language.

declare const process: any;
declare var DOMException: any;
declare const performance: { now(): number };
declare function atob(encoded: string): string;
declare function btoa(text: string): string;
declare function queueMicrotask(callback: () => void): void;
declare function setTimeout(callback: (...args: any[]) => void, delay?: number, ...args: unknown[]): any;
declare function clearTimeout(timer: unknown): void;

interface ErrorConstructor {
  stackTraceLimit: number;
  prepareStackTrace: (error: Error, frames: any[]) => unknown;
  captureStackTrace(target: object, above?: Function): void;
}
