// The stream through which V8 writes its perf map.
#pragma once

#pragma GCC visibility push(hidden)

// Writes what has been held back. From now on each line goes out at once, as a crash needs it.
void release_perf_stream(void);

#pragma GCC visibility pop
