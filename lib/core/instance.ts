/** The two builds of the core, behind one face. */

import { invariant } from "../base/mod.ts";
import * as exports from "./exports.ts";
import { type Bytes, type Ints, type Reals, runOutOfMemory } from "./memory.ts";

/**
 * One build of the core. What its calls return is a record in the plain build and an address in the
 * compiled one, so a host only hands it back. Compiled, a boolean comes as 0 or 1.
 */
export interface CoreInstance {
  readonly calls: typeof exports;
  /** The memory of the compiled build, which the tables of a host cannot be part of. */
  readonly ownMemory?: ArrayBuffer;
  /** What to pass for an object whose methods the core is to call. */
  share<Host extends object>(host: Host): Host;
  /** Lets go of what `share` gave. */
  unshare(shared: object): void;
  /** These give the entries of a table of the core's, for as long as the core keeps that table. */
  bytes(table: Bytes): DataView;
  ints(table: Ints): Int32Array;
  reals(table: Reals): Float64Array;
}

const itself = <T>(value: T): T => value;

/** The core as ordinary TypeScript. It has no state, so all simulations share it. */
export const PLAIN_CORE: CoreInstance = {
  // A bundler makes a getter of each member of a namespace, and V8 inlines no call through one.
  calls: { ...exports },
  share: itself,
  unshare() {},
  bytes: itself,
  ints: itself,
  reals: itself,
};

/** A new instance of the compiled core, which a build puts beside its bundle, or else the plain one. */
export function fastestCore(): CoreInstance {
  try {
    return new CompiledCore(Deno.readFileSync(new URL("core.wasm", import.meta.url)));
  } catch (error) {
    // A checkout has no such file, `ulimit -v` may leave no room, and an old processor has no SIMD.
    const causes = [Deno.errors.NotFound, RangeError, WebAssembly.CompileError];
    if (causes.some((cause) => error instanceof cause)) return PLAIN_CORE;
    throw error;
  }
}

type ResizableMemory = WebAssembly.Memory & { toResizableBuffer(): ArrayBuffer };
type Method = (...numbers: number[]) => unknown;

/** As in `wasm/memory.ts`: a table's entries start this far behind its length. */
const HEADER_BYTES = 8;

export class CompiledCore implements CoreInstance {
  readonly calls: typeof exports;
  /** It is resizable, so that views of it outlast its growth. */
  readonly ownMemory: ArrayBuffer;
  /** By the name of a method, then by the number of a shared object, from 1 up. */
  readonly #methods = new Map<string, (Method | undefined)[]>();
  readonly #freeNumbers: number[] = [];
  #sharedCount = 0;

  constructor(code: Uint8Array<ArrayBuffer>) {
    const module = new WebAssembly.Module(code), hosts: Record<string, Method> = {};
    for (const { name } of WebAssembly.Module.imports(module)) hosts[name] = this.#importOf(name);
    const memory = { breakInvariant: (what: number) => invariant(false, this.#textAt(what)) };
    const instance = new WebAssembly.Instance(module, {
      hosts,
      memory,
      allocator: { runOutOfMemory },
    });
    this.calls = instance.exports as unknown as typeof exports;
    this.ownMemory = (instance.exports.memory as ResizableMemory).toResizableBuffer();
  }

  share<Host extends object>(host: Host): Host {
    const number = this.#freeNumbers.pop() ?? ++this.#sharedCount;
    for (const [name, methods] of this.#methods) {
      methods[number] = (host as Record<string, Method | undefined>)[name]?.bind(host);
    }
    return number as unknown as Host;
  }

  unshare(shared: object): void {
    const number = Number(shared);
    for (const methods of this.#methods.values()) methods[number] = undefined;
    this.#freeNumbers.push(number);
  }

  bytes(table: Bytes): DataView {
    return new DataView(...this.#extentOf(table));
  }

  ints(table: Ints): Int32Array {
    return new Int32Array(...this.#extentOf(table));
  }

  reals(table: Reals): Float64Array {
    return new Float64Array(...this.#extentOf(table));
  }

  /** The import `Class#method` calls that method of the object whose number it is given. */
  #importOf(name: string): Method {
    const method = name.slice(name.indexOf("#") + 1), methods = this.#methods.get(method) ?? [];
    this.#methods.set(method, methods);
    return (host, a, b, c, d, e) => methods[host]!(a, b, c, d, e);
  }

  #extentOf(table: object): [buffer: ArrayBuffer, offset: number, length: number] {
    const buffer = this.ownMemory, address = Number(table) >>> 0;
    return [buffer, address + HEADER_BYTES, new Int32Array(buffer, address, 1)[0]!];
  }

  /** A string of the compiler's is UTF-16, just behind its size. */
  #textAt(address: number): string {
    const buffer = this.ownMemory, [sizeBytes] = new Int32Array(buffer, address - 4, 1);
    return new TextDecoder("utf-16").decode(new Uint8Array(buffer, address, sizeBytes));
  }
}
