// What makes the runtime start sooner, where the launcher has preloaded this library.
#define _GNU_SOURCE
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_REUSED_BYTES = 4 << 20, MOST_IDLE_BYTES = 16 << 20 };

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
