/** A client of the DevTools protocol, and the parts of that protocol in use. */

import { InputError, SurroundingsError } from "../../base/mod.ts";

/** Lines and columns count from 0. */
export interface Location {
  readonly scriptId: string;
  readonly lineNumber: number;
  readonly columnNumber?: number;
}

export interface RemoteObject {
  readonly type: string;
  readonly value?: unknown;
  readonly description?: string;
  readonly objectId?: string;
}

export interface CallFrame {
  readonly callFrameId: string;
  readonly functionName: string;
  readonly location: Location;
  readonly scopeChain: readonly { readonly type: string; readonly object: RemoteObject }[];
}

export interface Pause {
  readonly callFrames: readonly CallFrame[];
  readonly reason: string;
  readonly data?: RemoteObject;
  readonly hitBreakpoints?: readonly string[];
}

export interface Script {
  readonly scriptId: string;
  readonly url: string;
  readonly sourceMapURL?: string;
}

export interface Evaluation {
  readonly result: RemoteObject;
  readonly exceptionDetails?: { readonly text: string; readonly exception?: RemoteObject };
}

interface Events {
  "Debugger.paused": Pause;
  "Debugger.resumed": unknown;
  "Debugger.scriptParsed": Script;
}

/** Thrown by every call that the run did not live to answer. */
export class RunEnded extends Error {}

export class Connection {
  readonly closed: Promise<void>;
  readonly #socket: WebSocket;
  readonly #calls = new Map<number, PromiseWithResolvers<unknown>>();
  readonly #handlers = new Map<string, (event: never) => void>();
  #lastId = 0;

  static open(address: string): Promise<Connection> {
    // Clusters often set a proxy, which must not be told the secret.
    for (const name of ["NO_PROXY", "no_proxy"]) Deno.env.set(name, new URL(address).hostname);
    const socket = new WebSocket(address);
    return new Promise((resolve, reject) => {
      socket.onopen = () => resolve(new Connection(socket));
      socket.onerror = () =>
        reject(new SurroundingsError("Cannot reach the run's inspector: the run may have ended"));
    });
  }

  private constructor(socket: WebSocket) {
    this.#socket = socket;
    socket.onmessage = ({ data }) => this.#receive(data);
    this.closed = new Promise((resolve) => {
      socket.onclose = () => {
        for (const { reject } of this.#calls.values()) reject(new RunEnded());
        resolve();
      };
    });
  }

  on<Name extends keyof Events>(name: Name, handler: (event: Events[Name]) => void): void {
    this.#handlers.set(name, handler);
  }

  assertOpen(): void {
    if (this.#socket.readyState !== WebSocket.OPEN) throw new RunEnded();
  }

  async call<Result = unknown>(method: string, params: object = {}): Promise<Result> {
    this.assertOpen();
    const call = Promise.withResolvers<unknown>(), id = ++this.#lastId;
    this.#calls.set(id, call);
    this.#socket.send(JSON.stringify({ id, method, params }));
    return await call.promise as Result;
  }

  /** V8 then drops this client's breakpoints, and resumes. */
  close(): void {
    this.#socket.close();
  }

  #receive(text: string): void {
    const { id, method, params, result, error } = JSON.parse(text);
    if (id === undefined) return this.#handlers.get(method)?.(params as never);
    if (error) this.#calls.get(id)?.reject(new InputError(`The run refuses: ${error.message}`));
    else this.#calls.get(id)?.resolve(result);
    this.#calls.delete(id);
  }
}
