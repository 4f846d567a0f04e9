/** A scheduler in another process, which speaks Batsim's protocol over ZeroMQ. */

import { SurroundingsError, type Warn } from "../../base/mod.ts";
import type { Decider, Reply, Request } from "../messages.ts";
import { type Connection, Disconnected } from "./connection.ts";
import { dial } from "./dial.ts";
import { type Endpoint, parseEndpoint } from "./endpoint.ts";
import { parseJson } from "./fields.ts";
import { excerpt, ProtocolError } from "./protocol_error.ts";
import { BATSIM_4, type Codec } from "./codec.ts";
import { SchedulerProcess } from "./scheduler_process.ts";

const QUIET_MILLISECONDS = 2000;
/** How far apart the end of a process and the last of its bytes may be noticed. */
const LAG_MILLISECONDS = 500;

/** A request, with its text as it was sent. */
interface Sent {
  readonly request: Request;
  readonly text: string;
}

export class ExternalScheduler implements Decider {
  readonly #endpoint: Endpoint;
  readonly #process: SchedulerProcess | undefined;
  /** How messages call the scheduler. */
  readonly #subject: string;
  readonly #abandon = new AbortController();
  #codec = BATSIM_4;
  #encoder = BATSIM_4.newEncoder(false);
  #connection: Connection | undefined;
  #lagTimer: ReturnType<typeof setTimeout> | undefined;
  #hasSeenEnd = false;

  /**
   * Starts `command`, if there is one. Only then may `endpoint` be absent, for a private one. It
   * connects at the first request. `library` is what the command serves, if it is prony's own.
   */
  constructor(
    endpoint: string | undefined,
    command: string | undefined,
    private readonly warn: Warn,
    private readonly library?: string,
  ) {
    const given = endpoint === undefined ? undefined : parseEndpoint(endpoint);
    if (command !== undefined) this.#process = new SchedulerProcess(command, endpoint);
    this.#endpoint = given ?? parseEndpoint(this.#process!.endpoint);
    this.#subject = `The scheduler ${library ?? `at ${this.#endpoint.text}`}`;
    // A child of the scheduler may keep the socket open, so its closing cannot be relied on.
    this.#process?.ended.then(() => {
      if (this.#abandon.signal.aborted) return;
      this.#lagTimer = setTimeout(() => this.#hangUp(), this.#connection ? LAG_MILLISECONDS : 0);
    });
  }

  /** Opens the exchange as Batsim 5 does. The scheduler's answer settles how it goes on. */
  async greet(opening: Uint8Array, codecOf: (answer: string) => Codec): Promise<Codec> {
    const sent = { request: { now: 0, events: [] }, text: "the init text" };
    let answer;
    try {
      answer = await (await this.#connect()).exchange(opening);
      this.#codec = codecOf(answer);
    } catch (error) {
      if (error instanceof ProtocolError) throw this.#nonsense(sent, error, answer);
      await this.#fail(sent, error);
    }
    this.#encoder = this.#codec.newEncoder(false);
    return this.#codec;
  }

  decide(request: Request): Reply | Promise<Reply> {
    const sent = { request, text: this.#encoder.encode(request) };
    if (this.#connection !== undefined) return this.#ask(this.#connection, sent);
    return this.#connect().then((connection) => this.#ask(connection, sent));
  }

  async close(): Promise<void> {
    this.#hangUp();
    // A library may write its own results at the end, for as long as it likes.
    const isAwaited = this.library !== undefined && this.#hasSeenEnd;
    const failure = isAwaited ? await this.#process!.failure() : undefined;
    await this.#process?.stop(this.#hasSeenEnd && !isAwaited, this.warn);
    if (failure) throw new SurroundingsError(`${this.#subject} ${failure} after the end`);
  }

  #ask(connection: Connection, sent: Sent): Reply | Promise<Reply> {
    const reply = connection.exchange(sent.text + this.#codec.terminator);
    if (typeof reply === "string") return this.#accept(sent, reply);
    return reply.then((text) => this.#accept(sent, text), (error) => this.#fail(sent, error));
  }

  #accept(sent: Sent, replyText: string): Reply {
    try {
      const reply = parseReply(replyText, this.#codec);
      this.#hasSeenEnd = sent.request.events.at(-1)?.type === "ends";
      return reply;
    } catch (error) {
      throw error instanceof ProtocolError ? this.#nonsense(sent, error, replyText) : error;
    }
  }

  async #fail(sent: Sent, error: unknown): Promise<never> {
    if (error instanceof ProtocolError) throw this.#nonsense(sent, error);
    if (!(error instanceof Disconnected)) throw error;
    const ending = await this.#process?.endingWithin(LAG_MILLISECONDS);
    throw new SurroundingsError(
      this.#blame(sent, ending ?? "closed the connection", ", without replying"),
    );
  }

  #nonsense(sent: Sent, error: ProtocolError, replyText?: string): SurroundingsError {
    const answered = replyText === undefined ? "" : `\n  reply: ${excerpt(replyText)}`;
    return new SurroundingsError(
      this.#blame(sent, "sent nonsense", `: ${error.message}`) + answered,
    );
  }

  #blame({ request, text }: Sent, deed: string, detail: string): string {
    return `${this.#subject} ${deed} at date ${request.now}${detail}\n` +
      `  request: ${excerpt(text)}`;
  }

  #hangUp(): void {
    clearTimeout(this.#lagTimer);
    if (this.#abandon.signal.aborted) return;
    this.#abandon.abort();
    this.#connection?.close();
  }

  async #connect(): Promise<Connection> {
    const { text } = this.#endpoint, { signal } = this.#abandon;
    const advice = this.#process
      ? "its command runs, but has not bound that address"
      : "start one there, or name a built-in one, as in --scheduler easy";
    const notice = setTimeout(
      // A library is slow to answer only at the brake, which speaks for itself.
      () => this.library ?? this.warn(`Waiting for a scheduler at ${text}: ${advice}`),
      QUIET_MILLISECONDS,
    );
    try {
      return this.#connection = await dial(this.#endpoint, signal);
    } catch (error) {
      if (!(error instanceof ProtocolError || signal.aborted)) throw error;
      const ending = await this.#process?.endingWithin(LAG_MILLISECONDS);
      throw new SurroundingsError(
        ending === undefined
          ? `Cannot use ${text} as a scheduler: ${(error as Error).message}`
          : this.library
          ? `${this.#subject} ${ending} as it was loaded`
          : `The scheduler ${ending} before it answered at ${text}\n` +
            `  command: ${excerpt(this.#process!.command)}`,
      );
    } finally {
      clearTimeout(notice);
    }
  }
}

/** Schedulers written in C may send the end of their string too. */
export function withoutTerminator(text: string): string {
  return text.endsWith("\0") ? text.slice(0, -1) : text;
}

function parseReply(text: string, codec: Codec): Reply {
  const json = withoutTerminator(text);
  // What is registered may be announced back.
  const reply = codec.decodeReply(parseJson(json, json.includes('"REGISTER_')));
  const late = reply.decisions.find(({ date }) => date > reply.now);
  if (late === undefined) return { ...reply, text: json };
  throw new ProtocolError(
    `the timestamp ${late.date} is later than the reply's "now", ${reply.now}`,
  );
}
