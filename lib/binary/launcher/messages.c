#include "launcher.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void fail(int status, const char *format, ...) {
  char message[1024];
  va_list values;
  va_start(values, format);
  vsnprintf(message, sizeof message, format, values);
  va_end(values);
  /* One write, so that the lines of many ranks do not mix. */
  fprintf(stderr, "prony: %s\n", message);
  exit(status);
}

char *formatted(const char *format, ...) {
  char *text;
  va_list values;
  va_start(values, format);
  int length = vasprintf(&text, format, values);
  va_end(values);
  if (length < 0) fail(STATUS_SURROUNDINGS, "Cannot start: out of memory");
  return text;
}
