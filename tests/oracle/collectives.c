// Times collectives under SimGrid. Each group of arguments, NAME COUNT ELEMENT_BYTES ROOT, is one
// call that all ranks enter at once. Prints "CALL RANK SECONDS" as each rank leaves it.

#include <math.h>
#include <mpi.h>
#include <simgrid/actor.h>
#include <simgrid/engine.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Longer than any call.
static const double PERIOD_SECONDS = 1;

static void call(const char *name, int count, int element_bytes, int root) {
  MPI_Comm all = MPI_COMM_WORLD;
  MPI_Datatype type = element_bytes == 1 ? MPI_BYTE : MPI_INT64_T;
  int size;
  MPI_Comm_size(all, &size);
  int counts[size], offsets[size];
  for (int rank = 0; rank < size; rank++) counts[rank] = count, offsets[rank] = rank * count;
  size_t bytes = (size_t)size * count * element_bytes + 1;
  void *in = SMPI_SHARED_MALLOC(bytes), *out = SMPI_SHARED_MALLOC(bytes);
#define WHEN(word) if (strcmp(name, word) == 0)
  WHEN("allgather") MPI_Allgather(in, count, type, out, count, type, all);
  WHEN("allgatherv") MPI_Allgatherv(in, count, type, out, counts, offsets, type, all);
  WHEN("allreduce") MPI_Allreduce(in, out, count, type, MPI_BOR, all);
  WHEN("alltoall") MPI_Alltoall(in, count, type, out, count, type, all);
  WHEN("alltoallv") MPI_Alltoallv(in, counts, offsets, type, out, counts, offsets, type, all);
  WHEN("barrier") MPI_Barrier(all);
  WHEN("bcast") MPI_Bcast(in, count, type, root, all);
  WHEN("gather") MPI_Gather(in, count, type, out, count, type, root, all);
  WHEN("reduce") MPI_Reduce(in, out, count, type, MPI_BOR, root, all);
  WHEN("reduce_scatter") MPI_Reduce_scatter(in, out, counts, type, MPI_BOR, all);
  WHEN("scatter") MPI_Scatter(in, count, type, out, count, type, root, all);
  SMPI_SHARED_FREE(in);
  SMPI_SHARED_FREE(out);
}

static double time_call(char **words) {
  double start = PERIOD_SECONDS * (floor(simgrid_get_clock() / PERIOD_SECONDS) + 1);
  sg_actor_sleep_for(start - simgrid_get_clock());
  call(words[0], atoi(words[1]), atoi(words[2]), atoi(words[3]));
  return simgrid_get_clock() - start;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int index = 0; 4 * index + 4 < argc; index++) {
    char **words = argv + 1 + 4 * index;
    // A dry run: the first call that asks which ranks share a host sends messages to find out.
    time_call(words);
    printf("%d %d %.17g\n", index, rank, time_call(words));
  }
  MPI_Finalize();
}
