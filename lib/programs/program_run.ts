/** One program on one platform, from the files to the result. */

import {
  checkOptions,
  countFrom,
  formatSeconds,
  INPUT,
  InputError,
  isText,
  type OptionTypes,
  PATH,
  plural,
  SWITCH,
  TEXTS,
  type Views,
} from "../base/mod.ts";
import { FlowMachine, machineViews } from "../models/mod.ts";
import {
  flowKernel,
  type Kernel,
  Outputs,
  type Prepared,
  type Run,
  RUN_TYPES,
  sanitizerOf,
  type Surroundings,
} from "../kernel/mod.ts";
import { readMpiSettings } from "../mpi/mod.ts";
import { loadPlatform } from "../platform/mod.ts";
import type { Finding } from "../sanitizer/mod.ts";
import type { Program, SimulationOptions, SimulationResult } from "./api.ts";
import { findDeadlock } from "./runtime/deadlock.ts";
import { Killed, placeOf, thrownFault } from "./runtime/faults.ts";
import { failHost, warnOfVictims } from "./failures.ts";
import { loadProgram, unlessStuck } from "./loading.ts";
import { MpiLauncher } from "./mpi/launcher.ts";
import { Runtime } from "./runtime/runtime.ts";
import { Simulation } from "./simulation.ts";
import { Stage } from "./actors/stage.ts";
import { Phase, type Strand } from "./runtime/strand.ts";

export const SIMULATION_TYPES: OptionTypes<SimulationOptions> = {
  ...RUN_TYPES,
  platform: { ...INPUT, isRequired: true },
  cfg: TEXTS,
  args: TEXTS,
  seed: countFrom(0),
  shuffle: countFrom(0),
  approximate: SWITCH,
  paje: PATH,
  perfetto: PATH,
  record: PATH,
  explore: countFrom(1),
};

function inputsOfProgram(options: SimulationOptions, program: Program | string): string[] {
  return [options.platform, program].filter(isText);
}

/** `program` is a function, or the path of a module that exports one by default. */
export function prepareProgram(
  options: SimulationOptions,
  program: Program | string,
): Prepared<ProgramRun> {
  if (!isText(program) && typeof program !== "function") {
    throw new InputError('Call it as simulate({ platform: "FILE.xml" }, (sim) => { ... })');
  }
  checkOptions(options, SIMULATION_TYPES);
  const rival = (["shuffle", "paje", "perfetto", "record"] as const)
    .find((name) => options[name] !== undefined);
  if (options.explore !== undefined && rival !== undefined) {
    throw new InputError(`--explore makes many runs, and --${rival} is for one: keep one of them`);
  }
  const files = inputsOfProgram(options, program);
  return { files, open: (surroundings) => new ProgramRun(options, program, surroundings) };
}

export class ProgramRun implements Run<SimulationResult> {
  readonly kernel: Kernel;
  readonly #runtime: Runtime;
  readonly #stage: Stage;
  readonly #warn: Surroundings["warn"];
  readonly #launcher: MpiLauncher;
  readonly #simulation: Simulation;
  readonly #saveFigures: ReturnType<Outputs["claimFigures"]>;

  /** `query` ends the address of a program's file, which is evaluated once for each address. */
  constructor(
    options: SimulationOptions,
    private readonly program: Program | string,
    surroundings: Surroundings,
    private readonly query = "",
  ) {
    const { warn, debugLog } = surroundings, sanitizer = sanitizerOf(options, surroundings);
    const platform = loadPlatform(options.platform, warn);
    const outputs = new Outputs(
      surroundings,
      inputsOfProgram(options, program).concat(platform.profileFiles),
    );
    this.#saveFigures = outputs.claimFigures(options);
    this.#warn = warn;
    const settings = readMpiSettings(platform, options.cfg ?? [], warn);
    this.kernel = flowKernel(settings.precisionSeconds, surroundings);
    const machine = new FlowMachine(this.kernel, platform, settings.network, debugLog);
    if (options.approximate) machine.approximate();
    const shuffleSeed = options.shuffle;
    this.#runtime = new Runtime({ machine, platform, sanitizer, debugLog, shuffleSeed });
    this.#stage = new Stage(this.#runtime);
    const stage = this.#stage, claimOutput = outputs.claim;
    this.#launcher = new MpiLauncher({ ...options, stage, settings, warn, debugLog, claimOutput });
    machine.changes?.watchHosts((host, failure) => failHost(stage, host, failure));
    this.#simulation = new Simulation(stage, this.#launcher, options);
    surroundings.onStrayError?.((error) => this.#noteStrayError(error));
    debugLog("run")?.(`running ${program} on ${options.platform}`);
  }

  setUp(): Promise<void> {
    const { program, query } = this;
    if (!isText(program)) return this.#start(program);
    return unlessStuck(program, loadProgram(program, query).then((loaded) => this.#start(loaded)));
  }

  async #start(program: Program): Promise<void> {
    const runtime = this.#runtime;
    try {
      await program(this.#simulation);
    } catch (error) {
      runtime.noteFailure(thrownFault("The program threw before any actor started", error));
    }
    runtime.isSettingUp = false;
    runtime.throwAnyFailure();
    if (runtime.isWindingUp) runtime.killDaemons();
  }

  runAhead(attention: Int32Array): void {
    this.#runtime.turns.runAhead(attention);
  }

  /** Takes what the program threw where nothing catches it, such as in a helper never awaited. */
  #noteStrayError(error: unknown): void {
    if (error instanceof Killed) return;
    const heading = "The program threw in a function that nothing awaits, which may need an " +
      `"await" before its call`;
    this.#runtime.noteFailure(thrownFault(heading, error));
  }

  describe(): string {
    const { now, eventCount } = this.kernel, { finishedCount, strands } = this.#runtime;
    return `at ${formatSeconds(now)} of simulated time, after ${eventCount} events, ` +
      `${finishedCount} of ${strands.length} actors have finished`;
  }

  views(): Views {
    const { strands, machine, platform } = this.#runtime;
    return {
      actors: () => strands.map((strand) => this.#describeStrand(strand)),
      mailboxes: () =>
        this.#stage.mailboxes.values().flatMap(({ waiting }) => waiting.toArray())
          .map((party) => `${party.strand.who} has ${party.describe()} waiting`).toArray(),
      ...machineViews(machine, platform),
    };
  }

  /** Throws a `VerdictError` if the actors are in a deadlock, or a failure has killed ranks. */
  async conclude(): Promise<SimulationResult> {
    const runtime = this.#runtime, { strands } = runtime;
    runtime.throwAnyFailure();
    this.#launcher.requireFailuresHandled();
    warnOfVictims(strands, this.#warn);
    if (runtime.finishedCount < strands.length) runtime.report(await findDeadlock(runtime));
    if (runtime.sanitizer.isThorough) runtime.report(...this.#firstUnreceived());
    this.#launcher.conclude();
    const actors = strands.map(({ name, hostName, startDate, finishDate, wasKilled }) => (
      { name, host: hostName, start: startDate, finish: finishDate, killed: wasKilled }
    ));
    const makespan = actors.reduce((latest, { finish }) => Math.max(latest, finish), 0);
    return { makespan, ...runtime.machine.isApproximate && { approximate: true }, actors };
  }

  save({ makespan, approximate, actors }: SimulationResult): void {
    const killed = actors.filter(({ killed }) => killed);
    this.#saveFigures?.({
      makespan,
      actors: actors.length,
      actors_killed: killed.length,
      ...approximate && { approximate: 1 },
    });
  }

  close(): void {
    this.#launcher.close();
  }

  #firstUnreceived(): Finding[] {
    const full = this.#stage.mailboxes.values().filter(({ hasMail }) => hasMail).toArray();
    const first = full[0]?.waiting.first;
    if (first === undefined) return [];
    const count = full.reduce((sum, { waiting }) => sum + waiting.length, 0);
    const { strand, frames, date } = first, what = `calls ${first.describe()}`;
    return [{
      name: "unreceived-message",
      detail: `The run ends with ${plural(count, "message")} in mailboxes`,
      operation: { who: strand.who, host: strand.hostName, date, frames, what },
    }];
  }

  #describeStrand(strand: Strand): string {
    const heading = `${strand.id}: ${strand.who} on ${strand.hostName}`;
    if (strand.phase === Phase.Finished) {
      return `${heading} ${strand.wasKilled ? "was killed" : "finished"} at ${strand.finishDate} s`;
    }
    if (strand === this.#runtime.turns.current) return `${heading} runs`;
    const waits = strand.waits.toArray().map(({ reason, frames }) => {
      const place = placeOf(frames);
      return reason.describe() + (place ? ` at ${place.file}:${place.line}` : "");
    });
    return `${heading} ${waits.length > 0 ? `is in ${waits.join(" and ")}` : "is about to start"}`;
  }
}
