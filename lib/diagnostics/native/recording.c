// A recording in words. `../recorder/words.ts` writes the same ones.
#define _GNU_SOURCE
#include "recording.h"

#include <limits.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "prony.h"

enum { EVENTS_IN_A_REPORT = 40, BILLION = 1000000000 };
enum note { FACTS, INPUTS, RERUN_HEAD, RERUN_TAIL };

_Static_assert(offsetof(struct recording, ring) == 57344 && sizeof(struct record) == 80,
               "The layout is that of format 1");

struct recording *recording;
static char leftovers[4 * PATH_MAX];

void prony_set_recording(struct recording *bytes, const char *paths, size_t length) {
  recording = bytes;
  // Half a path could be another file's, so it is all or nothing.
  if (length < sizeof leftovers) memcpy(leftovers, paths, length);
}

void remove_recording_file(void) {
  for (const char *path = leftovers; *path; path += strlen(path) + 1) {
    if (unlink(path) != 0) rmdir(path);
  }
}

void add_number(struct text *text, double number) {
  if (!isfinite(number)) return text_add(text, "?");
  if (number < 0) text_add(text, "-");
  number = fabs(number);
  uint64_t exponent = 0;
  if (number >= 1e18) {
    for (; number >= 10; number /= 10) exponent++;
  }
  uint64_t whole = (uint64_t)number;
  uint64_t fraction = (uint64_t)((long double)(number - (double)whole) * BILLION + 0.5L);
  text_add_decimal(text, whole + fraction / BILLION);
  fraction %= BILLION;
  if (fraction > 0) text_add(text, ".");
  for (uint64_t unit = BILLION / 10; fraction > 0; fraction %= unit, unit /= 10) {
    text_add_decimal(text, fraction / unit);
  }
  if (exponent == 0) return;
  text_add(text, "e");
  text_add_decimal(text, exponent);
}

static void add_name(struct text *text, const struct record *record) {
  for (size_t index = 0; index < record->name_length && index < NAME_BYTES; index++) {
    unsigned char byte = (unsigned char)record->name[index];
    int is_control = byte < ' ' || byte == 127;
    // In UTF-8, the controls from U+0080 to U+009F take two bytes.
    if (byte == 0xc2 && index + 1 < NAME_BYTES && (record->name[index + 1] & 0xe0) == 0x80) {
      is_control = 1;
      index++;
    }
    if (byte != 0) text_add_bytes(text, is_control ? "?" : &record->name[index], 1);
  }
  if (record->name_length > NAME_BYTES) text_add(text, "...");
}

static void add_record(struct text *text, const struct record *record) {
  text_add(text, "  event ");
  add_number(text, record->event);
  text_add(text, " at ");
  add_number(text, record->date);
  text_add(text, " s: ");
  const char *cursor = recording->templates;
  for (unsigned kind = 0; kind < record->kind && *cursor; cursor++) kind += *cursor == '\n';
  for (; *cursor && *cursor != '\n'; cursor++) {
    bool is_field = cursor[0] == '{' && cursor[1] && strchr("0123n", cursor[1]) && cursor[2] == '}';
    if (!is_field) text_add_bytes(text, cursor, 1);
    else if (cursor[1] == 'n') add_name(text, record);
    else add_number(text, record->numbers[cursor[1] - '0']);
    if (is_field) cursor += 2;
  }
  text_add(text, "\n");
}

void add_position(struct text *text, const char *prefix) {
  if (!recording) return;
  text_add(text, prefix);
  text_add(text, "simulated time: ");
  add_number(text, recording->simulated_seconds);
  text_add(text, " s\n");
  text_add(text, prefix);
  text_add(text, "event: ");
  add_number(text, recording->event);
  text_add(text, "\n");
}

void add_last_events(struct text *text, const char *prefix, uint64_t most) {
  uint64_t count = recording ? (uint64_t)recording->record_count : 0;
  if (count == 0) return;
  text_add(text, prefix);
  text_add(text, "last events:\n");
  for (uint64_t index = count > most ? count - most : 0; index < count; index++) {
    text_add(text, prefix);
    add_record(text, &recording->ring[index % RING_RECORDS]);
  }
}

static const char *note(enum note wanted) {
  const char *cursor = recording->notes;
  for (enum note passed = FACTS; passed < wanted; passed++) cursor += strlen(cursor) + 1;
  return cursor;
}

void add_simulation_lines(struct text *text) {
  if (!recording) return;
  text_add(text, note(INPUTS));
  text_add(text, recording->listed_inputs);
  add_position(text, "");
  add_last_events(text, "", EVENTS_IN_A_REPORT);
  text_add(text, "rerun: this command brakes just before that event\n  ");
  text_add(text, note(RERUN_HEAD));
  add_number(text, recording->event > 1 ? recording->event : 1);
  text_add(text, note(RERUN_TAIL));
  text_add(text, "\n");
}
