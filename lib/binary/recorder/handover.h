// What `prony record` and the library that it preloads agree on.
#pragma once

#define RECORDER_LIBRARY_NAME "recorder.so"

// `CLOCK FOLDER`: one of the words of `--clock`, and an absolute path.
#define RECORDING_VARIABLE "PRONY_INTERNAL_RECORDING"

// These are as in lib/mpi/recording/format.ts. Every file of a recording starts with the signature.
#define MANIFEST_NAME "trace.txt"
#define RANK_FILE_NAME "rank-%d.txt"
#define SIGNATURE "{\"format\":\"prony-recording\""
#define FORMAT_VERSION 1
