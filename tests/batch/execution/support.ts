import { assertEquals } from "@std/assert";
import { NO_DEBUG_LOG } from "../../../lib/base/debug_log.ts";
import { IdSet } from "../../../lib/base/collections/id_set.ts";
import { placementFault } from "../../../lib/batch/execution/placement.ts";
import { Execution, executionContext } from "../../../lib/batch/execution/execution.ts";
import { findProfile, parseJob } from "../../../lib/batch/workload/dynamic.ts";
import { readWorkload } from "../../../lib/batch/workload/read.ts";
import { createWorld } from "../../../lib/batch/world.ts";
import { TemporaryFolder } from "../../support/prony.ts";

/**
 * Compute hosts 0 to 3 have two cores of 100 flop/s. Hosts 4 (`hpst_host`) and 5 (`pfs_host`) are
 * storage. Each has one link of 100 B/s for both directions, with no latency.
 */
function platformText() {
  const names = ["n0", "n1", "n2", "n3", "hpst_host", "pfs_host", "master_host"];
  return [
    '<platform version="4.1"><zone id="z" routing="Full">',
    ...names.map((name) => `<host id="${name}" speed="100f" core="2"/>`),
    ...names.map((name) => `<link id="${name}" bandwidth="100Bps" latency="0s"/>`),
    ...names.flatMap((from, index) =>
      names.slice(index + 1).map((to) =>
        `<route src="${from}" dst="${to}"><link_ctn id="${from}"/><link_ctn id="${to}"/></route>`
      )
    ),
    "</zone></platform>",
  ].join("\n");
}

/** Runs jobs with no scheduler. `traces` gives the lines of each rank, by the name of the list. */
export class Bench {
  folder = new TemporaryFolder();
  /** By execution: its date, to 6 decimals, its state and its code. */
  ends = new Map();
  messages = [];
  warnings = [];

  constructor(profiles, traces = {}) {
    const { folder } = this, warn = (message) => this.warnings.push(message);
    for (const [list, ranks] of Object.entries(traces)) {
      const paths = ranks.map((lines, rank) =>
        folder.write(`${list}${rank}`, lines.map((line) => `${rank} ${line}\n`).join(""))
      );
      folder.write(list, paths.join("\n"));
    }
    this.workload = readWorkload(
      folder.write("w.json", JSON.stringify({ nb_res: 4, jobs: [], profiles })),
      "w0",
      warn,
    );
    this.world = createWorld(
      {
        platform: folder.write("p.xml", platformText()),
        addRoleToHosts: ["hpst_host,pfs_host:storage"],
      },
      warn,
      NO_DEBUG_LOG,
    );
    this.kernel = this.world.kernel;
    this.context = executionContext(this.world, {
      ended: (execution, state, code) => {
        assertEquals(this.ends.has(execution), false);
        this.ends.set(execution, [this.now, state.replace("COMPLETED_", ""), code]);
        execution.leftover?.stop();
      },
      messageFromJob: (execution, message) => {
        this.messages.push([this.now, message]);
        execution.noteDelivery();
      },
    });
  }

  get now() {
    return Number(this.kernel.now.toFixed(6));
  }

  #place(profile, hostsText, { mapping, storage, io, ...fields } = {}) {
    const hosts = IdSet.parse(hostsText), res = mapping?.length ?? hosts.size;
    const job = parseJob(this.workload, "w0!1", { subtime: 0, res, profile, ...fields });
    return [job, {
      hosts,
      mapping,
      storageMapping: storage && new Map(Object.entries(storage)),
      io: io && { hosts: IdSet.parse(io[1]), profile: findProfile(this.workload, io[0]) },
    }];
  }

  fault(profile, hostsText, options) {
    return placementFault(...this.#place(profile, hostsText, options), this.world.resources);
  }

  start(profile, hostsText, options) {
    assertEquals(this.fault(profile, hostsText, options), undefined);
    const [job, placement] = this.#place(profile, hostsText, options);
    const execution = new Execution(this.context, { job, serial: 0 }, placement, undefined);
    assertEquals(this.ends.has(execution), false);
    return execution;
  }

  /** Runs one job to its end: how long it took, its state and its code. */
  run(profile, hostsText, options) {
    const startDate = this.kernel.now, execution = this.start(profile, hostsText, options);
    this.kernel.run();
    const [, ...outcome] = this.ends.get(execution);
    return [Number((this.kernel.now - startDate).toFixed(6)), ...outcome];
  }

  seconds(profile, hostsText, options) {
    const [seconds, state] = this.run(profile, hostsText, options);
    assertEquals(state, "SUCCESSFULLY");
    return seconds;
  }

  after(seconds, act) {
    const listener = this.kernel.addListener({
      onEvent: () => {
        this.kernel.removeListener(listener);
        act();
      },
    });
    this.kernel.sleep(seconds, listener, 0);
  }

  [Symbol.dispose]() {
    this.folder[Symbol.dispose]();
  }
}

export const delay = (delay, ret = 0) => ({ type: "delay", delay, ret });
export const each = (cpu, com) => ({ type: "parallel_homogeneous", cpu, com });
export const sequence = (seq, repeat = 1, ret = 0) => ({ type: "composed", seq, repeat, ret });
