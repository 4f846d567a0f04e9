/** The site's MPI, loaded at run time, so that measuring it takes no compiler. */

import { dirname, join } from "@std/path";
import { InputError, SurroundingsError } from "../base/mod.ts";
import { statusOf } from "../base/io/mod.ts";

const OPEN_MPI_NAMES = ["libmpi.so.40", "libmpi.so.20"];
/** Intel MPI, MVAPICH and Cray MPICH share MPICH's ABI. */
const MPICH_NAMES = ["libmpi.so.12", "libmpich.so.12", "libmpi_cray.so.12"];
const MPICH_VERSION = /MPICH|MVAPICH|Intel\(R\) MPI/;
const MPICH_WORLD = 0x44000000n, MPICH_BYTE = 0x4c00010dn;
const MPICH_NO_RANK = -1, OPEN_MPI_NO_RANK = -2;
/** `RTLD_LAZY | RTLD_GLOBAL`: an MPI's plug-ins look for its symbols. */
const LOAD_FLAGS = 0x101;
/** Room for any status, request, host name or version, under either ABI. */
const ROOM_BYTES = 8192;

const LOADER_SYMBOLS = {
  dlopen: { parameters: ["buffer", "i32"], result: "pointer" },
  dlsym: { parameters: ["pointer", "buffer"], result: "pointer" },
  dlerror: { parameters: [], result: "pointer" },
} as const;

/** A handle is a pointer under Open MPI, and an `int` under MPICH, which fits in one. */
const MESSAGE = ["pointer", "i32", "pointer", "i32", "i32", "pointer"] as const;
const MPI_SYMBOLS = {
  MPI_Get_library_version: { parameters: ["buffer", "buffer"], result: "i32" },
  MPI_Get_processor_name: { parameters: ["buffer", "buffer"], result: "i32" },
  MPI_Init: { parameters: ["pointer", "pointer"], result: "i32" },
  MPI_Finalize: { parameters: [], result: "i32" },
  MPI_Comm_rank: { parameters: ["pointer", "buffer"], result: "i32" },
  MPI_Comm_size: { parameters: ["pointer", "buffer"], result: "i32" },
  MPI_Send: { parameters: MESSAGE, result: "i32" },
  MPI_Isend: { parameters: [...MESSAGE, "pointer"], result: "i32" },
  MPI_Irecv: { parameters: [...MESSAGE, "pointer"], result: "i32" },
  MPI_Recv: { parameters: [...MESSAGE, "pointer"], result: "i32" },
  MPI_Test: { parameters: ["pointer", "buffer", "pointer"], result: "i32" },
  MPI_Wait: { parameters: ["pointer", "pointer"], result: "i32" },
} as const;

/** What a rank repeats. Like an application, it sends what has just been written. */
export const enum Turn {
  Send,
  Receive,
  /** A send and then a receive. */
  Ping,
  Pong,
  /** A receive and a send at once, with no blocking. */
  Exchange,
}

/** By `Turn`. */
const CALLS_PER_TURN = [1, 1, 2, 2, 4];
/** A call with no peer takes less once V8 has compiled its caller. */
export const COMPILED_CALL_SECONDS = 6e-8;
const MOST_WARM_UP_MILLISECONDS = 5000;

const cString = (text: string) => new TextEncoder().encode(`${text}\0`);

/** This process as a rank, with one buffer for its messages. An error of MPI ends the job. */
export class Mpi {
  /** Such as `Open MPI v4.1.4 (libmpi.so.40)`. */
  readonly description: string;
  readonly hostName: string;
  readonly rank: number;
  readonly rankCount: number;
  readonly #calls: Deno.DynamicLibrary<typeof MPI_SYMBOLS>["symbols"];
  readonly #world: Deno.PointerValue;
  readonly #byte: Deno.PointerValue;
  /** `MPI_PROC_NULL` */
  readonly #noRank: number;
  readonly #data: Deno.PointerValue;
  /** The second half of the buffer, which only an exchange uses. */
  readonly #spare: Deno.PointerValue;
  readonly #room = new Uint8Array(3 * ROOM_BYTES);
  readonly #status = Deno.UnsafePointer.of(this.#room);
  readonly #request = Deno.UnsafePointer.of(this.#room.subarray(ROOM_BYTES));
  readonly #secondRequest = Deno.UnsafePointer.of(this.#room.subarray(2 * ROOM_BYTES));
  readonly #answer = new Int32Array(1);

  /** @param library By default it is looked for. */
  constructor(readonly buffer: ArrayBuffer, library: string | undefined) {
    const { path, addressOf } = load(library);
    const calls = this.#calls = Deno.dlopen(path, MPI_SYMBOLS).symbols;
    const version = this.#textFrom(calls.MPI_Get_library_version).split(/[,\n]/)[0]!;
    const openMpiWorld = addressOf("ompi_mpi_comm_world");
    // These put another ABI in front of an MPI, and still give that MPI's name.
    if (/libmpi(_abi|trampoline)/.test(path) || !(openMpiWorld || MPICH_VERSION.test(version))) {
      throw new InputError(
        `${path} (${version}) has neither Open MPI's ABI nor MPICH's: ` +
          "run osu_latency with it, and give the output to --from",
      );
    }
    this.description = `${version.replace(/\s+/g, " ").trim()} (${path})`;
    this.#world = openMpiWorld ?? Deno.UnsafePointer.create(MPICH_WORLD);
    this.#byte = addressOf("ompi_mpi_byte") ?? Deno.UnsafePointer.create(MPICH_BYTE);
    this.#data = Deno.UnsafePointer.of(buffer);
    this.#spare = Deno.UnsafePointer.offset(this.#data!, buffer.byteLength / 2);
    this.#noRank = openMpiWorld ? OPEN_MPI_NO_RANK : MPICH_NO_RANK;
    calls.MPI_Init(null, null);
    this.hostName = this.#textFrom(calls.MPI_Get_processor_name);
    calls.MPI_Comm_rank(this.#world, this.#answer);
    this.rank = this.#answer[0]!;
    calls.MPI_Comm_size(this.#world, this.#answer);
    this.rankCount = this.#answer[0]!;
  }

  /**
   * Takes `count` turns, and gives the seconds of one. A call into MPI costs some 200 ns until V8
   * has compiled its caller, and under 10 ns after that. All timed calls are therefore made here,
   * where `warmUp` reaches them, and the arguments must be small integers, as they were then.
   */
  repeat(turn: Turn, peer: number, tag: number, sizeBytes: number, count: number): number {
    const calls = this.#calls, byte = this.#byte, world = this.#world, status = this.#status;
    const start = performance.now();
    for (let left = count, data = this.#data, spare = this.#spare; left > 0; left--) {
      if (turn === Turn.Exchange) {
        calls.MPI_Irecv(spare, sizeBytes, byte, peer, tag, world, this.#secondRequest);
        calls.MPI_Isend(data, sizeBytes, byte, peer, tag, world, this.#request);
        calls.MPI_Wait(this.#secondRequest, status);
        calls.MPI_Wait(this.#request, status);
        const received = spare;
        spare = data;
        data = received;
        continue;
      }
      if (turn === Turn.Pong) calls.MPI_Recv(data, sizeBytes, byte, peer, tag, world, status);
      if (turn !== Turn.Receive) calls.MPI_Send(data, sizeBytes, byte, peer, tag, world);
      if (turn === Turn.Ping || turn === Turn.Receive) {
        calls.MPI_Recv(data, sizeBytes, byte, peer, tag, world, status);
      }
    }
    return (performance.now() - start) / 1000 / count;
  }

  /** Takes turns with no peer until `repeat` is compiled, and gives what a call still takes. */
  warmUp(): number {
    for (const end = performance.now() + MOST_WARM_UP_MILLISECONDS;;) {
      const slowest = Math.max(...CALLS_PER_TURN.map((callCount, turn) => {
        const times = Array.from({ length: 50 }, () => this.repeat(turn, this.#noRank, 0, 0, 50));
        return Math.min(...times) / callCount;
      }));
      if (slowest < COMPILED_CALL_SECONDS || performance.now() > end) return slowest;
    }
  }

  send(peer: number, tag: number, sizeBytes: number): void {
    this.repeat(Turn.Send, peer, tag, sizeBytes, 1);
  }

  receive(peer: number, tag: number, sizeBytes: number): void {
    this.repeat(Turn.Receive, peer, tag, sizeBytes, 1);
  }

  /** Starts the one send that `test` and `wait` are about. */
  isend(peer: number, tag: number, sizeBytes: number): void {
    this.#calls.MPI_Isend(this.#data, sizeBytes, this.#byte, peer, tag, this.#world, this.#request);
  }

  test(): boolean {
    this.#calls.MPI_Test(this.#request, this.#answer, this.#status);
    return this.#answer[0] !== 0;
  }

  wait(): void {
    this.#calls.MPI_Wait(this.#request, this.#status);
  }

  [Symbol.dispose](): void {
    this.#calls.MPI_Finalize();
  }

  #textFrom(
    call: (text: Uint8Array<ArrayBuffer>, length: Int32Array<ArrayBuffer>) => unknown,
  ): string {
    call(this.#room.fill(0), this.#answer);
    return new Deno.UnsafePointerView(this.#status!).getCString();
  }
}

function load(library: string | undefined) {
  if (Deno.build.os !== "linux") throw new SurroundingsError("The ping-pong runs on Linux only");
  const { dlopen, dlsym, dlerror } = Deno.dlopen("libdl.so.2", LOADER_SYMBOLS).symbols;
  const paths = library === undefined ? likelyLibraries() : [library];
  for (const path of paths) {
    const handle = dlopen(cString(path), LOAD_FLAGS);
    if (handle === null) {
      if (library === undefined && !path.includes("/")) continue;
      const reason = new Deno.UnsafePointerView(dlerror()!).getCString();
      throw new InputError(`Cannot load MPI (${reason}): name a library that loads with --mpi`);
    }
    const addressOf = (name: string) => dlsym(handle, cString(name));
    if (Object.keys(MPI_SYMBOLS).every(addressOf)) return { path, addressOf };
    throw new InputError(`${path} is no library of MPI 3 or later: name one with --mpi`);
  }
  throw new InputError(
    `Found none of ${paths.join(", ")}: load your site's MPI module, or give --mpi the library ` +
      'that "ldd ./application" shows',
  );
}

/** The launcher's kind of MPI: from the installation of `mpiexec`, else from wherever the loader looks. */
function likelyLibraries(): string[] {
  const names = Deno.env.has("OMPI_COMM_WORLD_SIZE")
    ? OPEN_MPI_NAMES
    : Deno.env.has("MPI_LOCALNRANKS") // Hydra's
    ? MPICH_NAMES
    : ["libmpi.so", ...OPEN_MPI_NAMES, ...MPICH_NAMES];
  const foldersIn = (variable: string) => Deno.env.get(variable)?.split(":").filter(Boolean) ?? [];
  const mpiexec = foldersIn("PATH").map((folder) => join(folder, "mpiexec")).find(statusOf);
  const prefix = mpiexec && dirname(dirname(Deno.realPathSync(mpiexec)));
  const own = prefix ? ["lib", "lib64", "lib/release"].map((it) => join(prefix, it)) : [];
  // A module's folder goes before the system's, whichever name its library has.
  const folders = [...foldersIn("LD_LIBRARY_PATH"), ...own];
  const present = folders.flatMap((folder) => names.map((name) => join(folder, name)));
  return [...present.filter(statusOf), ...names];
}
