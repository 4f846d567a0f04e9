/* Reads the files appended to this executable: their bytes, then their index, then a footer. */

#include "launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

struct footer {
  char id[24];
  uint64_t file_count, index_offset;
  char magic[8];
};

static const uint64_t COPY_STEP_BYTES = 4 * MEBIBYTE;

static _Noreturn void fail_as_damaged(void) {
  fail(STATUS_SURROUNDINGS, "This file is incomplete: copy it again, and do not strip it");
}

struct payload open_payload(void) {
  struct payload payload = {.descriptor = open("/proc/self/exe", O_RDONLY | O_CLOEXEC)};
  if (payload.descriptor < 0) {
    fail(STATUS_SURROUNDINGS,
         "Cannot read /proc/self/exe: %s. prony must be readable, and /proc mounted",
         strerror(errno));
  }
  struct footer footer;
  off_t footer_offset = lseek(payload.descriptor, -(off_t)sizeof footer, SEEK_END);
  if (read(payload.descriptor, &footer, sizeof footer) != sizeof footer ||
      memcmp(footer.magic, "PRONYPK1", sizeof footer.magic) != 0) {
    fail_as_damaged();
  }
  ssize_t index_bytes = footer.file_count * sizeof *payload.files;
  if (footer.index_offset + index_bytes != (uint64_t)footer_offset) fail_as_damaged();
  payload.files = malloc(index_bytes);
  if (!payload.files ||
      pread(payload.descriptor, payload.files, index_bytes, footer.index_offset) != index_bytes) {
    fail_as_damaged();
  }
  payload.file_count = footer.file_count;
  memcpy(payload.id, footer.id, sizeof payload.id - 1);
  return payload;
}

const struct packed_file *find_file(const struct payload *payload, const char *name) {
  for (size_t index = 0; index < payload->file_count; index++) {
    if (strcmp(payload->files[index].name, name) == 0) return &payload->files[index];
  }
  fail_as_damaged();
}

bool copy_file(const struct payload *payload, const struct packed_file *file, int target) {
  off_t position = file->offset;
  for (uint64_t left = file->size; left > 0;) {
    if (stop_is_overdue()) return false;
    size_t step = left < COPY_STEP_BYTES ? left : COPY_STEP_BYTES;
    ssize_t copied = sendfile(target, payload->descriptor, &position, step);
    if (copied <= 0) return false;
    left -= copied;
  }
  return true;
}

char *copy_to_memory(const struct payload *payload, const struct packed_file *file) {
  int target = memfd_create(file->name, 0);
  if (target >= 0 && copy_file(payload, file, target)) return formatted("/proc/self/fd/%d", target);
  int reason = errno;
  stop_if_overdue();
  if (reason == EFBIG) {
    fail(STATUS_SURROUNDINGS,
         "Cannot unpack the runtime under this file size limit: raise \"ulimit -f\" to %" PRIu64
         " for one run of \"prony --version\"",
         file->size / 512 + 1);
  }
  fail(STATUS_SURROUNDINGS,
       "Cannot unpack the runtime in a folder or in memory: %s. Set TMPDIR to a folder with room",
       strerror(reason));
}
