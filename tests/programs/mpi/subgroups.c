/* Arguments: for each rank, microseconds to sleep, a color (-1 for none) and a key.
   Prints each rank's date after a split of the world, a split of its part, and a dup of that. */

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv) {
  int rank, position;
  MPI_Comm part, half, copy;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  char **own = argv + 1 + 3 * rank;
  int color = atoi(own[1]);
  usleep(atoi(own[0]));
  MPI_Comm_split(MPI_COMM_WORLD, color < 0 ? MPI_UNDEFINED : color, atoi(own[2]), &part);
  printf("%d %.15f\n", rank, MPI_Wtime());
  if (part != MPI_COMM_NULL) {
    MPI_Comm_rank(part, &position);
    MPI_Comm_split(part, position % 2, 0, &half);
    printf("%d %.15f\n", rank, MPI_Wtime());
    MPI_Comm_dup(half, &copy);
    printf("%d %.15f\n", rank, MPI_Wtime());
  }
  MPI_Finalize();
}
