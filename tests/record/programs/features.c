// One MPI feature after another, on 4 ranks. With an argument, only that one. Each ends in a
// barrier. Sizes and waits are such that a call which is recorded wrongly changes the time.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE
#define IGNORE_ALL MPI_STATUSES_IGNORE

// A send of LARGE bytes waits for its receiver in a simulation, and one of SMALL bytes does not.
enum { RANKS = 4, SMALL = 1000, LARGE = 200000 };

static int rank, next, previous;
static char *out, *in;

// Holds ranks 2 and 3 back by the time of one large message.
static void lag(void) {
  if (rank == 2) MPI_Send(out, LARGE, MPI_BYTE, 3, 99, WORLD);
  if (rank == 3) MPI_Recv(in + 7 * LARGE, LARGE, MPI_BYTE, 2, 99, WORLD, IGNORE);
}

// Shows when ranks 0 and 1 got here.
static void follow(void) {
  if (rank == 0) MPI_Send(out, 3 * LARGE, MPI_BYTE, 1, 98, WORLD);
  if (rank == 1) MPI_Recv(in, 3 * LARGE, MPI_BYTE, 0, 98, WORLD, IGNORE);
}

static void exchange_on(MPI_Comm communicator) {
  if (communicator == MPI_COMM_NULL) return;
  int own, size;
  MPI_Comm_rank(communicator, &own);
  MPI_Comm_size(communicator, &size);
  MPI_Alltoall(out, SMALL, MPI_BYTE, in, SMALL, MPI_BYTE, communicator);
  if (own == 0) MPI_Send(out, SMALL, MPI_BYTE, size - 1, 0, communicator);
  if (own == size - 1) MPI_Recv(in, SMALL, MPI_BYTE, MPI_ANY_SOURCE, 0, communicator, IGNORE);
  MPI_Comm_free(&communicator);
}

static void communicators(void) {
  MPI_Comm made, row;
  MPI_Comm_split(WORLD, rank % 2, -rank, &made);
  exchange_on(made);
  MPI_Comm_split(WORLD, rank == 1 ? MPI_UNDEFINED : 0, 0, &made);
  exchange_on(made);
  MPI_Group all, some;
  MPI_Comm_group(WORLD, &all);
  MPI_Group_incl(all, 3, (int[]){3, 0, 2}, &some);
  MPI_Comm_create(WORLD, some, &made);
  exchange_on(made);
  MPI_Cart_create(WORLD, 2, (int[]){2, 2}, (int[]){1, 0}, 0, &made);
  MPI_Cart_sub(made, (int[]){0, 1}, &row);
  exchange_on(row);
  exchange_on(made);
  MPI_Barrier(MPI_COMM_SELF);
}

// Two messages that differ only in their communicator are received in the other order.
static void duplicates(void) {
  MPI_Comm one, other;
  MPI_Request requests[2];
  MPI_Comm_dup(WORLD, &one);
  MPI_Comm_dup(WORLD, &other);
  if (rank == 0) {
    MPI_Isend(out, LARGE, MPI_BYTE, 2, 0, one, &requests[0]);
    MPI_Isend(out, SMALL, MPI_BYTE, 2, 0, other, &requests[1]);
    MPI_Waitall(2, requests, IGNORE_ALL);
  }
  if (rank == 2) MPI_Recv(in, LARGE, MPI_BYTE, 0, 0, other, IGNORE);
  lag();
  if (rank == 2) MPI_Recv(in, LARGE, MPI_BYTE, 0, 0, one, IGNORE);
  follow();
}

static void datatypes(void) {
  MPI_Datatype strided;
  MPI_Type_vector(100, 3, 5, MPI_DOUBLE, &strided);
  MPI_Type_commit(&strided);
  if (rank == 0) MPI_Send(out, 50, strided, 1, 0, WORLD);
  if (rank == 1) MPI_Recv(in, 50 * 300, MPI_DOUBLE, 0, 0, WORLD, IGNORE);
  MPI_Bcast(out, 7, strided, 1, WORLD);
  MPI_Type_free(&strided);
}

// Two requests of one source, destination and tag, of which the newer is waited for first.
static void identity(void) {
  MPI_Request requests[2];
  if (rank == 0) {
    MPI_Isend(out, LARGE, MPI_BYTE, 2, 0, WORLD, &requests[0]);
    MPI_Isend(out, SMALL, MPI_BYTE, 2, 0, WORLD, &requests[1]);
    MPI_Waitall(1, &requests[1], IGNORE_ALL);
  }
  lag();
  for (int turn = 0; turn < 2 && rank == 2; turn++) MPI_Recv(in, LARGE, MPI_BYTE, 0, 0, WORLD, IGNORE);
  follow();
  if (rank == 0) MPI_Wait(&requests[0], IGNORE);
}

static void wildcards(void) {
  MPI_Request request;
  MPI_Irecv(in, LARGE, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &request);
  MPI_Send(out, (rank + 1) * LARGE / RANKS, MPI_BYTE, next, 30000 + rank, WORLD);
  MPI_Wait(&request, IGNORE);
  MPI_Barrier(WORLD);
  if (rank == 3) MPI_Send(out, LARGE, MPI_BYTE, 0, 5, WORLD);
  if (rank == 0) MPI_Recv(in, LARGE, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, IGNORE);
}

static void persistent(void) {
  MPI_Request requests[2];
  MPI_Recv_init(in, LARGE, MPI_BYTE, previous, MPI_ANY_TAG, WORLD, &requests[0]);
  MPI_Send_init(out, LARGE, MPI_BYTE, next, 1, WORLD, &requests[1]);
  for (int turn = 0; turn < 3; turn++) {
    if (turn == 1) MPI_Start(&requests[0]), MPI_Start(&requests[1]);
    else MPI_Startall(2, requests);
    MPI_Waitall(2, requests, IGNORE_ALL);
  }
  MPI_Request_free(&requests[0]);
  MPI_Request_free(&requests[1]);
}

static void exchanges(void) {
  int right = rank == RANKS - 1 ? MPI_PROC_NULL : next, left = rank == 0 ? MPI_PROC_NULL : previous;
  MPI_Sendrecv(out, LARGE, MPI_BYTE, next, rank, in, LARGE, MPI_BYTE, previous, previous, WORLD,
               IGNORE);
  MPI_Sendrecv(out, LARGE, MPI_BYTE, right, 1, in, LARGE, MPI_BYTE, left, 1, WORLD, IGNORE);
  MPI_Sendrecv_replace(in, LARGE, MPI_BYTE, previous, 2, MPI_ANY_SOURCE, 2, WORLD, IGNORE);
  MPI_Sendrecv(out, LARGE, MPI_BYTE, rank, 3, in, LARGE, MPI_BYTE, rank, 3, WORLD, IGNORE);
  MPI_Request request;
  MPI_Irecv(in, SMALL, MPI_BYTE, MPI_PROC_NULL, 0, WORLD, &request);
  MPI_Wait(&request, IGNORE);
}

// The cancelled receive would otherwise take the message that follows.
static void cancels(void) {
  MPI_Request request;
  MPI_Irecv(in, LARGE, MPI_BYTE, previous, 0, WORLD, &request);
  MPI_Cancel(&request);
#ifndef SMPI_H
  // SimGrid cannot wait for it.
  MPI_Wait(&request, IGNORE);
#endif
  MPI_Barrier(WORLD);
  MPI_Sendrecv(out, LARGE, MPI_BYTE, next, 0, in, LARGE, MPI_BYTE, previous, 0, WORLD, IGNORE);
}

// Rank 0 does something else between finding a message and receiving it.
static void probe_by(int polls) {
  lag();
  if (rank == 2) MPI_Send(out, SMALL, MPI_BYTE, 0, 4, WORLD);
  for (int found = rank != 0; !found;) {
    if (polls) MPI_Iprobe(MPI_ANY_SOURCE, 4, WORLD, &found, IGNORE);
    else found = MPI_Probe(2, MPI_ANY_TAG, WORLD, IGNORE) == MPI_SUCCESS;
  }
  follow();
  if (rank == 0) MPI_Recv(in, SMALL, MPI_BYTE, 2, 4, WORLD, IGNORE);
}

static void probes(void) {
  probe_by(0);
  MPI_Barrier(WORLD);
  probe_by(1);
}

static void waits(void) {
  for (int way = 0; way < 7; way++) {
    MPI_Request requests[3] = {MPI_REQUEST_NULL};
    int index, indices[3], count, flag;
    MPI_Irecv(in, LARGE, MPI_BYTE, MPI_ANY_SOURCE, way, WORLD, &requests[1]);
    MPI_Isend(out, LARGE, MPI_BYTE, next, way, WORLD, &requests[2]);
    while (requests[1] != MPI_REQUEST_NULL || requests[2] != MPI_REQUEST_NULL) {
      if (way == 0) MPI_Waitany(3, requests, &index, IGNORE);
      if (way == 1) MPI_Waitsome(3, requests, &count, indices, IGNORE_ALL);
      if (way == 2) MPI_Testany(3, requests, &index, &flag, IGNORE);
      if (way == 3) MPI_Testsome(3, requests, &count, indices, IGNORE_ALL);
      if (way == 4) MPI_Testall(3, requests, &flag, IGNORE_ALL);
      if (way == 5) MPI_Test(&requests[1], &flag, IGNORE), MPI_Test(&requests[2], &flag, IGNORE);
      if (way == 6) MPI_Waitall(3, requests, IGNORE_ALL);
    }
  }
}

// Rank 2 is late, which holds up a synchronous send however small, and no buffered one.
static void send_modes(void) {
  int size = 3 * LARGE;
  void *buffer = malloc(size);
  MPI_Buffer_attach(buffer, size);
  for (int mode = 0; mode < 4; mode++) {
    MPI_Request request = MPI_REQUEST_NULL;
    lag();
    if (rank == 2) MPI_Recv(in, LARGE, MPI_BYTE, 0, 0, WORLD, IGNORE);
    if (rank == 0 && mode == 0) MPI_Ssend(out, SMALL, MPI_BYTE, 2, 0, WORLD);
    if (rank == 0 && mode == 1) MPI_Issend(out, SMALL, MPI_BYTE, 2, 0, WORLD, &request);
    if (rank == 0 && mode == 2) MPI_Bsend(out, LARGE, MPI_BYTE, 2, 0, WORLD);
    if (rank == 0 && mode == 3) MPI_Ibsend(out, LARGE, MPI_BYTE, 2, 0, WORLD, &request);
    MPI_Wait(&request, IGNORE);
    follow();
    MPI_Barrier(WORLD);
  }
  MPI_Buffer_detach(&buffer, &size);
  MPI_Request request;
  MPI_Irecv(in, LARGE, MPI_BYTE, previous, 0, WORLD, &request);
  MPI_Barrier(WORLD);
  MPI_Rsend(out, LARGE, MPI_BYTE, next, 0, WORLD);
  MPI_Wait(&request, IGNORE);
}

static int counts[RANKS] = {3000, 0, 9000, 500}, offsets[RANKS] = {0, 3000, 3000, 12000};

static void collectives(void) {
  MPI_Datatype none = MPI_DATATYPE_NULL, ints[RANKS] = {MPI_INT, MPI_INT, MPI_INT, MPI_INT};
  int own[RANKS], steps[RANKS] = {0, 40000, 80000, 120000}, is_root = rank == 2;
  for (int peer = 0; peer < RANKS; peer++) own[peer] = counts[rank];
  MPI_Bcast(out, 20000, MPI_INT, 1, WORLD);
  MPI_Reduce(out, in, 9000, MPI_INT, MPI_MAX, 3, WORLD);
  MPI_Allreduce(MPI_IN_PLACE, in, 7000, MPI_INT, MPI_MAX, WORLD);
  MPI_Scan(out, in, 4000, MPI_INT, MPI_MAX, WORLD);
  MPI_Exscan(out, in, 4000, MPI_INT, MPI_MAX, WORLD);
  MPI_Gather(is_root ? MPI_IN_PLACE : out, is_root ? 0 : 5000, MPI_INT, in, is_root ? 5000 : 0,
             is_root ? MPI_INT : none, 2, WORLD);
  MPI_Scatter(out, is_root ? 5000 : 0, is_root ? MPI_INT : none, in, 5000, MPI_INT, 2, WORLD);
  MPI_Gatherv(out, counts[rank], MPI_INT, in, is_root ? counts : NULL, offsets, MPI_INT, 2, WORLD);
  MPI_Scatterv(out, is_root ? counts : NULL, offsets, MPI_INT, in, counts[rank], MPI_INT, 2, WORLD);
  MPI_Allgather(MPI_IN_PLACE, 0, none, in, 6000, MPI_INT, WORLD);
  MPI_Allgatherv(out, counts[rank], MPI_INT, in, counts, offsets, MPI_INT, WORLD);
  MPI_Alltoall(out, 2000, MPI_INT, in, 2000, MPI_INT, WORLD);
  MPI_Alltoallv(out, counts, offsets, MPI_INT, in, own, steps, MPI_INT, WORLD);
  MPI_Alltoallw(out, counts, steps, ints, in, own, steps, ints, WORLD);
  MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_MAX, WORLD);
  MPI_Reduce_scatter_block(out, in, 3000, MPI_INT, MPI_MAX, WORLD);
}

// Each is under way beside a message.
static void immediate_collectives(void) {
  int own[RANKS], steps[RANKS] = {0, 10000, 20000, 30000};
  for (int peer = 0; peer < RANKS; peer++) own[peer] = counts[rank];
  for (int which = 0; which < 12; which++) {
    MPI_Request request, *to = &request;
    char *into = in + 4 * LARGE;
    if (which == 0) MPI_Ibcast(into, 20000, MPI_INT, 1, WORLD, to);
    if (which == 1) MPI_Ireduce(out, into, 20000, MPI_INT, MPI_MAX, 3, WORLD, to);
    if (which == 2) MPI_Iallreduce(out, into, 20000, MPI_INT, MPI_MAX, WORLD, to);
    if (which == 3) MPI_Iscan(out, into, 20000, MPI_INT, MPI_MAX, WORLD, to);
    if (which == 4) MPI_Igather(out, 9000, MPI_INT, into, 9000, MPI_INT, 2, WORLD, to);
    if (which == 5) MPI_Iscatter(out, 9000, MPI_INT, into, 9000, MPI_INT, 2, WORLD, to);
    if (which == 6) MPI_Iallgather(out, 9000, MPI_INT, into, 9000, MPI_INT, WORLD, to);
    if (which == 7) MPI_Ialltoall(out, 9000, MPI_INT, into, 9000, MPI_INT, WORLD, to);
    if (which == 8) MPI_Ialltoallv(out, counts, offsets, MPI_INT, into, own, steps, MPI_INT, WORLD, to);
    if (which == 9) MPI_Igatherv(out, *own, MPI_INT, into, counts, offsets, MPI_INT, 3, WORLD, to);
    if (which == 10) MPI_Iscatterv(out, counts, offsets, MPI_INT, into, *own, MPI_INT, 3, WORLD, to);
    if (which == 11) MPI_Iallgatherv(out, *own, MPI_INT, into, counts, offsets, MPI_INT, WORLD, to);
    lag();
    MPI_Wait(&request, IGNORE);
  }
}

#define FEATURE(name) {#name, name}

static const struct {
  const char *name;
  void (*run)(void);
} FEATURES[] = {
    FEATURE(communicators), FEATURE(duplicates), FEATURE(datatypes),   FEATURE(identity),
    FEATURE(wildcards),     FEATURE(persistent), FEATURE(exchanges),   FEATURE(cancels),
    FEATURE(probes),        FEATURE(waits),      FEATURE(send_modes),  FEATURE(collectives),
    FEATURE(immediate_collectives),
};

int main(int count, char **words) {
  MPI_Init(&count, &words);
  MPI_Comm_rank(WORLD, &rank);
  next = (rank + 1) % RANKS, previous = (rank + RANKS - 1) % RANKS;
  out = calloc(8, LARGE), in = calloc(8, LARGE);
  for (size_t index = 0; index < sizeof FEATURES / sizeof *FEATURES; index++) {
    if (count > 1 && strcmp(words[1], FEATURES[index].name) != 0) continue;
    FEATURES[index].run();
    MPI_Barrier(WORLD);
    if (rank == 0) printf("%s %.12f\n", FEATURES[index].name, MPI_Wtime());
  }
  MPI_Finalize();
}
