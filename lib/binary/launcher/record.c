/* What `prony record` sees to before it becomes the program, as `prony exec` does. */

#include "launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../../diagnostics/preload/identity.h"
#include "../../diagnostics/preload/job_starters.h"
#include "../recorder/handover.h"

/* A file that is empty may be one that a full disk has left so. */
static void refuse_to_replace_foreign(const char *folder, const char *name) {
  int file = open(formatted("%s/%s", folder, name), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (file < 0) return;
  char start[sizeof SIGNATURE - 1];
  ssize_t length = read(file, start, sizeof start);
  close(file);
  if (length >= 0 && memcmp(start, SIGNATURE, length) == 0) return;
  fail(STATUS_USAGE,
       "Cannot record in \"%s\": its \"%s\" is not of a recording, and would be lost. "
       "Name another folder",
       folder, name);
}

/* A full disk is left to the library, which lets the program run. */
static void make_folder(const char *folder) {
  create_folders_above(formatted("%s", folder));
  if (mkdir(folder, 0777) == 0 || errno == ENOSPC || errno == EDQUOT) return;
  if (errno == EEXIST && access(formatted("%s/.", folder), W_OK) == 0) return;
  fail(STATUS_USAGE, "Cannot record in \"%s\": %s. Name a folder that every host can write in",
       folder, strerror(errno));
}

/* If the program died before MPI_Init, an earlier recording would pass for its own. Only rank 0
   removes the manifest, since another may start after rank 0 has written the new one. */
static void withdraw_earlier_recording(const char *folder, const char *program) {
  struct identity identity;
  identify(&identity);
  const char *path = find_program(program);
  bool can_start = path && access(path, X_OK) == 0;
  if (can_start && atoi(identity.rank) == 0) unlink(formatted("%s/" MANIFEST_NAME, folder));
}

void prepare_recording(const struct exec_options *options) {
  const char *program = options->command[0], *folder = options->recording_folder;
  if (starts_jobs(basename(program))) {
    fail(STATUS_USAGE,
         "Cannot record \"%s\" itself: write \"%s ... prony record -o %s -- PROGRAM\"", program,
         program, folder);
  }
  const char *obstacle = obstacle_in_program(program);
  if (obstacle) {
    fail(STATUS_USAGE, "Cannot record: %s, so the recorder cannot be preloaded. It needs a 64-bit "
         "program that is linked with a shared MPI library", obstacle);
  }
  make_folder(folder);
  refuse_to_replace_foreign(folder, MANIFEST_NAME);
  refuse_to_replace_foreign(folder, formatted(RANK_FILE_NAME, 0));
  withdraw_earlier_recording(folder, program);
  /* The program may change its folder before it starts MPI. */
  const char *path = *folder == '/' ? folder : formatted("%s/%s", getcwd(NULL, 0), folder);
  setenv(RECORDING_VARIABLE, formatted("%s %s", options->clock, path), true);
}
