#define _GNU_SOURCE
#include "start_up.h"

#include <malloc.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_REUSED_BYTES = 4 << 20, MOST_IDLE_BYTES = 16 << 20 };

static char room[1 << 16];
static FILE *held_stream;
static bool has_started;

// Programs that prony starts get only the user's own libraries, which come after this one.
__attribute__((constructor)) static void leave_environment(void) {
  char *libraries = getenv("LD_PRELOAD"), *own = getenv("PRONY_INTERNAL_LIBRARY");
  char *entry = libraries && own ? strstr(libraries, own) : NULL;
  if (!entry) return;
  const char *rest = entry + strlen(own);
  if (*rest == ':') memmove(entry, rest + 1, strlen(rest));
  else if (entry > libraries) entry[-1] = '\0';
  else unsetenv("LD_PRELOAD");
}

// The runtime copies each module several times. By default every copy is mapped and paged in anew.
__attribute__((constructor)) static void reuse_freed_memory(void) {
  mallopt(M_MMAP_THRESHOLD, LARGEST_REUSED_BYTES);
  mallopt(M_TRIM_THRESHOLD, MOST_IDLE_BYTES);
}

// V8 would write the first 5,000 lines of its perf map one by one. No other file asks for that
// before the program starts. `setbuffer` and `setlinebuf` reach the C library's own `setvbuf`.
int setvbuf(FILE *stream, char *buffer, int mode, size_t size) {
  bool is_perf_map = mode == _IOLBF && !has_started && !held_stream && fileno(stream) > 2;
  if (is_perf_map) setbuffer(held_stream = stream, room, sizeof room);
  else if (mode == _IONBF) setbuffer(stream, NULL, 0);
  else if (buffer) setbuffer(stream, buffer, size);
  if (mode == _IOLBF && !is_perf_map) setlinebuf(stream);
  return 0;
}

void release_perf_stream(void) {
  has_started = true;
  if (held_stream) setvbuf(held_stream, room, _IOLBF, sizeof room);
}
