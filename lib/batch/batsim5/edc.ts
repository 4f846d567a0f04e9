/** Reaches a scheduler of Batsim 5, which calls it an EDC, and reads its hello. */

import { resolve } from "@std/path";
import { ownProgram, readInputBytes, statusOf } from "../../base/io/mod.ts";
import { InputError, shellWord, SurroundingsError } from "../../base/mod.ts";
import { awaitBeforeRun, type Surroundings } from "../../kernel/mod.ts";
import { MessageFields, parseJson } from "../protocol/fields.ts";
import type { BatchOptions } from "../options.ts";
import { BATSIM_5_DECISIONS, type Codec, DECISIONS_VERSION } from "../protocol/codec.ts";
import { ExternalScheduler, withoutTerminator } from "../protocol/external.ts";
import { ProtocolError } from "../protocol/protocol_error.ts";
import { decodeReply } from "./codec/replies.ts";
import { RequestEncoder } from "./codec/requests.ts";
import { executionContext } from "./execution_context.ts";
import type { Invocation } from "./invocation.ts";

/** The size of the init text, and the flag that names the form of the messages, have 32 bits. */
const WORD_BYTES = 4;
const JSON_FLAG = 2;

/** Starts the scheduler if that is prony's to do, and has the first exchange with it. */
export async function openEdc(
  options: BatchOptions,
  endpoint: string | undefined,
  invocation: Invocation,
  surroundings: Surroundings,
): Promise<{ decider: ExternalScheduler; codec: Codec; close(): Promise<void> }> {
  if (options.mtbf !== undefined) {
    throw new InputError(
      "Batsim 5's protocol cannot tell a scheduler that a host has failed: drop --mtbf, or use " +
        "a scheduler of Batsim 4 or a plug-in",
    );
  }
  const { schedulerLibrary: library, schedulerCmd } = options, opening = initFrame(options);
  const command = library === undefined ? schedulerCmd : hostCommand(library, invocation);
  const decider = new ExternalScheduler(endpoint, command, surroundings.warn, library);
  const close = () => decider.close();
  try {
    const codecOf = (answer: string) => codecOfHello(helloIn(answer), options, invocation);
    const greeting = decider.greet(opening, codecOf);
    const codec = await awaitBeforeRun(greeting, "the scheduler's hello is awaited", surroundings);
    return { decider, codec, close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** How to speak with the scheduler that sent this message. Throws `ProtocolError`. */
export function codecOfHello(hello: unknown, options: BatchOptions, invocation: Invocation): Codec {
  const [first, ...others] = new MessageFields(hello, "").children("events");
  if (first?.json.event_type !== "EDCHelloEvent" || others.length > 0) {
    throw new ProtocolError("its first message must hold one EDCHelloEvent, and nothing else");
  }
  const features = first.child("event").json.requested_simulation_features;
  const wants = (name: string) => Object(features)[name] === true;
  const setting = {
    arguments: ["batsim", ...invocation.words ?? []],
    context: executionContext(options),
  };
  const forwards = {
    atStart: wants("forward_profiles_on_simulation_begins"),
    onSubmission: wants("forward_profiles_on_job_submission"),
    onKill: wants("forward_profiles_on_jobs_killed"),
  };
  return {
    newEncoder: (isPortable) => new RequestEncoder(forwards, isPortable ? undefined : setting),
    decodeReply,
    encodeReply: ({ json }) => JSON.stringify(json),
    terminator: "\0",
    header: { format: BATSIM_5_DECISIONS, version: DECISIONS_VERSION, hello },
    rules: {
      computeSharing: true,
      storageSharing: true,
      registersFreely: true,
      switchesFreely: true,
      dynamicJobs: wants("dynamic_registration"),
      acknowledgesDynamicJobs: wants("acknowledge_dynamic_jobs"),
      profileReuse: wants("dynamic_registration") && wants("profile_reuse"),
    },
  };
}

function initFrame({ schedCfg = "", schedCfgFile }: BatchOptions): Uint8Array {
  const text = schedCfgFile === undefined
    ? new TextEncoder().encode(schedCfg)
    : readInputBytes(schedCfgFile, "scheduler's init text");
  const frame = new Uint8Array(WORD_BYTES + text.length);
  frame.set(new Uint8Array(Uint32Array.of(text.length).buffer));
  frame.set(text, WORD_BYTES);
  return frame;
}

/** The answer to the init text is a flag, then the hello in the form that the flag names. */
function helloIn(answer: string): unknown {
  if (answer.length < WORD_BYTES || answer.slice(1, WORD_BYTES) !== "\0\0\0") {
    throw new ProtocolError(
      "its answer does not start with the flag of Batsim 5. Is it a scheduler for Batsim 4?",
    );
  }
  if (answer.charCodeAt(0) & JSON_FLAG) {
    return parseJson(withoutTerminator(answer.slice(WORD_BYTES)));
  }
  throw new InputError(
    "The scheduler asks for the binary form of the protocol (FlatBuffers), and prony speaks only " +
      "JSON. Have it set its flag to BATSIM_EDC_FORMAT_JSON (2), and build its messages as JSON. " +
      `The schedulers that come with Batsim do so if their init text is '{"format_json": true}'`,
  );
}

/** `prony exec` preloads the library that serves the scheduler's, into a program that never runs. */
function hostCommand(library: string, { execFlags = [], reservesStdout }: Invocation): string {
  const exists = statusOf(library) !== undefined, [prony, ...runtimeWords] = ownProgram();
  // As for Batsim, a bare name may be that of a library of the system.
  if (!exists && library.includes("/")) {
    throw new InputError("Cannot find the scheduler's library: check its path", { file: library });
  }
  if (runtimeWords.length > 0) {
    throw new SurroundingsError(
      "A scheduler's library needs the prony binary: run that, or use a scheduler on a socket",
    );
  }
  // No path can then be taken for the endpoint's placeholder.
  const quoted = (word: string) => shellWord(word).replaceAll("{endpoint}", "{end''point}");
  return `PRONY_INTERNAL_EDC_LIBRARY=${quoted(exists ? resolve(library) : library)} ` +
    "PRONY_INTERNAL_EDC_ENDPOINT={endpoint} " +
    `exec ${[prony!, "exec", ...execFlags, "--", "env"].map(quoted).join(" ")}` +
    (reservesStdout ? " >&2" : "");
}
