/** Reduces a stack to the program's own frames, and the calls by which it entered a library. */

import { describeCall, hexadecimal, moduleName, type Site, type Thread } from "./stacks.ts";

/** What differs between ranks by chance: MPI and its transports, and the languages' runtimes. */
const LIBRARY = new RegExp(
  "^(lib(" + [
    "mpi(ch|cxx|fort|chfort|chcxx|_\\w+)?|open-(pal|rte)|pmix?2?|mca_\\w+|hwloc|event\\w*(-[\\d.]+)?",
    "uc[pstmc](_\\w+)?|fabric|psm2|psm_infinipath|ibverbs|rdmacm",
    "c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|c\\+\\+|gfortran|gomp|i?omp5?|(a|t|l|ub|hwa)san",
  ].join("|") + ")[.-]|mca_\\w+\\.so|ld-(linux|\\d)|\\[vdso]|(memfd:)?preload\\.so)",
);
/** In C, in its profiling form, and in the forms of Fortran's bindings. */
const MPI_CALL = /^(?:p?mpi_(\w+?)(?:_f(?:08(?:ts)?)?)?_*|ompi_(\w+)_f)$/i;
/** Of an MPI that is linked into the program, whose own routines may be called `mpi_setup_`. */
const LINKED_MPI_CALL = /^P?MPI_[A-Z][a-z]/;
/** What the C library adds to the names of its own functions. */
const INNER_PREFIX = /^_+(GI_+)?(libc_|new_|IO_)?|@.*/g;

export const CUT_OFF = "(outer frames unknown)";

/** One frame of a site. */
interface Step {
  readonly label: string;
  readonly module: string;
  readonly isProbable: boolean;
  readonly isInLibrary: boolean;
  /** Such as `MPI_Recv`. */
  readonly mpiCall: string | undefined;
}

/** Remembers each site's frames, since thousands of stacks pass through the same few. */
export class Folder {
  readonly #steps = new Map<Site, Step[]>();

  /** Outermost first. Empty if the thread is in libraries alone, as those that MPI starts are. */
  fold({ sites, isWhole }: Thread): string[] {
    const steps: Step[] = [], labels: string[] = [];
    for (let depth = sites.length; depth-- > 0;) steps.push(...this.#stepsOf(sites[depth]!));
    // `_start` is the C library's, though it lies in the program and may have lost its name.
    if (isWhole && steps[1]?.isInLibrary) steps.shift();
    const first = steps.findIndex(({ isInLibrary }) => !isInLibrary);
    if (first < 0) return labels;
    // A probable caller may hide frames, and in a library it would not be shown.
    if (!isWhole || steps[first - 1]?.isProbable) labels.push(CUT_OFF);
    for (let start = first, end; start < steps.length; start = end) {
      end = endOfCall(steps, start);
      const call = steps.slice(start, end);
      labels.push(call.find(({ mpiCall }) => mpiCall)?.mpiCall ?? call[0]!.label);
    }
    return labels;
  }

  #stepsOf(site: Site): Step[] {
    let steps = this.#steps.get(site);
    if (!steps) this.#steps.set(site, steps = stepsOf(site));
    return steps;
  }
}

/** Whatever MPI calls belongs to it, unless that is a callback in a module that called MPI. */
function endOfCall(steps: readonly Step[], start: number): number {
  const { isInLibrary, mpiCall, module } = steps[start]!;
  if (!isInLibrary) return mpiCall ? steps.length : start + 1;
  let end = start + 1, isInMpi = mpiCall !== undefined;
  for (; end < steps.length; end++) {
    const step = steps[end]!;
    isInMpi ||= step.mpiCall !== undefined;
    if (step.isInLibrary || step.module === module) continue;
    if (!isInMpi || steps.findIndex((outer) => outer.module === step.module) < start) break;
  }
  return end;
}

/** Outermost first. */
function stepsOf({ code, calls, isProbable = false }: Site): Step[] {
  const module = moduleName(code?.module ?? "");
  const isInLibrary = LIBRARY.test(module);
  const step = (label: string, mpiCall?: string) => ({
    label: isProbable && !isInLibrary ? `${label} (probable)` : label,
    module,
    isInLibrary,
    isProbable,
    mpiCall,
  });
  if (calls.length === 0) {
    // By the function, since ranks that spin are never at the same instruction.
    const start = hexadecimal(code?.functionStart || code?.offset || 0);
    return [step(isInLibrary ? `(in ${module})` : `${module}(+${start})`)];
  }
  return calls.toReversed().map((call) =>
    isInLibrary
      ? step(call.name.replace(INNER_PREFIX, ""), mpiCallOf(call.name))
      : step(describeCall(call), LINKED_MPI_CALL.test(call.name) ? mpiCallOf(call.name) : undefined)
  );
}

function mpiCallOf(name: string): string | undefined {
  const call = MPI_CALL.exec(name)?.slice(1).find(Boolean);
  return call && `MPI_${call[0]!.toUpperCase()}${call.slice(1).toLowerCase()}`;
}
