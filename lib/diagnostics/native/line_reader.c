#define _GNU_SOURCE
#include "line_reader.h"

#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "descriptors.h"

void start_reading(struct line_reader *reader, int descriptor, off_t offset) {
  reader->descriptor = descriptor;
  reader->buffer_offset = offset;
  reader->next = reader->end = 0;
}

static bool refill(struct line_reader *reader) {
  size_t kept = reader->end - reader->next;
  memmove(reader->buffer, reader->buffer + reader->next, kept);
  reader->buffer_offset += (off_t)reader->next;
  reader->next = 0;
  ssize_t count = read_directly(reader->descriptor, reader->buffer + kept,
                                sizeof reader->buffer - kept, reader->buffer_offset + (off_t)kept);
  reader->end = kept + (count > 0 ? (size_t)count : 0);
  return count > 0;
}

char *read_line(struct line_reader *reader) {
  bool is_overlong = false;
  for (;;) {
    char *line = reader->buffer + reader->next;
    char *newline = memchr(line, '\n', reader->end - reader->next);
    if (newline) {
      *newline = '\0';
      reader->line_offset = reader->buffer_offset + (off_t)reader->next;
      reader->next = (size_t)(newline - reader->buffer) + 1;
      if (!is_overlong) return line;
      is_overlong = false;
      continue;
    }
    if (reader->end - reader->next == sizeof reader->buffer) {
      is_overlong = true;
      reader->next = reader->end;
    }
    if (!refill(reader)) return NULL;
  }
}
