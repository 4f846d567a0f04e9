// The rank's file, written through a buffer of fixed size. After a failure all output is dropped.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC visibility push(hidden)

// Replaces any file of that name.
void open_output(const char *path);
void flush_output(void);
// Returns whether the whole file was written.
bool close_output(void);
// Tells the user, once, and writes no more.
void abandon_output(int error);
// Zeroed memory, or null once the output has been abandoned for the lack of it.
void *allocate(size_t bytes);

// Only for the functions below, which are inline since they are most of the cost of a call.
extern struct output {
  size_t length;
  char buffer[256 * 1024];
} output;

enum { MOST_DIGITS = 19 };

static inline char *room_for(size_t bytes) {
  if (output.length + bytes > sizeof output.buffer) flush_output();
  return output.buffer + output.length;
}

static inline void put(const char *text) {
  size_t length = strlen(text);
  memcpy(room_for(length), text, length);
  output.length += length;
}

static inline void put_digits(uint64_t number) {
  char *next = room_for(MOST_DIGITS);
  for (uint64_t power = 10; power <= number; power *= 10) next++;
  output.length = next + 1 - output.buffer;
  for (; number >= 10; number /= 10) *next-- = '0' + number % 10;
  *next = '0' + number;
}

// A space, then the number.
static inline void put_number(int64_t number) {
  if (number < 0) put(" -");
  else put(" ");
  put_digits(llabs(number));
}

void put_formatted(const char *format, ...) __attribute__((format(printf, 1, 2)));
// Foreign text, with `?` for whatever would end a line or a string of JSON.
void put_plain(const char *text);

uint64_t output_offset(void);
// Writes over earlier output, whether or not it has left the buffer.
void overwrite(uint64_t offset, const char *text);

// A line on stderr, after the process's label.
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

#pragma GCC visibility pop
