#define _GNU_SOURCE
#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "../../diagnostics/native/prony.h"
#include "../../diagnostics/preload/identity.h"

struct output output;

static char file_path[PATH_MAX];
// Where in the file the buffer starts.
static uint64_t flushed_bytes;
static int file = -1;
static bool has_failed;

void say(const char *format, ...) {
  struct identity identity;
  identify(&identity);
  char label[sizeof identity], message[2 * PATH_MAX], line[sizeof label + sizeof message + 2];
  add_label(&TEXT_IN(label), &identity);
  va_list values;
  va_start(values, format);
  vsnprintf(message, sizeof message, format, values);
  va_end(values);
  snprintf(line, sizeof line, "%s %s\n", label, message);
  prony_say(line);
}

void abandon_output(int error) {
  if (has_failed) return;
  has_failed = true;
  say("warning: Cannot write \"%s\": %s. The program goes on, but its recording is incomplete",
      file_path, strerror(error));
}

void *allocate(size_t bytes) {
  void *memory = calloc(1, bytes + 1);
  if (!memory) abandon_output(ENOMEM);
  return memory;
}

static void write_at(uint64_t offset, const char *bytes, size_t count) {
  // A write past "ulimit -f" would kill the program.
  struct rlimit limit;
  bool is_too_long = getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + count > limit.rlim_cur;
  if (is_too_long) abandon_output(EFBIG);
  while (count > 0 && !has_failed) {
    ssize_t written = pwrite(file, bytes, count, offset);
    if (written > 0) bytes += written, offset += written, count -= written;
    else if (written == 0 || errno != EINTR) abandon_output(written == 0 ? ENOSPC : errno);
  }
}

void flush_output(void) {
  write_at(flushed_bytes, output.buffer, output.length);
  flushed_bytes += output.length;
  output.length = 0;
}

void open_output(const char *path) {
  if (has_failed) return;
  snprintf(file_path, sizeof file_path, "%s", path);
  flushed_bytes = output.length = 0;
  // In a shared folder, a stranger's link could lead to any of this user's files.
  unlink(path);
  file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (file < 0) abandon_output(errno);
}

bool close_output(void) {
  flush_output();
  // NFS may report a full disk only now, when the file may have its end and lack its middle.
  if (file >= 0 && close(file) != 0) {
    abandon_output(errno);
    unlink(file_path);
  }
  file = -1;
  return !has_failed;
}

void put_formatted(const char *format, ...) {
  char text[256];
  va_list values;
  va_start(values, format);
  vsnprintf(text, sizeof text, format, values);
  va_end(values);
  put(text);
}

void put_plain(const char *text) {
  for (; *text; text++) {
    *room_for(1) = (unsigned char)*text < ' ' || *text == '"' || *text == '\\' ? '?' : *text;
    output.length++;
  }
}

uint64_t output_offset(void) { return flushed_bytes + output.length; }

void overwrite(uint64_t offset, const char *text) {
  size_t count = strlen(text), gone = offset < flushed_bytes ? flushed_bytes - offset : 0;
  if (gone > 0) write_at(offset, text, gone < count ? gone : count);
  if (gone >= count) return;
  memcpy(output.buffer + (offset + gone - flushed_bytes), text + gone, count - gone);
}
