#pragma once

#include "text.h"

#pragma GCC visibility push(hidden)

// Writes `prony-PID,HOST.btr` in the folder, and adds a line on the outcome to the report.
// Gives the path, or null unless the file is whole.
const char *write_crash_file(const char *folder, struct text *report);

#pragma GCC visibility pop
