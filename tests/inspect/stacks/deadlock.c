// Rank 1 waits for a message that comes only once the file `done` exists.
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

void stuck(void) {
  int word;
  MPI_Recv(&word, 1, MPI_INT, 0, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int count, char **words) {
  int rank;
  MPI_Init(&count, &words);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  printf("rank %d is ready\n", rank), fflush(stdout);
  if (rank == 1) stuck();
  if (rank == 0) {
    while (access("done", F_OK) != 0) sleep(1);
    MPI_Send(&rank, 1, MPI_INT, 1, 7, MPI_COMM_WORLD);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Finalize();
}
