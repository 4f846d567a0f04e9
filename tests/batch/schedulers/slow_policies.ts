/** Each policy as the manual words it, with lists of ids and no shortcut. It is also a plug-in. */

const RANKS = {
  fcfs: ({ date }) => date,
  lcfs: ({ date }) => -date,
  asc_size: ({ job }) => job.hostCount,
  desc_size: ({ job }) => -job.hostCount,
  asc_walltime: ({ job }) => job.walltime,
  desc_walltime: ({ job }) => -job.walltime,
  desc_slowdown: ({ date }, now, seconds) => -(now - date + seconds) / seconds,
  desc_bounded_slowdown: ({ date }, now, seconds) =>
    -Math.max(1, (now - date + seconds) / Math.max(seconds, 10)),
};

export const ORDERS = Object.keys(RANKS);

export default function (cluster) {
  const { policy, queue_order: order = "fcfs", rjms_delay: margin = 0 } = cluster.options;
  const allHosts = [...cluster.computeHosts];
  const plans = ["easy", "conservative", "easy-classic"].includes(policy);
  const keepsArrivalOrder = order === "fcfs" && ["fcfs", "easy-classic"].includes(policy);
  /** By job, running or waiting. */
  const slots = new Map();
  let queue = [], arrivals = [], hasCompletion = false, holder;

  const seconds = (job) => job.walltime + Number(margin);
  const waitingJobs = () => queue.map(({ job }) => job);
  const runningSlots = () =>
    [...slots].filter(([job]) => job.state === "RUNNING").map(([, s]) => s);

  function freeDuring(start, end) {
    const overlapping = [...slots.values()].filter((slot) => slot.start < end && start < slot.end);
    const taken = new Set(overlapping.flatMap(({ hosts }) => hosts));
    return allHosts.filter((host) => !taken.has(host));
  }

  /** Reserves, and starts the job if the reservation is for now. */
  function place(job) {
    slots.delete(job);
    const ends = [...slots.values()].map(({ end }) => end).filter((end) => end > cluster.now);
    for (const start of [cluster.now, ...ends.sort((one, other) => one - other)]) {
      const end = start + seconds(job), hosts = freeDuring(start, end).slice(0, job.hostCount);
      if (hosts.length < job.hostCount) continue;
      slots.set(job, { start, end, hosts });
      if (start > cluster.now) return false;
      cluster.start(job, hosts);
      queue = queue.filter((entry) => entry.job !== job);
      return true;
    }
  }

  function startIfItFits(job) {
    const taken = runningSlots().flatMap(({ hosts }) => hosts);
    const hosts = allHosts.filter((host) => !taken.includes(host)).slice(0, job.hostCount);
    if (hosts.length < job.hostCount) return false;
    slots.set(job, { start: cluster.now, end: cluster.now + seconds(job), hosts });
    cluster.start(job, hosts);
    queue = queue.filter((entry) => entry.job !== job);
    return true;
  }

  const POLICIES = {
    fcfs: () => waitingJobs().every(startIfItFits),
    filler: () => waitingJobs().forEach(startIfItFits),
    sequencer: () => slots.size === 0 && queue[0] && startIfItFits(queue[0].job),
    conservative: () => (hasCompletion ? waitingJobs() : arrivals).forEach(place),
    easy() {
      if (hasCompletion || queue[0]?.job !== holder) {
        slots.delete(holder);
        holder = waitingJobs().find((job) => !place(job));
      }
      for (const job of hasCompletion ? waitingJobs() : arrivals) {
        if (job !== holder && job.state === "SUBMITTED" && !place(job)) slots.delete(job);
      }
    },
    "easy-classic"() {
      const head = waitingJobs().find((job) => !startIfItFits(job));
      if (!head) return;
      const freeAt = (date) => freeDuring(date, Infinity).length;
      const ends = runningSlots().map(({ end }) => end);
      const shadow = Math.min(...ends.filter((end) => freeAt(end) >= head.hostCount));
      let spare = freeAt(shadow) - head.hostCount;
      for (const job of waitingJobs().slice(1)) {
        if (cluster.now + seconds(job) <= shadow) startIfItFits(job);
        else if (job.hostCount <= spare && startIfItFits(job)) spare -= job.hostCount;
      }
    },
  };

  return {
    onSubmitted(job, date) {
      if (job.hostCount > allHosts.length || (plans && job.walltime === Infinity)) {
        return cluster.reject(job);
      }
      queue.push({ job, date });
      arrivals.push(job);
    },
    onCompleted(job) {
      slots.delete(job);
      hasCompletion = true;
    },
    decide() {
      const rank = (entry) => RANKS[order](entry, cluster.now, seconds(entry.job));
      const age = (entry) => order.endsWith("slowdown") ? entry.date : 0;
      if (!keepsArrivalOrder) {
        queue.sort((one, other) =>
          rank(one) - rank(other) || age(one) - age(other) || (one.job.id < other.job.id ? -1 : 1)
        );
      }
      POLICIES[policy]();
      arrivals = [];
      hasCompletion = false;
    },
  };
}
