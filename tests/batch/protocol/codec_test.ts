import { assertEquals, assertStringIncludes, assertThrows } from "@std/assert";
import { IdSet } from "../../../lib/base/collections/id_set.ts";
import { ProtocolError } from "../../../lib/batch/protocol/protocol_error.ts";
import { decodeReply, encodeReply } from "../../../lib/batch/batsim4/codec/replies.ts";
import { RequestEncoder } from "../../../lib/batch/batsim4/codec/requests.ts";

const encode = (event: object, date = 2) =>
  new RequestEncoder().encode({ now: date, events: [{ date, ...event }] });
const replyWith = (type: string, data: unknown) => ({
  now: 1 / 3,
  events: [{ timestamp: 0.1 + 0.2, type, data }],
});

Deno.test("dates have six decimals, rounded as C rounds them", () => {
  const expected = [
    [0, "0.000000"],
    [1e-7, "0.000000"],
    [2 / 3, "0.666667"],
    [1 / 128, "0.007812"], // 0.0078125, a tie
    [3 / 128, "0.023438"], // 0.0234375, a tie
    [1e22, "10000000000000000000000.000000"],
  ];
  for (const [date, text] of expected) {
    assertEquals(
      encode({ type: "wake-up" }, date),
      `{"now":${text},"events":[{"timestamp":${text},"type":"REQUESTED_CALL","data":{}}]}`,
    );
  }
});

Deno.test("a job keeps its integers and custom fields, and only its own id is replaced", () => {
  const json = { id: 7, res: 3, subtime: 0.1234567, extra: { id: 1, list: [null, 'a"b', 1.5] } };
  assertStringIncludes(
    encode({ type: "submitted", job: { id: "w0!7", json } }),
    '{"job_id":"w0!7","job":{"id":"w0!7","res":3,"subtime":0.123457,' +
      '"extra":{"id":1,"list":[null,"a\\"b",1.5]}}}',
  );
});

Deno.test("measures look like reals even when whole, and a job that had ended has no progress", () => {
  assertStringIncludes(encode({ type: "energy", joules: 5 }), '{"consumed_energy":5.000000}');
  const progress = { profileName: "s", stepIndex: 2, step: { profileName: "d", fraction: 0 } };
  const jobs = [
    { job: { id: "a" }, progress },
    { job: { id: "b" } },
    { job: { id: "c" }, progress: { profileName: "t", stepIndex: -1 } },
  ];
  assertStringIncludes(
    encode({ type: "killed", jobs }),
    '{"job_ids":["a","b","c"],"job_progress":{"a":{"profile_name":"s","current_task_index":2,' +
      '"current_task":{"profile_name":"d","progress":0.000000}},' +
      '"c":{"profile_name":"t","current_task_index":-1}}}',
  );
});

Deno.test("every decision is written back as it was read, dates to the last digit", () => {
  const profile = { type: "delay", delay: 0.123456789 };
  const decisions = [
    ["EXECUTE_JOB", { job_id: "w!1", alloc: "0-1 5" }],
    ["EXECUTE_JOB", {
      job_id: "w!1",
      alloc: "0",
      mapping: { 0: 0, 1: 0 },
      storage_mapping: { pfs: 4 },
      additional_io_job: { alloc: "0 4", profile_name: "io", profile },
    }],
    ["REJECT_JOB", { job_id: "w!1" }],
    ["KILL_JOB", { job_ids: ["w!1", "w!2"] }],
    ["CALL_ME_LATER", { timestamp: Math.PI }],
    ["SET_RESOURCE_STATE", { resources: "2-3", state: "1" }],
    ["QUERY", { requests: { consumed_energy: {} } }],
    ["REGISTER_PROFILE", { workload_name: "w", profile_name: "p", profile }],
    ["REGISTER_JOB", { job_id: "w!1", job: { res: 1 } }],
    ["NOTIFY", { type: "registration_finished" }],
    ["NOTIFY", { type: "continue_registration" }],
    ["SET_JOB_METADATA", { job_id: "w!1", metadata: "é\n" }],
    ["CHANGE_JOB_STATE", { job_id: "w!1", job_state: "REJECTED" }],
    ["TO_JOB_MSG", { job_id: "w!1", msg: "go" }],
  ];
  for (const [type, data] of decisions) {
    const reply = replyWith(type, data);
    assertEquals(JSON.parse(encodeReply(decodeReply(reply))), reply);
  }
});

Deno.test("a mapping may hold text, in any order", () => {
  const data = { job_id: "j", alloc: "1 0-0", mapping: { 1: "0", 0: "1" } };
  const [{ hosts, mapping }] = decodeReply(replyWith("EXECUTE_JOB", data)).decisions;
  assertEquals([`${hosts}`, mapping], [`${IdSet.range(0, 2)}`, [1, 0]]);
});

Deno.test("a malformed reply is refused with the place of its fault", () => {
  const deep = JSON.parse('{"a":'.repeat(20_000) + "1" + "}".repeat(20_000));
  const faults = [
    [[], "it is [], and must be an object"],
    [{ events: [] }, "now is missing, and must be a finite number"],
    [{ now: Infinity, events: [] }, "now is Infinity"],
    [{ now: 0, events: [3] }, "events[0] is 3"],
    [replyWith("NOP", {}), 'events[0].type is "NOP", and must be one of'],
    [replyWith("EXECUTE_JOB", { job_id: "j", alloc: "3-1" }), 'events[0].data.alloc is "3-1"'],
    [
      replyWith("EXECUTE_JOB", { job_id: "j", alloc: "0", mapping: { 1: 0 } }),
      "mapping.0 is missing",
    ],
    [replyWith("KILL_JOB", { job_ids: [1] }), "job_ids is [1], and must be a list of texts"],
    [replyWith("SET_RESOURCE_STATE", { resources: "0", state: "" }), 'state is ""'],
    [replyWith("QUERY", { requests: { weather: {} } }), 'requests is {"weather":{}}'],
    [replyWith("REGISTER_JOB", { job_id: "j", job: deep }), "job is nested too deep"],
  ];
  for (const [reply, message] of faults) {
    assertThrows(() => decodeReply(reply), ProtocolError, message);
  }
});
