// The variables by which `prony exec` instructs the library that it preloads.
#pragma once

#define PRELOAD_LIBRARY_NAME "preload.so"

// A pattern, since a child of the program has a pid of its own. Unset for no crash files.
#define CRASH_FOLDER_VARIABLE "PRONY_INTERNAL_EXEC_CRASH_FOLDER"

// `DESCRIPTOR MILLISECONDS PATH`: a copy of the user's stderr, the time-out, and the brake file.
#define BRAKE_VARIABLE "PRONY_INTERNAL_EXEC_BRAKE"

// Set by `prony batch`: a scheduler's library, and the `ipc://PATH` at which to serve it.
#define EDC_LIBRARY_VARIABLE "PRONY_INTERNAL_EDC_LIBRARY"
#define EDC_ENDPOINT_VARIABLE "PRONY_INTERNAL_EDC_ENDPOINT"
