/* Rank 1 dies in the way that the argument names, on the line that repeats it in a comment. */
#include <mpi.h>
#include <pthread.h>
#include <string.h>

static int dive(int depth) { return depth < 0 ? 0 : dive(depth + 1) + 1; } /* stack, thread */

static void *dive_on_thread(void *unused) { return dive(0) ? unused : NULL; }

int main(int count, char **words) {
  int rank, size;
  if (!strcmp(words[1], "early")) MPI_Comm_size(MPI_COMM_WORLD, &size); /* early */
  MPI_Init(&count, &words);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm copy;
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  const char *way = rank == 1 ? words[1] : "";
  pthread_t thread;
  if (!strcmp(way, "stack")) dive(0);
  if (!strcmp(way, "thread") && !pthread_create(&thread, NULL, dive_on_thread, NULL)) {
    pthread_join(thread, NULL);
  }
  if (!strcmp(way, "abort")) MPI_Abort(MPI_COMM_WORLD, 3); /* abort */
  if (!strcmp(way, "error")) MPI_Send(&rank, 1, MPI_INT, 99, 0, copy); /* error */
  if (!strcmp(way, "handled")) {
    MPI_Comm_set_errhandler(copy, MPI_ERRORS_RETURN);
    MPI_Send(&rank, 1, MPI_INT, 99, 0, copy);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Finalize();
}
