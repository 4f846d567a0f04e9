#include "launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Otherwise a file of ours would take the place of a closed stream, and be written to. */
static void open_standard_streams(void) {
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
    if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0) return;
  }
}

int main(int word_count, char **words) {
  /* A user's program inherits its signals untouched. */
  struct exec_options options;
  bool runs_program = word_count > 1 && read_exec_options(words + 1, &options);
  if (!runs_program) hold_signals();
  if (word_count < 1) fail(STATUS_USAGE, "Cannot start without a program name");
  open_standard_streams();
  follow_parent();
  if (runs_program) become_program(&options);
  require_glibc();
  require_files_and_memory();
  struct payload payload = open_payload();

  const char *folder = unpack_to_cache(&payload, true);
  if (folder) become_runtime(&payload, folder, true, words);
  /* Every folder is noexec, nearly full or barred, so machine code goes into memory. */
  become_runtime(&payload, unpack_to_cache(&payload, false), false, words);
  fail(STATUS_SURROUNDINGS,
       "Cannot start the runtime: %s. prony needs a TMPDIR in which programs may run",
       strerror(errno));
}
