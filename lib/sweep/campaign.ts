/** Reads a campaign file, and spells out its combinations. */

import { dirname, relative } from "@std/path";
import { pathFrom, readInputText, statusOf } from "../base/io/mod.ts";
import { InputError, type Place, stopAtFault, suggestion } from "../base/mod.ts";
import { isObject, type JsonObject, type JsonPath, JsonText } from "../base/formats/mod.ts";
import { FIGURE_NAMES } from "./figures.ts";
import { INTERVAL_COLUMNS } from "./intervals.ts";
import { SWEEP_COMMANDS, type SweepCommand } from "./model.ts";

const MOST_RUNS = 100_000;
const KEYS = ["command", "args", "matrix", "replications", "inputs"];
const FLAG = /^--?[A-Za-z][\w-]*$/;
/** The parameter that replications add, and the flags that each command is given it by. */
const SEED = "seed", SEED_FLAGS = { batch: ["--seed"], replay: [], run: ["--seed", "--shuffle"] };
const NAME = /^[A-Za-z]\w*$/;

/** One value of a parameter. */
interface Choice {
  /** Its cell in the results. */
  readonly shown: string;
  /** What it adds to the command line, if its parameter is a flag. */
  readonly flagWords: readonly string[];
  readonly path: JsonPath;
}

interface Combination {
  readonly parameters: readonly string[];
  /** What follows the command's name. */
  readonly words: readonly string[];
  /** The line of the word that a message is about. */
  placeOfFault(error: InputError): Place;
}

export class Campaign {
  readonly command: SweepCommand;
  /** Absolute. The campaign's paths start from it. */
  readonly folder: string;
  /** The way to `folder` from the current one. */
  readonly shownFolder: string;
  readonly parameterNames: readonly string[];
  readonly replications: number | undefined;
  /** Files that the runs' own code reads. */
  readonly inputs: readonly string[];
  readonly #json: JsonText;
  readonly #args: readonly string[];
  readonly #choices: readonly (readonly Choice[])[];

  constructor(path: string) {
    this.#json = new JsonText(readInputText(path, "campaign"), path);
    // A pipe is in no folder.
    const isInFolder = statusOf(path)?.isFile && !/^\/dev\/(stdin$|fd\/)/.test(path);
    this.folder = Deno.realPathSync(isInFolder ? dirname(path) : ".");
    this.shownFolder = relative(Deno.cwd(), this.folder) || ".";
    const root = this.#object(this.#json.parse(stopAtFault), [], "A campaign");
    for (const key of Object.keys(root).filter((key) => !KEYS.includes(key))) {
      const hint = suggestion(key, KEYS) || ".";
      throw this.#fault([key], `Unknown key "${key}"${hint} A campaign has ${KEYS.join(", ")}`);
    }
    this.command = this.#command(root.command);
    this.#args = this.#words(root.args ?? [], "args");
    this.inputs = this.#words(root.inputs ?? [], "inputs");
    const matrix = this.#object(root.matrix ?? {}, ["matrix"], '"matrix"');
    const names = Object.keys(matrix), isReplicated = root.replications !== undefined;
    const seeds = isReplicated ? [this.#seeds(root.replications, names)] : [];
    this.replications = seeds[0]?.length;
    this.parameterNames = isReplicated ? [...names, SEED] : names;
    this.#choices = [...names.map((name) => this.#parameter(name, matrix[name])), ...seeds];
    if (this.#runCount > MOST_RUNS) {
      throw this.#fault(
        ["matrix"],
        `The matrix has ${this.#runCount} combinations${isReplicated ? " with its seeds" : ""}, ` +
          `and the limit is ${MOST_RUNS}: split it`,
      );
    }
  }

  /** The last parameter changes fastest. */
  *combinations(): Generator<Combination> {
    for (let index = 0; index < this.#runCount; index++) {
      let stride = this.#runCount;
      yield this.#combine(this.#choices.map((choices) => {
        stride /= choices.length;
        return choices[Math.floor(index / stride) % choices.length]!;
      }));
    }
  }

  get #runCount(): number {
    return this.#choices.reduce((count, { length }) => count * length, 1);
  }

  #combine(chosen: readonly Choice[]): Combination {
    const args = this.#args.map((word) =>
      word.replace(
        /\{(\w+)\}/g,
        (all, name) => chosen[this.parameterNames.indexOf(name)]?.shown ?? all,
      )
    );
    const flagCount = args.includes("--") ? args.indexOf("--") : args.length;
    return {
      parameters: chosen.map(({ shown }) => shown),
      words: args.toSpliced(flagCount, 0, ...chosen.flatMap(({ flagWords }) => flagWords)),
      placeOfFault: ({ message, place }) => {
        const suspects: (readonly [string, JsonPath])[] = [
          ...chosen.map(({ shown, path }) => [shown, path] as const),
          ...args.map((word, at) => {
            const filled = chosen.find(({ path }) => this.#args[at]!.includes(`{${path[1]}}`));
            return [word, filled?.path ?? ["args", at]] as const;
          }),
          ...this.inputs.map((file, at) => [file, ["inputs", at]] as const),
          ...chosen.map(({ path }) => [`${path[1]}`, path] as const),
        ];
        const isAtFault = (it: string) =>
          [it, pathFrom(this.shownFolder, it)].includes(place?.file!);
        const [, path] = suspects.find(([it]) => isAtFault(it) && !FLAG.test(it)) ??
          suspects.find(([it]) => message.includes(`"${it}"`)) ??
          suspects.find(([it]) => it.length > 2 && message.includes(it)) ?? ["", []];
        return this.#json.placeOf(path);
      },
    };
  }

  #command(value: unknown): SweepCommand {
    const command = SWEEP_COMMANDS.find((name) => name === value);
    if (command) return command;
    const known = SWEEP_COMMANDS.join(", ");
    if (value === undefined) throw this.#fault([], `Missing "command": add one of ${known}`);
    const hint = typeof value === "string" ? suggestion(value, SWEEP_COMMANDS) : "";
    throw this.#fault(["command"], `"command" must be one of ${known}${hint}`);
  }

  #seeds(count: unknown, names: readonly string[]): Choice[] {
    const path = ["replications"], flags: readonly string[] = SEED_FLAGS[this.command];
    if (typeof count !== "number" || !Number.isInteger(count) || count < 1 || count > MOST_RUNS) {
      throw this.#fault(path, `"replications" must be a whole number from 1 to ${MOST_RUNS}`);
    }
    const given = [...names, ...this.#args.map((word) => word.split("=")[0]!)];
    const taken = flags.find((flag) => given.includes(flag)) ??
      names.find((name) => INTERVAL_COLUMNS.includes(name.toLowerCase()) || name === SEED);
    if (taken !== undefined) {
      throw this.#fault(path, `Replications use "${taken}" themselves: remove or rename yours`);
    }
    if (flags.length === 0 && !this.#args.some((word) => word.includes(`{${SEED}}`))) {
      throw this.#fault(
        path,
        `A replay draws nothing, so all replications would be alike: put "{${SEED}}" in the name ` +
          "of a trace or a platform",
      );
    }
    return Array.from({ length: count }, (_, at) => (
      { shown: `${at + 1}`, flagWords: flags.map((flag) => `${flag}=${at + 1}`), path }
    ));
  }

  #parameter(name: string, values: unknown): Choice[] {
    const path = ["matrix", name], isFlag = FLAG.test(name);
    if (!isFlag && !(NAME.test(name) && this.#args.some((word) => word.includes(`{${name}}`)))) {
      throw this.#fault(
        path,
        `The parameter "${name}" changes nothing: write a flag with its dashes, such as ` +
          '"--hosts", or a name, such as "trace", with "{trace}" in "args"',
      );
    }
    const columns = ["run", "status", "wall_seconds", ...FIGURE_NAMES[this.command]];
    if (columns.includes(name.toLowerCase())) {
      throw this.#fault(path, `The results have a column "${name}" already: rename the parameter`);
    }
    if (!Array.isArray(values) || values.length === 0) {
      throw this.#fault(path, `"${name}" needs a list of at least one value, such as ["a", "b"]`);
    }
    return values.map((value, at) => this.#choice(name, isFlag, value, [...path, at]));
  }

  #choice(name: string, isFlag: boolean, value: unknown, path: JsonPath): Choice {
    if (!isFlag) return { shown: this.#word(value, path), flagWords: [], path };
    if (value === null || typeof value === "boolean") {
      return { shown: `${value ?? ""}`, flagWords: value ? [name] : [], path };
    }
    const words = (Array.isArray(value) ? value : [value]).map((word) => this.#word(word, path));
    return { shown: words.join(" "), flagWords: words.map((word) => `${name}=${word}`), path };
  }

  #words(value: unknown, key: string): string[] {
    if (Array.isArray(value)) return value.map((word, at) => this.#word(word, [key, at]));
    throw this.#fault([key], `"${key}" must be a list with one word in each item: ["a", "b"]`);
  }

  #word(value: unknown, path: JsonPath): string {
    if (typeof value === "string" && !value.includes("\0")) return value;
    if (typeof value !== "number") {
      throw this.#fault(path, "Cannot use this as a word of a command: write text or a number");
    }
    if (Math.abs(value) <= Number.MAX_SAFE_INTEGER) return `${value}`;
    throw this.#fault(path, "This number may lose digits: put it in double quotes");
  }

  #object(value: unknown, path: JsonPath, subject: string): JsonObject {
    if (!isObject(value)) {
      throw this.#fault(path, `${subject} must be an object: write it as {"KEY": VALUE, ...}`);
    }
    const [repeated] = this.#json.repeatedKeysOf(path);
    if (repeated) {
      throw new InputError(`"${repeated.key}" is given twice: keep one`, repeated.place);
    }
    return value;
  }

  #fault(path: JsonPath, causeAndFix: string): InputError {
    return new InputError(causeAndFix, this.#json.placeOf(path));
  }
}
