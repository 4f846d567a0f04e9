// The signal library: all that it exports. `../native_signals.ts` is the other side.
//
// Whatever a handler reaches makes only async-signal-safe calls: no allocation, no stdio, no lock
// and no JavaScript. Large buffers are static, since other threads have 8 KB of signal stack.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Memory shared with the program, which looks at it between events.
struct requests {
  _Atomic int32_t attention; // Raised with each new request.
  _Atomic int32_t stop_signal;
  _Atomic int32_t wants_state;
  _Atomic int32_t defers_stops; // Set by the program once it has outputs to close.
  _Atomic int32_t is_stopping;  // Set by the program once it has seen `stop_signal`.
  _Atomic int32_t expects_exit; // Set by the program before it exits.
};

// Call it first, on the main thread. `facts` are the last lines of a crash report. Either path
// may be null, and may be unlinked afterwards. What is written to `log_descriptor` is discarded.
struct requests *prony_prepare(const char *label, const char *host, const char *facts,
                               const char *perf_map, const char *line_table, int log_descriptor);

// Reports fatal signals in that folder. With null, gives them back to their former handlers.
void prony_set_crash_folder(const char *folder);

// Handles INT, TERM, HUP, XCPU, USR1 and QUIT, which the launcher has blocked until now.
void prony_handle_signals(void);

// Reports draw on the recording from now on. `leftovers` are the paths to remove once a crash file
// takes its place, each ending in a zero byte.
struct recording;
void prony_set_recording(struct recording *bytes, const char *leftovers, size_t length);

// Reports whenever no event has fired for that long. It needs the recording.
void prony_start_watchdog(double seconds);

// From the first call on, INT is only counted. Gives the count since the previous call.
int32_t prony_take_interrupts(void);

// Writes on stderr, but drops the text sooner than wait long on a full pipe.
void prony_say(const char *text);

// Ends the process by that signal.
_Noreturn void prony_raise(int number);
