import { readSiteLog } from "../../../lib/batch/logs/read.ts";

export function read(text, options = {}) {
  return readSiteLog(new TextEncoder().encode(text), "site.log", options);
}

/** Each job as its id, submit date, hosts, run time and walltime. */
export function jobsOf(log) {
  return log.toWorkload("w0", 1).jobs
    .map(({ json, profile }) => [json.id, json.subtime, json.res, profile.seconds, json.walltime]);
}

/** By the words of each reason before any colon: its count and its first line. */
export function reasons(log, ...treatments) {
  return Object.fromEntries(
    log.ledger.entries(...treatments)
      .map(({ reason, count, example }) => [reason.split(":")[0], [count, example.line]]),
  );
}

/** An SWF line, by default of a job that asks for and gets 1 processor, and runs 10 s of 60. */
export function swfLine(
  { id, submit = 0, wait = 0, run = 10, given = 1, asked = given, limit = 60, status = 1 },
) {
  return `${id} ${submit} ${wait} ${run} ${given} -1 -1 ${asked} ${limit} -1 ${status} 1 1 -1 1 1 -1 -1\n`;
}

export function swf(header, ...jobs) {
  return header + jobs.map((job, at) => swfLine({ id: at + 1, ...job })).join("");
}
