// System calls on descriptors, made directly. Tools that wrap the usual calls, such as Darshan,
// keep their own table by number, which a thread with descriptors of its own would confuse.
#pragma once

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

static inline int open_directly(const char *path, int flags) {
  return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, 0600);
}

static inline ssize_t read_directly(int descriptor, void *bytes, size_t count, off_t position) {
  return syscall(SYS_pread64, descriptor, bytes, count, position);
}

static inline void close_directly(int descriptor) { syscall(SYS_close, descriptor); }
