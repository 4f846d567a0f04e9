// Prints the processor's nanoseconds for one MPI call, over a halo's mix of them, on one rank.
#include <mpi.h>
#include <stdio.h>
#include <time.h>

enum { TURNS = 500000, CALLS_PER_TURN = 4 };

int main(int count, char **words) {
  double sent[8] = {0}, received[8], sum;
  MPI_Init(&count, &words);
  clock_t start = clock();
  for (int turn = 0; turn < TURNS; turn++) {
    MPI_Request requests[2];
    MPI_Irecv(received, 8, MPI_DOUBLE, 0, 1, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(sent, 8, MPI_DOUBLE, 0, 1, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Allreduce(received, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  }
  printf("%f\n", 1e9 * (clock() - start) / CLOCKS_PER_SEC / TURNS / CALLS_PER_TURN);
  MPI_Finalize();
}
