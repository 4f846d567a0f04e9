#define _GNU_SOURCE
#include "live_reports.h"

#include <stdatomic.h>

#include "backtrace.h"
#include "process.h"
#include "recording.h"
#include "signals.h"

enum { EVENTS_IN_A_STALL_REPORT = 10 };

static struct backtrace room;
static char report_bytes[65536];

// The program adds its state, if it ever gets to the end of this event.
static void say_with_stack(struct text *report, const void *context, uint64_t event_count) {
  char prefix[sizeof process.label + 1];
  struct text labelled = TEXT_IN(prefix);
  text_add(&labelled, process.label);
  text_add(&labelled, " ");
  add_backtrace(report, process.label, &room, registers_of(context));
  add_position(report, prefix);
  if (event_count > 0) add_last_events(report, prefix, event_count);
  prony_say(report->bytes);
  process.requests.wants_state = 1;
  process.requests.attention = 1;
}

void report_stack(int number, const void *context) {
  struct text report = TEXT_IN(report_bytes);
  text_add(&report, process.label);
  text_add(&report, " stack on ");
  add_signal_name(&report, number);
  text_add(&report, ":\n");
  say_with_stack(&report, context, 0);
}

void answer_with_stack(const void *context) {
  if (!recording) return;
  recording->answer_count += 1;
  atomic_thread_fence(memory_order_seq_cst);
  add_backtrace(&TEXT_IN(recording->answer), "", &room, registers_of(context));
  atomic_thread_fence(memory_order_seq_cst);
  recording->answer_count += 1;
}

void check_for_stall(int64_t limit_milliseconds, const void *context) {
  static double last_event, last_state = -1;
  static int64_t since_milliseconds;
  static bool is_reported;
  int64_t now = milliseconds_on(CLOCK_MONOTONIC);
  if (recording->state == BRAKED) last_state = -1;
  if (recording->event != last_event || recording->state != last_state) {
    last_event = recording->event;
    last_state = recording->state;
    since_milliseconds = now;
    is_reported = false;
    return;
  }
  if (is_reported || now - since_milliseconds < limit_milliseconds) return;
  is_reported = true;
  struct text report = TEXT_IN(report_bytes);
  text_add(&report, process.label);
  text_add(&report, " watchdog: no event has fired for ");
  add_number(&report, (double)limit_milliseconds / 1000);
  text_add(&report, " s, and the run goes on. Stack:\n");
  say_with_stack(&report, context, EVENTS_IN_A_STALL_REPORT);
}
