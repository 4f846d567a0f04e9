/* Names a C library too old for the runtime, which the loader would meet with a page of symbols. */

#include "launcher.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(__x86_64__)
#define LOADER "/lib64/ld-linux-x86-64.so.2"
#else
#define LOADER "/lib/ld-linux-aarch64.so.1"
#endif

/* As in build/native.ts. */
#define NEEDED_MINOR 27

void require_glibc(void) {
  const char *loader = realpath(LOADER, NULL);
  int minor;
  /* Up to glibc 2.33, the loader is a link to a file that is named after the version. */
  if (loader && (sscanf(basename(loader), "ld-2.%d", &minor) != 1 || minor >= NEEDED_MINOR)) return;
  fail(STATUS_SURROUNDINGS,
       "Cannot start with %s: prony needs glibc 2.%d or later, as in RHEL 8 or Ubuntu 18.04. "
       "Run it on a newer node, or in a container",
       loader ? formatted("glibc 2.%d", minor) : "no " LOADER, NEEDED_MINOR);
}
