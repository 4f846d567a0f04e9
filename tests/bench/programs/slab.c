/*
 * Two ranks smooth a slab, swap halos of several sizes and sum a residual, step after step.
 * Arguments: the steps, and the sweeps of computation in each. Prints the seconds that they took.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { CELLS = 1 << 15 };

/* In doubles. Both protocols have their turn. */
static const int HALOS[] = {2, 100, 400, 3000, 20, 12000};

static double slab[CELLS], halo[CELLS];

int main(int argc, char **argv) {
  for (int cell = 0; cell < CELLS; cell++) slab[cell] = halo[cell] = cell % 7;
  MPI_Init(&argc, &argv);
  double start = MPI_Wtime(), residual = 0;
  int rank, steps = atoi(argv[1]), sweeps = atoi(argv[2]);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int step = 0; step < steps; step++) {
    int width = HALOS[step % (sizeof HALOS / sizeof *HALOS)];
    MPI_Request requests[2];
    MPI_Irecv(halo, width, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(slab, width, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    for (int cell = 0; cell < width; cell++) slab[cell] = (slab[cell] + halo[cell]) / 2;
    for (int sweep = 0; sweep < sweeps; sweep++) {
      for (int cell = 1; cell < CELLS; cell++) slab[cell] = (slab[cell - 1] + slab[cell]) / 2;
    }
    MPI_Allreduce(slab, &residual, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  }
  if (rank == 0) printf("%.9f\n", MPI_Wtime() - start);
  MPI_Finalize();
}
