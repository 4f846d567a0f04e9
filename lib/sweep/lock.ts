/**
 * One sweep at a time, by `link` and `rename` alone. The lock is the highest of some numbered files.
 * Taking it means creating the next number, which only one process can do, so that two which find
 * the same dead holder cannot both follow it. The highest file is never removed.
 */

import { statusOf } from "../base/io/mod.ts";
import { InputError, PronyError, SurroundingsError } from "../base/mod.ts";
import { changing, discard, readRecord, writeRecord } from "./files.ts";
import { isRunning, type Owner, ownerFor } from "./owner.ts";

const RENEWAL_SECONDS = 10;
/** A holder on another host counts as dead after so long a silence. NFS may cache a date for 60 s. */
const LEASE_SECONDS = 120;

interface Holder extends Owner {
  readonly token: string;
  readonly isReleased?: boolean;
}

export class SweepLock {
  readonly #folder: string;
  readonly #holder: Holder = { ...ownerFor(Deno.pid), token: crypto.randomUUID() };
  readonly #number: number;
  readonly #renewal: ReturnType<typeof setInterval>;

  /** Throws if another sweep holds it. */
  constructor(private readonly sweepPath: string) {
    this.#folder = `${sweepPath}/lock`;
    this.#number = changing(this.#folder, () => this.#take());
    this.#renewal = setInterval(() => this.#rewrite(this.#holder), 1000 * RENEWAL_SECONDS);
    Deno.unrefTimer(Number(this.#renewal));
  }

  /** Throws if the lock has been taken over, as from a sweep that was suspended for long. */
  confirm(): void {
    if (changing(this.#folder, () => this.#highest()) === this.#number) return;
    throw new SurroundingsError(
      `${this.sweepPath}: Another sweep has taken this folder over, so this one stops`,
    );
  }

  [Symbol.dispose](): void {
    clearInterval(this.#renewal);
    this.#rewrite({ ...this.#holder, isReleased: true });
  }

  #take(): number {
    const draft = `${this.#folder}/${this.#holder.token}`;
    Deno.mkdirSync(this.#folder, { recursive: true });
    writeRecord(draft, this.#holder);
    try {
      for (let highest = this.#highest();; highest = Math.max(highest + 1, this.#highest())) {
        this.#refuseIfHeld(`${this.#folder}/${highest}`, draft);
        const number = highest + 1;
        if (!this.#link(draft, `${this.#folder}/${number}`) || this.#highest() > number) continue;
        for (const old of this.#numbers()) if (old < number) discard(`${this.#folder}/${old}`);
        return number;
      }
    } finally {
      discard(draft);
    }
  }

  #link(draft: string, path: string): boolean {
    try {
      Deno.linkSync(draft, path);
      return true;
    } catch (error) {
      if (!(error instanceof Deno.errors.AlreadyExists)) throw error;
      // NFS repeats a request whose answer was lost, and then reports our own link.
      return readRecord<Holder>(path)?.token === this.#holder.token;
    }
  }

  #refuseIfHeld(path: string, draft: string): void {
    const holder = readRecord<Holder>(path);
    if (holder === undefined || holder.isReleased || holder.token === this.#holder.token) return;
    // Both dates are the file server's, so the hosts' clocks need not agree.
    const secondsOf = (file: string) => (statusOf(file)?.mtime?.getTime() ?? 0) / 1000;
    const secondsLeft = Math.ceil(secondsOf(path) + LEASE_SECONDS - secondsOf(draft));
    const isAlive = isRunning(holder);
    if (!(isAlive ?? secondsLeft > 0)) return;
    throw new InputError(
      `Another sweep is using this folder, as process ${holder.pid} on ${holder.host}: wait for ` +
        `it, or stop it${isAlive ? "" : `. If it has died, try again in ${secondsLeft} s`}`,
      { file: this.sweepPath },
    );
  }

  #rewrite(holder: Holder): void {
    try {
      this.confirm();
      writeRecord(`${this.#folder}/${this.#number}`, holder);
    } catch (error) {
      // The lock then lapses by itself, and `confirm` tells if another has taken it.
      if (!(error instanceof PronyError)) throw error;
    }
  }

  #numbers(): number[] {
    return [...Deno.readDirSync(this.#folder)].map(({ name }) => Number(name))
      .filter(Number.isSafeInteger);
  }

  #highest(): number {
    return Math.max(0, ...this.#numbers());
  }
}
