// A thread for each way to wait. Each says so if its wait is cut short, as does any signal.
#define _GNU_SOURCE
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline, noclone))
#define UNDISTURBED(call) ((void)!(call), printf("disturbed: %s\n", __func__))

static int silent[2], unread[2];
static volatile int vla_bytes = 5000;

static void on_signal(int number) { printf("signal %d\n", number); }
static void block_signals(sigset_t *all) { sigfillset(all), pthread_sigmask(SIG_BLOCK, all, NULL); }

APART void in_sleep(void) { UNDISTURBED(sleep(1000)); }
APART void in_pause(void) { UNDISTURBED(pause()); }
APART void in_poll(void) { UNDISTURBED(poll(NULL, 0, 1000000)); }
APART void in_select(void) { UNDISTURBED(select(0, NULL, NULL, NULL, NULL)); }
APART void in_epoll(void) { UNDISTURBED(epoll_wait(epoll_create(1), &(struct epoll_event){0}, 1, -1)); }
APART void in_write(void) { UNDISTURBED(write(unread[1], calloc(1, 1 << 22), 1 << 22)); }
APART void in_semaphore(void) {
  sem_t never;
  sem_init(&never, 0, 0);
  UNDISTURBED(sem_timedwait(&never, &(struct timespec){time(NULL) + 1000, 0}));
}
APART void in_sigwait(void) {
  sigset_t all;
  block_signals(&all);
  sigdelset(&all, SIGUSR1);
  UNDISTURBED(sigwaitinfo(&all, NULL));
}
APART void in_naps(void) {
  while (usleep(200) == 0) continue;
  UNDISTURBED(0);
}
APART void in_spin(void) {
  sigset_t all;
  block_signals(&all);
  for (volatile int turn = 0;; turn++) continue;
}
APART void in_polling(void) {
  while (poll(NULL, 0, 0) == 0) continue;
  UNDISTURBED(0);
}
APART void in_handler(int number) { UNDISTURBED(pause() + number); }
APART void in_signalled(void) { UNDISTURBED(raise(SIGUSR2)); }

// The buffers of these two are full of the frames of `litter`, which has returned.
APART void in_read(void) {
  char buffer[5000];
  UNDISTURBED(read(silent[0], buffer, 1));
}
APART void in_vla(void) {
  char buffer[vla_bytes];
  UNDISTURBED(read(silent[0], buffer, 1));
}
APART int litter(volatile int depth) { return depth == 0 ? 0 : litter(depth - 1) + depth; }

#define WAYS(each)                                                                                 \
  each(sleep) each(pause) each(poll) each(select) each(epoll) each(write) each(semaphore)          \
  each(sigwait) each(naps) each(spin) each(polling) each(signalled) each(read) each(vla)
#define ENTRY(way)                                                                                 \
  APART void *enter_##way(void *unused) {                                                          \
    pthread_setname_np(pthread_self(), #way);                                                      \
    litter(100);                                                                                   \
    in_##way();                                                                                    \
    return unused;                                                                                 \
  }
WAYS(ENTRY)

// Ends once the file `done` exists. With an argument, the main thread leaves that to another.
static void *wait_for_file(void *unused) {
  while (access("done", F_OK) != 0) usleep(20000);
  return unused;
}

int main(int count, char **words) {
  pthread_t thread;
  setvbuf(stdout, NULL, _IOLBF, 0);
  if (count > 1 && strcmp(words[1], "leave") == 0) {
    pthread_create(&thread, NULL, wait_for_file, NULL);
    puts("ready");
    pthread_exit(NULL);
  }
  for (int number = 1; number <= SIGRTMAX; number++) signal(number, on_signal);
  signal(SIGUSR2, in_handler);
  if (pipe(silent) != 0 || pipe(unread) != 0) return 1;
  printf("first descriptor %d\n", silent[0]);
#define START(way) pthread_create(&thread, NULL, enter_##way, NULL);
  WAYS(START)
  sigset_t all;
  block_signals(&all);
  puts("ready");
  wait_for_file(NULL);
}
