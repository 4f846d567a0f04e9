#define _GNU_SOURCE
#include "crash_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "process.h"

enum { MOST_NAMES = 100 };

static char path[PATH_MAX + 512];

// `strerror` may allocate.
static const char *const REASONS[] = {
    [EPERM] = "Operation not permitted", [ENOENT] = "No such file or directory",
    [EIO] = "Input/output error",        [EACCES] = "Permission denied",
    [EEXIST] = "File exists",            [ENOTDIR] = "Not a directory",
    [EFBIG] = "File too large",          [ENOSPC] = "No space left on device",
    [EROFS] = "Read-only file system",   [EDQUOT] = "Disk quota exceeded",
};

static void add_reason(struct text *text, int error) {
  if ((size_t)error < sizeof REASONS / sizeof *REASONS && REASONS[error]) {
    text_add(text, REASONS[error]);
  } else {
    text_add(text, "Error ");
    text_add_decimal(text, (uint64_t)error);
  }
}

static void name_file(const char *folder, unsigned attempt) {
  struct text text = TEXT_IN(path);
  text_add(&text, folder);
  text_add(&text, "/prony-");
  text_add_decimal(&text, (uint64_t)getpid());
  text_add(&text, ",");
  text_add(&text, process.host);
  if (attempt > 1) {
    text_add(&text, ".");
    text_add_decimal(&text, attempt);
  }
  text_add(&text, ".btr");
}

// Gives the error of the first folder that is missing and cannot be made, or 0.
static int create_folders(void) {
  for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
    *slash = '\0';
    int error = access(path, F_OK) == 0 || mkdir(path, 0777) == 0 ? 0 : errno;
    *slash = '/';
    if (error != 0 && error != EEXIST) return error;
  }
  return 0;
}

// O_EXCL follows no link and spares an older report: a name that is taken gets a number.
static int create_file(const char *folder) {
  for (unsigned attempt = 1;; attempt++) {
    name_file(folder, attempt);
    if ((errno = create_folders()) != 0) return -1;
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor >= 0 || errno != EEXIST || attempt == MOST_NAMES) return descriptor;
  }
}

// Gives the error, or 0. A report that is cut short is kept, an empty one is not.
static int write_file(const char *folder, const struct text *report) {
  int descriptor = create_file(folder);
  if (descriptor < 0) return errno;
  int error = 0;
  size_t done = 0;
  while (done < report->length && error == 0) {
    ssize_t count = write(descriptor, report->bytes + done, report->length - done);
    if (count > 0) done += (size_t)count;
    else error = count < 0 ? errno : EIO;
  }
  // NFS tells of a full disk only here.
  if (close(descriptor) != 0 && error == 0) error = errno;
  if (done == 0) unlink(path);
  return error;
}

const char *write_crash_file(const char *folder, struct text *report) {
  int error = write_file(folder, report);
  text_add(report, process.label);
  text_add(report, error ? " warning: Cannot write a crash file in \"" : " this report is in \"");
  text_add(report, error ? folder : path);
  text_add(report, error ? "\": " : "\"");
  if (error) add_reason(report, error);
  text_add(report, "\n");
  return error ? NULL : path;
}
