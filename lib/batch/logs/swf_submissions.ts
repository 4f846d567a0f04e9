import type { Submission } from "../workload/demand.ts";

const USER = 12, GROUP = 13, QUEUE = 15, PARTITION = 16;
/** Keeps the search short in a log whose fields mean something else. */
const MOST_KNOWN = 32;

interface Known {
  readonly group: number;
  readonly queue: number;
  readonly partition: number;
  readonly submission: Submission;
}

/** Who submitted each job of an SWF log, where a group is an account and a queue a QOS. */
export class SwfSubmissions {
  /** A log has millions of jobs and few users, so equal submissions are one object. */
  readonly #byUser = new Map<number, Known[]>();

  read(fields: Float64Array): Submission {
    const user = fields[USER]!, group = fields[GROUP]!;
    const queue = fields[QUEUE]!, partition = fields[PARTITION]!;
    const known = this.#byUser.getOrInsertComputed(user, () => []);
    for (const it of known) {
      if (it.group === group && it.queue === queue && it.partition === partition) {
        return it.submission;
      }
    }
    const submission = {
      user: nameOf(user),
      account: nameOf(group),
      partition: nameOf(partition),
      qos: nameOf(queue),
    };
    if (known.length < MOST_KNOWN) known.push({ group, queue, partition, submission });
    return submission;
  }
}

function nameOf(number: number): string | undefined {
  return number >= 0 ? `${number}` : undefined;
}
