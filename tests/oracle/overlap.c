/* Makes the calls that its arguments name, each with a number, and prints when each rank ends. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define IS(word) (strcmp(name, word) == 0)
#define MOST 64

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm comm = MPI_COMM_WORLD, made;
  MPI_Request requests[MOST], *next = requests;
  MPI_Datatype type = MPI_CHAR;
  int worldRank, rank, size, counts[MOST], mine[MOST], offsets[MOST];
  MPI_Comm_rank(comm, &worldRank);
  for (int at = 1; at < argc; at += 2) {
    const char *name = argv[at];
    int n = atoi(argv[at + 1]);
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    int root = n % size;
    for (int peer = 0; peer < size; peer++) {
      counts[peer] = n + 100 * peer;
      mine[peer] = n + 100 * rank;
      offsets[peer] = peer * (n + 100 * size);
    }
    char *out = calloc(size, n + 100 * size), *in = calloc(size, n + 100 * size);
    if (IS("sleep")) usleep(n * (1 + worldRank * 5 % 7));
    if (IS("wait")) MPI_Wait(requests + n, MPI_STATUS_IGNORE);
    if (IS("allreduce")) MPI_Allreduce(out, in, n, type, MPI_MAX, comm);
    if (IS("ibcast")) MPI_Ibcast(out, n, type, root, comm, next++);
    if (IS("ireduce")) MPI_Ireduce(out, in, n, type, MPI_MAX, root, comm, next++);
    if (IS("iallreduce")) MPI_Iallreduce(out, in, n, type, MPI_MAX, comm, next++);
    if (IS("iscan")) MPI_Iscan(out, in, n, type, MPI_MAX, comm, next++);
    if (IS("iexscan")) MPI_Iexscan(out, in, n, type, MPI_MAX, comm, next++);
    if (IS("ialltoall")) MPI_Ialltoall(out, n, type, in, n, type, comm, next++);
    if (IS("iallgather")) MPI_Iallgather(out, n, type, in, n, type, comm, next++);
    if (IS("igather")) MPI_Igather(out, n, type, in, n, type, root, comm, next++);
    if (IS("iscatter")) MPI_Iscatter(out, n, type, in, n, type, root, comm, next++);
    if (IS("ireducescatter")) MPI_Ireduce_scatter(out, in, counts, type, MPI_MAX, comm, next++);
    if (IS("ialltoallv")) {
      MPI_Ialltoallv(out, counts, offsets, type, in, mine, offsets, type, comm, next++);
    }
    if (IS("iallgatherv")) MPI_Iallgatherv(out, *mine, type, in, counts, offsets, type, comm, next++);
    if (IS("igatherv")) MPI_Igatherv(out, *mine, type, in, counts, offsets, type, root, comm, next++);
    if (IS("iscatterv")) {
      MPI_Iscatterv(out, counts, offsets, type, in, *mine, type, root, comm, next++);
    }
    if (strncmp(name, "comm_", 5) != 0) continue;
    /* Each of these leaves out the last rank, but for a copy. */
    int kept = size - 1, ranges[][3] = {{kept - 1, 0, -1}}, periodic = 0;
    MPI_Group all, some;
    MPI_Comm_group(comm, &all);
    MPI_Group_range_incl(all, 1, ranges, &some);
    if (IS("comm_dup")) MPI_Comm_dup(comm, &made);
    if (IS("comm_split")) MPI_Comm_split(comm, rank < kept ? rank % n : MPI_UNDEFINED, -rank, &made);
    if (IS("comm_create")) MPI_Comm_create(comm, some, &made);
    if (IS("comm_cart")) MPI_Cart_create(comm, 1, &kept, &periodic, 0, &made);
    if (made == MPI_COMM_NULL) break;
    comm = made;
  }
  printf("%d %.15g\n", worldRank, MPI_Wtime());
  MPI_Finalize();
}
