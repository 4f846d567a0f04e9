// The flight recording, which the program writes. `../recorder/format.ts` has the same layout.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "text.h"

#pragma GCC visibility push(hidden)

enum { RING_RECORDS = 4096, NAME_BYTES = 30 };
enum run_state { STARTING, RUNNING, BRAKED, FINISHING };

struct record {
  double date, event, numbers[4];
  uint8_t kind;
  uint8_t name_length; // Above NAME_BYTES if the name was cut.
  char name[NAME_BYTES];
};

struct recording {
  char signature[64];
  volatile double simulated_seconds, event, record_count, state, progress, wall_seconds,
      resident_bytes, answer_count, other_gauges[16];
  char brake_file[4352];
  char templates[11776];
  char listed_inputs[8192];
  char answer[32768];
  struct record ring[RING_RECORDS];
  char notes[]; // The facts, the inputs, and the two halves of the command, each ending in zero.
};

// Null until a command that simulates has begun.
extern struct recording *recording;

// To nine decimals, without trailing zeros.
void add_number(struct text *text, double number);

// These add nothing without a recording. Each line starts with `prefix`.
void add_position(struct text *text, const char *prefix);
void add_last_events(struct text *text, const char *prefix, uint64_t most);

// The lines of a crash report that tell of the simulation.
void add_simulation_lines(struct text *text);

void remove_recording_file(void);

#pragma GCC visibility pop
