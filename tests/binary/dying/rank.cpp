// Rank 1 dies in the way that the argument names, on the line that repeats it in a comment.
#include <mpi.h>
#include <string>
#include <thread>

static int dive(int depth) { return depth < 0 ? 0 : dive(depth + 1) + 1; } // stack, thread

int main(int count, char **words) {
  int rank;
  MPI_Init(&count, &words);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  std::string way = rank == 1 ? words[1] : "";
  if (way == "stack") dive(0);
  if (way == "thread") std::thread(dive, 0).join();
  if (way == "abort") MPI_Abort(MPI_COMM_WORLD, 3); // abort
  if (way == "error") MPI_Send(&rank, 1, MPI_INT, 99, 0, MPI_COMM_WORLD); // error
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Finalize();
}
