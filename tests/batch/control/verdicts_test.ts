import { assertEquals, assertStringIncludes, assertThrows } from "@std/assert";
import { IdSet } from "../../../lib/base/collections/id_set.ts";
import { StallError } from "../../../lib/batch/control/stall.ts";
import { IllegalDecisionError } from "../../../lib/batch/control/verdict.ts";
import { delay } from "../execution/support.ts";
import { callLater, changeState, execute, job, kill, reject, Scene, setPstate } from "./support.ts";

/** At date 20, job a has run on host 0 since 15, b waits, c is to come and host 3 is unavailable. */
function illegal(decisions, options = {}) {
  const scene = new Scene({
    jobs: [job("a", 15), job("b", 20), job("c", 99)],
    events: [{ type: "machine_unavailable", resources: "3", timestamp: 1 }],
    ...options,
  }, { "submitted a": execute("a", "0"), "submitted b": decisions });
  return assertThrows(() => scene.run(), IllegalDecisionError);
}

Deno.test("an illegal decision names the job, the rule, both values and the histories", () => {
  const error = illegal(execute("b", "0"));
  assertEquals(error.exitStatus, 3);
  assertEquals(error.message.replace(/\S*w\.json/g, "w.json").split("\n").slice(1, -1), [
    "WARNING: PronySanitizer: illegal-decision: illegal decision of the scheduler",
    '  Illegal decision at 20.000000 s: EXECUTE_JOB w0!b on hosts "0": host 0 is busy with w0!a',
    "  Rule: without sharing, a host runs one job at a time",
    "  History of job w0!b:",
    '    20.000000 s  submitted with res 1 and profile "ten"',
    "  History of job w0!a:",
    '    15.000000 s  submitted with res 1 and profile "ten"',
    "    15.000000 s  started on host 0",
    "",
    '  the scheduler sends EXECUTE_JOB w0!b on hosts "0" (on master_host at 20.000000000 s)',
    "",
    "  job w0!a started on host 0 (on node0 at 15.000000000 s)",
    "",
    "  job w0!b was created by its submission (on master_host at 20.000000000 s):",
    "    #0 workload w.json:1",
    "",
    "SUMMARY: PronySanitizer: illegal-decision w.json:1 in workload " +
    "(illegal decision of the scheduler)",
  ]);
});

const ENERGY = { rules: { energy: true } }, DYNAMIC = { rules: { dynamicJobs: true } };
const UNSHARED_DISK = { roles: ["node3:storage"], rules: { storageSharing: false }, events: [] };
const registerJob = (id) => ({ type: "register-job", jobId: id, job: job(id) });
const registerProfile = (profileName, profile) => ({
  type: "register-profile",
  workloadName: "w0",
  profileName,
  profile,
});
const withIo = (hosts, profileName) => ({ ioJob: { hosts: IdSet.parse(hosts), profileName } });

for (
  const [rule, found, decisions, options] of [
    ["unknown-job", 'there is no job "w0!z"', execute("z", "1")],
    ["unknown-job", 'write ids in full, like "w0!a"', { type: "kill", jobIds: ["a"] }],
    ["job-state", "w0!a is running", execute("a", "1")],
    ["job-state", "w0!c is not submitted until 99 s", execute("c", "1")],
    ["job-state", "w0!b was rejected", [reject("b"), reject("b")]],
    ["job-state", "w0!b is waiting", kill("a", "b")],
    ["job-state", "w0!a has ended as COMPLETED_KILLED", [kill("a"), execute("a", "1")]],
    ["job-state", "can become RUNNING or REJECTED", changeState("b", "COMPLETED_FAILED")],
    ["unknown-host", "lacks hosts 4-5, ids go from 0 to 3", execute("b", "3-5")],
    ["unknown-host", "lacks host 9", execute("b", "1", withIo("9", "ten"))],
    ["unknown-host", "names no host", execute("b", "")],
    ["unavailable-host", "host 3 is unavailable", execute("b", "3")],
    ["busy-host", "host 3 is busy", [execute("b", "3"), { ...execute("c", "3"), date: 100 }], {
      ...UNSHARED_DISK,
      profiles: { ten: delay(1000) },
    }],
    ["sleeping-host", "host 1 is going to sleep", [setPstate("1", 1), execute("b", "1")], ENERGY],
    ["placement", "asks for 1 hosts, but is given 2", execute("b", "1-2")],
    ["past-wake-up", "asks for 19.5 s, and the request's now was 20.000000 s", callLater(19.5)],
    ["bad-date", "its date is NaN", callLater(NaN)],
    ["bad-date", "its date is Infinity", { ...reject("b"), date: Infinity }],
    ["needs-energy", "lacks -E", setPstate("1", 1)],
    ["needs-energy", "lacks -E", { type: "query-energy" }],
    ["power-state", "state 2, it computes in 0, and sleeps in 1", setPstate("1", 2), ENERGY],
    ["power-state", "wait until it is done", [setPstate("1", 1), setPstate("1", 0)], ENERGY],
    [
      "power-state",
      "wake it first",
      [setPstate("1", 1), { ...setPstate("1", 1), date: 40 }],
      ENERGY,
    ],
    ["busy-sleep", "host 0 is busy with w0!a", setPstate("0-1", 1), ENERGY],
    ["registration", "lacks --enable-dynamic-jobs", registerJob("w0!d")],
    [
      "registration",
      "is finished",
      [{ type: "finish-registration" }, registerJob("w0!d")],
      DYNAMIC,
    ],
    ["description", 'the id "w0!c" is taken', registerJob("w0!c"), DYNAMIC],
    ["description", "known workload (w0)", registerJob("other!d"), DYNAMIC],
    ["description", "delay", registerProfile("new", { type: "delay" }), DYNAMIC],
    ["description", "different profile", registerProfile("ten", delay(3)), DYNAMIC],
    ["description", 'no profile "io"', execute("b", "1", withIo("2", "io"))],
  ]
) {
  Deno.test(`a decision breaks the rule ${rule}: ${found}`, () => {
    const broken = illegal(decisions, options).illegal;
    assertStringIncludes(broken.found, found);
    assertEquals(broken.rule, rule);
  });
}

Deno.test("a wake-up at the date that the scheduler was shown is not in the past", () => {
  const scene = new Scene({ jobs: [job("a", 1.0000004)] }, {
    "submitted a": callLater(1),
    "wake-up": reject("a"),
  });
  assertEquals(scene.run().requests.at(-1), "1.00001: ends");
});

const stall = (options, script) => assertThrows(() => new Scene(options, script).run(), StallError);

Deno.test("a stall lists who waits for what", () => {
  const jobs = [job("a", 1, { profile: "hear" }), job("b", 2), job("c", 3, { res: 9 })];
  const error = stall(
    { jobs, profiles: { hear: { type: "recv" } }, ...DYNAMIC },
    { "submitted a": execute("a", "2") },
  );
  assertEquals(error.message.split("\n  "), [
    "Stall at 3.000000 s: nothing is left to happen",
    'job w0!a runs on host 2 since 1.000000 s, and profile "hear" waits for a message from the scheduler',
    "job w0!b waits since 2.000000 s for the scheduler to give it 1 host",
    "job w0!c waits since 3.000000 s for the scheduler to give it 9 hosts, but there are only 4: reject it",
    "the simulation waits for the scheduler to send NOTIFY registration_finished",
    "compute hosts: 3 idle, 1 computing",
  ]);
});

Deno.test("a stall of many jobs names the first and counts the others", () => {
  const { waits } = stall({ jobs: Array.from({ length: 50 }, (_, id) => job(id)) }).stall;
  assertEquals([waits.length, waits[20]], [22, "and 30 more waiting"]);
});

Deno.test("a scheduler that never lets time advance is a stall", () => {
  const jobs = [job("a"), job("b", 1000)];
  for (
    const script of [
      (_, now) => callLater(now),
      () => ({ type: "query-energy" }),
      () => setPstate("0", 0),
    ]
  ) {
    const once = (event, now) => event.type === "submitted" ? [] : script(event, now);
    const { message } = stall({ jobs, ...ENERGY }, once);
    assertStringIncludes(message, "without letting time advance");
    assertStringIncludes(message, "job w0!a waits");
  }
});

Deno.test("polling is a stall only once nothing else can happen, and after very long", () => {
  const poll = (lastDate) => ({ type }, now) => {
    if (type !== "begins" && type !== "wake-up") return [];
    return now < lastDate ? callLater(now + 1) : execute("a", "0");
  };
  const jobs = [job("a")];
  assertEquals(new Scene({ jobs }, poll(20_000)).run().schedule, ["a SUCCESSFULLY 20000 20010"]);
  assertStringIncludes(stall({ jobs }, poll(Infinity)).message, "started no job");
});
