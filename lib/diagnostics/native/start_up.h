// What makes the runtime start sooner, where the launcher has preloaded this library.
#pragma once

#pragma GCC visibility push(hidden)

// Writes what V8's perf map has held back. From now on each line goes out at once.
void release_perf_stream(void);

#pragma GCC visibility pop
