// Reads a file of any size line by line, without moving its descriptor's position.
#pragma once

#include <stddef.h>
#include <sys/types.h>

#pragma GCC visibility push(hidden)

struct line_reader {
  int descriptor;
  off_t buffer_offset; // Where in the file the buffer starts.
  off_t line_offset;   // Where in the file the last line given starts.
  size_t next;
  size_t end;
  char buffer[16384];
};

void start_reading(struct line_reader *reader, int descriptor, off_t offset);

// The next whole line, valid until the next call, or null. Lines beyond the buffer are skipped.
char *read_line(struct line_reader *reader);

#pragma GCC visibility pop
