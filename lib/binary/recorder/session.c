// From MPI_Init to MPI_Finalize: the manifest, and the first and last lines of the rank's file.
#define _GNU_SOURCE
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "../../diagnostics/preload/identity.h"
#include "clock.h"
#include "handover.h"
#include "messages.h"
#include "output.h"

enum { STATUS_USAGE = 2 };

static char folder[PATH_MAX];
static int rank, rank_count;
static const char *clock_reason;
static int64_t start_time;

static const char *path_of_rank(int number) {
  static char path[PATH_MAX + 32];
  snprintf(path, sizeof path, "%s/" RANK_FILE_NAME, folder, number);
  return path;
}

static int64_t milliseconds_since_1970(void) { return nanoseconds_on(CLOCK_REALTIME) / 1000000; }

static void put_signature(void) {
  put_formatted(SIGNATURE ",\"version\":%d,\"ranks\":%d", FORMAT_VERSION, rank_count);
}

static void write_manifest(void) {
  char path[PATH_MAX + 32];
  snprintf(path, sizeof path, "%s/" MANIFEST_NAME, folder);
  open_output(path);
  put_signature();
  put("}\n");
  close_output();
  // An earlier recording may have had more ranks.
  for (int extra = rank_count; unlink(path_of_rank(extra)) == 0; extra++) continue;
}

// The job, host and dates show a replay if the files are of different runs.
static void write_head(int64_t begin_date) {
  struct identity identity;
  identify(&identity);
  const char *namespace = variable("PMIX_NAMESPACE");
  put_signature();
  put_formatted(",\"rank\":%d,\"clock\":\"%s\",\"began\":%" PRId64 ",\"host\":\"", rank,
                CLOCK_NAMES[chosen_clock], begin_date);
  put_plain(identity.host);
  put("\",\"job\":\"");
  put_plain(namespace ? namespace : identity.slurm_job);
  put("\"}\n");
  flush_output();
}

// Processes that the program spawns have a world, and a rank 0, of their own.
static bool is_spawned(void) {
  word parent = 0;
  REAL(Comm_get_parent, &parent, 0);
  return parent != abi.null_communicator;
}

static void on_init(struct call *call) {
  char *order = variable(RECORDING_VARIABLE);
  if (!order || !*order) return pass_on(call);
  const char *unknown = identify_abi();
  if (unknown) {
    say("Cannot record a program that uses \"%s\": its ABI is neither Open MPI's nor MPICH's. "
        "Build the program with one of those",
        unknown);
    _exit(STATUS_USAGE);
  }
  char clock[8];
  snprintf(clock, sizeof clock, "%s", order);
  snprintf(folder, sizeof folder, "%s", order + strcspn(order, "/"));
  // Another MPI program that this one starts would write over its files.
  *order = '\0';
  int64_t begin_date = milliseconds_since_1970();
  pass_on(call);
  if (call->result != 0 || is_spawned()) return;
  REAL(Comm_rank, abi.world, &rank);
  REAL(Comm_size, abi.world, &rank_count);
  clock_reason = choose_clock(clock, rank_count);
  if (rank == 0) write_manifest();
  open_output(path_of_rank(rank));
  write_head(begin_date);
  know_first_communicators();
  start_time = nanoseconds_on(CLOCK_MONOTONIC);
  start_recording();
}

static void write_end(int64_t wall_nanoseconds) {
  put_formatted("{\"nanoseconds\":%" PRId64 ",\"ended\":%" PRId64 ",\"unmodelled\":[",
                wall_nanoseconds, milliseconds_since_1970());
  for (const struct tally *tally = tallies; tally; tally = tally->next) {
    const char *name = tally->name + (strncmp(tally->name, "PMPI", strlen("PMPI")) == 0);
    put_formatted("{\"name\":\"%s\",\"count\":%" PRId64 ",\"nanoseconds\":%" PRId64
                  ",\"communicates\":%s}%s",
                  name, tally->count, tally->nanoseconds, tally->communicates ? "true" : "false",
                  tally->next ? "," : "");
  }
  put("]}\n");
}

// The file is ended first, since a launcher may kill a rank as soon as another has exited.
static void on_finalize(struct call *call) {
  arrive(call);
  stop_recording();
  settle_requests(call);
  begin_line(call, NULL, false, call->function->verb);
  put("\n");
  write_end(call->wall_entry_time - start_time);
  if (close_output() && rank == 0) {
    say("Rank 0 of %d is recorded in %s with --clock %s%s", rank_count, folder,
        CLOCK_NAMES[chosen_clock], clock_reason);
  }
  pass_on(call);
}

WRAP(Init, on_init, NULL, 0)
WRAP(Init_thread, on_init, NULL, 0)
WRAP(Finalize, on_finalize, "finalize", 0)
