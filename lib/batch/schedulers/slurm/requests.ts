/** Turns a submitted job into its requests, or finds why it could never start. */

import { wholeHosts } from "../../allocation/fit.ts";
import type { Qos, Tres } from "../../site/limits.ts";
import type { Access, Partition } from "../../site/model.ts";
import type { Demand, Submission } from "../../workload/demand.ts";
import { Caps } from "./backfill_caps.ts";
import type { Context } from "./context.ts";
import type { Request, Standing, Task } from "./jobs.ts";
import { Quotas } from "./limits/quota.ts";
import { Shape } from "./nodes/shape.ts";
import { sumOf } from "./priority/multifactor.ts";
import { accountsOf, type Member } from "./priority/share_tree.ts";
import { askedTres, withLicenses } from "./tres.ts";

/** Slurm plans a job that has no limit as if it took a year. */
const YEAR_SECONDS = 365 * 86_400;
/** Under `priority/basic` the first job has this priority, and each later one has 1 less. */
const TOP_PRIORITY = 0xfffeffff;
/** Above every `PriorityTier`. */
const TIER_COUNT = 2 ** 16;

interface Sizing {
  readonly shape: Shape;
  readonly tres: Tres;
  /** Whether the partition's nodes could hold it. */
  readonly fits: boolean;
}

export class Requests {
  readonly #context: Context;
  readonly #quotas: Quotas;
  readonly #caps: Caps;
  readonly #qos: Map<string, Qos>;
  readonly #standings = new Map<string, Standing[]>();
  readonly #sizings = new WeakMap<Demand, Map<Partition, Sizing>>();
  readonly #wholeDemands = new Map<number, Demand>();

  constructor(context: Context) {
    const { site } = this.#context = context;
    this.#quotas = new Quotas(site.parameters, context.decay);
    this.#caps = new Caps(site.parameters.backfill);
    this.#qos = new Map(site.qos.map((qos) => [qos.name, qos]));
  }

  /** The job's requests or, if no partition can ever start it, Slurm's reason. */
  of({ job, array, order: ownOrder, mostLeaves }: Task, now: number): Request[] | string {
    const { reservations, preemption, multifactor } = this.#context, { submission } = job;
    const demand = job.demand ?? this.#wholeDemands.getOrInsertComputed(job.hostCount, wholeHosts);
    const requests: Request[] = [], tasks: Task[] = [], { nice = 0 } = submission;
    const order = job.attempt === 0 && array ? array.order : ownOrder;
    let refusal = "PartitionConfig";
    for (const standing of this.#standingsOf(submission)) {
      const { partition, member, qos, quota, caps } = standing;
      const sizing = this.#sizingOf(demand, partition), { fits } = sizing;
      const shape = mostLeaves < Infinity
        ? this.#shapeOf(demand, partition, mostLeaves)
        : sizing.shape;
      const tres = withLicenses(sizing.tres, submission);
      const limit = job.walltime < Infinity ? job.walltime : partition.maxSeconds;
      const seconds = Math.ceil(Math.min(limit, YEAR_SECONDS));
      const reason = partitionRefusal(standing, shape, limit, fits) ??
        quota.refusal({ tres, seconds });
      if (reason !== undefined) {
        refusal = reason;
        continue;
      }
      const applicant = { shape, seconds, tres, member, qos }, asked = tres.get("cpu")!;
      const terms = multifactor?.fixedTerms(applicant, nice, asked), { wholeCores = asked } = shape;
      const laterTerms = wholeCores === asked
        ? undefined
        : multifactor?.fixedTerms(applicant, nice, wholeCores);
      for (const booking of reservations.bookingsFor(submission.reservation, member, now)) {
        const precedence = (booking ? 1 : 0) - 2 * preemption.depthOf(standing);
        requests.push({
          partition,
          member,
          qos,
          quota,
          caps,
          tasks,
          array,
          booking,
          shape,
          seconds,
          tres,
          order,
          rank: precedence * TIER_COUNT + partition.priorityTier,
          terms,
          laterTerms,
          basePriority: terms ? sumOf(terms) : TOP_PRIORITY - order - nice,
          priority: 0,
        });
      }
    }
    return requests.length > 0 ? requests : refusal;
  }

  /** One for each of the partitions that the job names, or for the default one. */
  #standingsOf(
    { user, account, qos: qosName = "normal", partition: names }: Submission,
  ): Standing[] {
    return this.#standings.getOrInsertComputed(`${user}\n${account}\n${qosName}\n${names}`, () => {
      const { site: { partitions }, tree } = this.#context, qos = this.#qosNamed(qosName);
      // A machine with one partition has no need of names, such as the numbers of an SWF log.
      const chosen = names === undefined || partitions.length === 1
        ? [partitions.find(({ isDefault }) => isDefault) ?? partitions[0]!]
        : [...new Set(names.split(","))].flatMap((name) =>
          partitions.filter((it) => it.name === name)
        );
      // A job that no partition admits is from before the rule, since Slurm took it.
      const open = chosen.filter((it) => admits(it, tree.memberFor(user, account, it.name), qos));
      return (open.length > 0 ? open : chosen).map((partition) => {
        const member = tree.memberFor(user, account, partition.name);
        const partitionQos = partition.qos === undefined
          ? undefined
          : this.#qosNamed(partition.qos);
        const quota = this.#quotas.quotaFor(member, qos, partitionQos);
        return {
          partition,
          member,
          qos,
          quota,
          caps: this.#caps.capsFor(member.association, partition),
        };
      });
    });
  }

  #qosNamed(name: string): Qos {
    return this.#qos.getOrInsertComputed(name, plainQos);
  }

  #shapeOf(demand: Demand, partition: Partition, mostLeaves: number): Shape {
    const { site, machine } = this.#context;
    return new Shape(demand, partition, site.parameters.selection, machine.layout, mostLeaves);
  }

  #sizingOf(demand: Demand, partition: Partition): Sizing {
    const sizings = this.#sizings.getOrInsertComputed(demand, () => new Map());
    return sizings.getOrInsertComputed(partition, () => {
      const { site, machine: { layout }, search } = this.#context;
      const shape = this.#shapeOf(demand, partition, Infinity);
      const fits = search.fitsIn(layout.blocksOf(layout.nodesOf(partition)), shape);
      return { shape, tres: askedTres(shape, site), fits };
    });
  }
}

function admits({ accountAccess, qosAccess }: Partition, member: Member, qos: Qos): boolean {
  const passes = ({ names, areAllowed }: Access, own: readonly string[]) =>
    own.some((name) => names.includes(name.toLowerCase())) === areAllowed;
  return passes(accountAccess, accountsOf(member)) && passes(qosAccess, [qos.name]);
}

function partitionRefusal(
  { partition, qos: { flags } }: Standing,
  { demand, leastNodes }: Shape,
  limitSeconds: number,
  fits: boolean,
): string | undefined {
  if (!partition.isUp) return "PartitionDown";
  if (limitSeconds > partition.maxSeconds && !flags.has("partitiontimelimit")) {
    return "PartitionTimeLimit";
  }
  const isTooWide = demand.minHosts > partition.nodes.length ||
    (fits && leastNodes > partition.maxNodes && !flags.has("partitionmaxnodes"));
  const isTooNarrow = demand.maxHosts < partition.minNodes && !flags.has("partitionminnodes");
  if (isTooWide || isTooNarrow) return "PartitionNodeLimit";
  return fits ? undefined : "BadConstraints";
}

function plainQos(name: string): Qos {
  return {
    name,
    priority: 0,
    usageFactor: 1,
    preempts: [],
    preemptMode: undefined,
    preemptExemptSeconds: undefined,
    graceSeconds: 0,
    flags: new Set(),
    limits: {},
  };
}
