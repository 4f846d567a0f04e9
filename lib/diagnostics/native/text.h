// Text built and parsed in fixed buffers, in place of stdio.
#pragma once

#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

// Ends in a zero byte once anything has been added. What does not fit is dropped.
struct text {
  char *bytes;
  size_t capacity;
  size_t length;
};

#define TEXT_IN(array) ((struct text){array, sizeof(array), 0})

void text_add(struct text *text, const char *string);
void text_add_bytes(struct text *text, const char *bytes, size_t length);
void text_add_decimal(struct text *text, uint64_t number);
void text_add_hexadecimal(struct text *text, uint64_t number);

// Reads the digits at the cursor, and moves it past them.
uint64_t parse_number(const char **cursor, unsigned base);

#pragma GCC visibility pop
