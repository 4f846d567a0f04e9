#include "text.h"

#include <string.h>

static const char DIGITS[] = "0123456789abcdef";

void text_add_bytes(struct text *text, const char *bytes, size_t length) {
  size_t room = text->capacity - 1 - text->length;
  if (length > room) length = room;
  memcpy(text->bytes + text->length, bytes, length);
  text->length += length;
  text->bytes[text->length] = '\0';
}

void text_add(struct text *text, const char *string) {
  text_add_bytes(text, string, strlen(string));
}

static void add_number(struct text *text, uint64_t number, unsigned base) {
  char digits[20];
  size_t first = sizeof digits;
  do {
    digits[--first] = DIGITS[number % base];
    number /= base;
  } while (number > 0);
  text_add_bytes(text, digits + first, sizeof digits - first);
}

void text_add_decimal(struct text *text, uint64_t number) { add_number(text, number, 10); }

void text_add_hexadecimal(struct text *text, uint64_t number) {
  text_add(text, "0x");
  add_number(text, number, 16);
}

uint64_t parse_number(const char **cursor, unsigned base) {
  if (base == 16 && strncmp(*cursor, "0x", 2) == 0) *cursor += 2;
  uint64_t number = 0;
  for (const char *digit; (digit = memchr(DIGITS, **cursor, base)); ++*cursor) {
    number = number * base + (uint64_t)(digit - DIGITS);
  }
  return number;
}
