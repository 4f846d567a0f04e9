#pragma once

#include "text.h"

#pragma GCC visibility push(hidden)

// Writes `prony-PID,HOST.btr` in the folder, and adds a line on the outcome to the report.
void write_crash_file(const char *folder, struct text *report);

#pragma GCC visibility pop
