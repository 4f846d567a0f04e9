// What SimGrid cannot run, and what goes wrong. The argument names one case, for 2 ranks.
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

static int rank, other;
static char out[100], in[100];

static void rare_calls(void) {
  MPI_Request request, unmatched;
  MPI_Message message;
  MPI_Comm copy, line, graph;
  MPI_Group group;
  MPI_Ibarrier(WORLD, &request);
  for (int flag = 0; !flag;) MPI_Request_get_status(request, &flag, IGNORE);
  MPI_Wait(&request, IGNORE);
  MPI_Comm_idup(WORLD, &copy, &request);
  MPI_Wait(&request, IGNORE);
  MPI_Isend(out, 11, MPI_BYTE, other, 5, copy, &request);
  MPI_Request_free(&request);
  MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, copy, &message, IGNORE);
  MPI_Mrecv(in, 100, MPI_BYTE, &message, IGNORE);
  MPI_Comm_group(WORLD, &group);
  MPI_Comm_free(&copy);
  MPI_Comm_create_group(WORLD, group, 0, &copy);
  MPI_Cart_create(WORLD, 1, (int[]){2}, (int[]){0}, 0, &line);
  MPI_Neighbor_alltoall(out, 3, MPI_INT, in, 3, MPI_INT, line);
  MPI_Dist_graph_create_adjacent(WORLD, rank, &other, &(int){1}, 1 - rank, &other, &(int){1},
                                 MPI_INFO_NULL, 0, &graph);
  MPI_Ineighbor_allgather(out, 7, MPI_BYTE, in, 7, MPI_BYTE, graph, &request);
  MPI_Wait(&request, IGNORE);
  MPI_Irecv(in, 1, MPI_BYTE, MPI_ANY_SOURCE, 77, WORLD, &unmatched);
}

// The first two lines have long left the buffer when they are resolved and struck out.
static void long_run(void) {
  MPI_Request wildcard, cancelled;
  MPI_Irecv(in + 1, 1, MPI_BYTE, MPI_ANY_SOURCE, 1, WORLD, &wildcard);
  MPI_Irecv(in + 2, 1, MPI_BYTE, other, 2, WORLD, &cancelled);
  for (int turn = 0; turn < 30000; turn++) {
    MPI_Sendrecv(out, 1, MPI_BYTE, rank, 0, in, 1, MPI_BYTE, rank, 0, WORLD, IGNORE);
  }
  MPI_Send(out, 1, MPI_BYTE, other, 1, WORLD);
  MPI_Cancel(&cancelled);
  MPI_Wait(&cancelled, IGNORE);
  MPI_Wait(&wildcard, IGNORE);
}

static double cpu_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec + now.tv_nsec / 1e9;
}

// Rank 0 sleeps for 0.2 s, and then computes until it has used 0.05 s more of its core.
static void timed(void) {
  MPI_Request request;
  if (rank == 0) {
    usleep(200000);
    for (double start = cpu_seconds(); cpu_seconds() < start + 0.05;) continue;
    MPI_Send(out, 1, MPI_BYTE, 1, 0, WORLD); // timed
    return;
  }
  MPI_Irecv(in, 1, MPI_BYTE, 0, 0, WORLD, &request);
  for (int flag = 0; !flag;) MPI_Test(&request, &flag, IGNORE);
}

// Pieces of work well under 1 µs: first alone, and then with a poll that fails after each.
static void polled_work(void) {
  for (int polls = 0, flag; polls < 2; polls++) {
    MPI_Barrier(WORLD);
    for (int piece = 0; piece < 50000; piece++) {
      for (volatile int step = 0; step < 200; step++) continue;
      if (polls) MPI_Iprobe(other, 0, WORLD, &flag, IGNORE);
    }
  }
}

// The root has one large element, where the other rank has many small ones.
static void mixed_types(void) {
  enum { COUNT = 100000 };
  static double values[COUNT];
  MPI_Datatype whole;
  MPI_Type_contiguous(COUNT, MPI_DOUBLE, &whole);
  MPI_Type_commit(&whole);
  MPI_Bcast(values, rank == 0 ? 1 : COUNT, rank == 0 ? whole : MPI_DOUBLE, 0, WORLD);
  MPI_Type_free(&whole);
}

// It works only while MPI buffers the messages.
static void unsafe(void) {
  MPI_Send(out, 100, MPI_BYTE, other, 0, WORLD); // unsafe
  MPI_Recv(in, 100, MPI_BYTE, other, 0, WORLD, IGNORE);
}

static void one_sided(void) {
  MPI_Win window;
  void *memory;
  MPI_Win_allocate(100, 1, MPI_INFO_NULL, WORLD, &memory, &window);
  MPI_Win_fence(0, window);
  MPI_Put(out, 10, MPI_BYTE, other, 0, 10, MPI_BYTE, window);
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
}

static void files(void) {
  MPI_File file;
  MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  MPI_File_write_at_all(file, 100 * rank, out, 100, MPI_BYTE, IGNORE);
  MPI_File_close(&file);
}

static void intercommunicator(void) {
  MPI_Comm across;
  MPI_Intercomm_create(MPI_COMM_SELF, 0, WORLD, other, 0, &across);
  MPI_Sendrecv(out, 1, MPI_BYTE, 0, 0, in, 1, MPI_BYTE, 0, 0, across, IGNORE);
  MPI_Bcast(out, 1, MPI_BYTE, rank == 0 ? MPI_ROOT : 0, across);
}

static void *send_aside(void *unused) {
  MPI_Ssend(out, 1, MPI_BYTE, other, 0, WORLD);
  return unused;
}

static void threads(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, send_aside, NULL);
  MPI_Recv(in, 1, MPI_BYTE, other, 0, WORLD, IGNORE);
  pthread_join(thread, NULL);
}

static void unmodelled(void) { one_sided(), files(), intercommunicator(), threads(); }

static void death(void) {
  MPI_Barrier(WORLD);
  if (rank == 1) MPI_Send(out, 1, MPI_BYTE, 7, 0, WORLD); // death
  MPI_Barrier(WORLD);
}

int main(int count, char **words) {
  int level;
  MPI_Init_thread(&count, &words, MPI_THREAD_MULTIPLE, &level);
  MPI_Comm_rank(WORLD, &rank);
  other = 1 - rank;
#define CASE(name) if (strcmp(words[1], #name) == 0) name();
  CASE(rare_calls) CASE(long_run) CASE(timed) CASE(polled_work) CASE(unsafe) CASE(unmodelled)
  CASE(mixed_types) CASE(death)
  MPI_Finalize();
  if (rank == 0) puts("done");
}
