/*
 * Keeps the unpacked files in PARENT/prony-UID/ID. Each file appears by a rename, so any number of
 * processes may unpack or repair at once; the lock only spares them the work.
 */

#include "launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

enum {
  LOCK_POLL_MICROSECONDS = 10000,
  /* The holder may be suspended, so the wait has an end. */
  LOCK_POLLS = 1000,
  /* Unpacked files are dated on the minute, so that any later write shows. */
  SEAL_SECONDS = 60,
  TAIL_BYTES = 512,
};

/* The folder's path goes into V8's comma-separated flags and into URLs. */
static const char PLAIN_CHARACTERS[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+@";

/* Returns this user's folder in `parent`, or NULL if anyone else could change what it holds. */
static char *private_base(const char *parent, bool must_allow_exec) {
  char *real_parent = parent ? realpath(parent, NULL) : NULL;
  if (!real_parent || real_parent[strspn(real_parent, PLAIN_CHARACTERS)] != '\0') return NULL;
  struct stat status;
  if (stat(real_parent, &status) != 0) return NULL;
  /* Without the sticky bit, whoever can write to the parent could swap our folder. */
  if ((status.st_mode & (S_IWGRP | S_IWOTH)) && !(status.st_mode & S_ISVTX)) return NULL;
  struct statvfs volume;
  if (statvfs(real_parent, &volume) != 0) return NULL;
  if (must_allow_exec && (volume.f_flag & ST_NOEXEC)) return NULL;

  char *base = formatted("%s/prony-%u", real_parent, geteuid());
  mkdir(base, 0700);
  bool is_private = lstat(base, &status) == 0 && S_ISDIR(status.st_mode) &&
                    status.st_uid == geteuid() && (status.st_mode & 0777) == 0700;
  return is_private ? base : NULL;
}

/* A power cut can leave a file of the right size and date whose last blocks were never written. */
static bool has_same_tail(const struct payload *payload, const struct packed_file *file, int copy) {
  char expected[TAIL_BYTES], found[TAIL_BYTES];
  ssize_t length = file->size < TAIL_BYTES ? file->size : TAIL_BYTES;
  off_t start = file->size - length;
  return pread(payload->descriptor, expected, length, file->offset + start) == length &&
         pread(copy, found, length, start) == length && memcmp(expected, found, length) == 0;
}

static bool is_intact(const struct payload *payload, const struct packed_file *file,
                      const char *folder) {
  char *path = formatted("%s/%s", folder, file->name);
  int copy = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (copy < 0) return false;
  struct stat status;
  bool intact = fstat(copy, &status) == 0 && (uint64_t)status.st_size == file->size &&
                (file->kind != FILE_NATIVE || (status.st_mode & S_IXUSR)) &&
                status.st_mtim.tv_sec % SEAL_SECONDS == 0 && status.st_mtim.tv_nsec == 0 &&
                has_same_tail(payload, file, copy);
  close(copy);
  return intact;
}

static bool is_missing(const struct payload *payload, const struct packed_file *file,
                       const char *folder, bool with_native) {
  bool is_wanted = file->kind == FILE_DATA || (file->kind == FILE_NATIVE && with_native);
  return is_wanted && !is_intact(payload, file, folder);
}

static bool unpack_file(const struct payload *payload, const struct packed_file *file,
                        const char *folder) {
  char *unfinished = formatted("%s/" UNFINISHED_PREFIX "XXXXXX", folder);
  int target = mkostemp(unfinished, O_CLOEXEC);
  if (target < 0) return false;
  struct timespec seal = {.tv_sec = time(NULL) / SEAL_SECONDS * SEAL_SECONDS};
  bool written = copy_file(payload, file, target) &&
                 fchmod(target, file->kind == FILE_NATIVE ? 0700 : 0600) == 0 &&
                 futimens(target, (struct timespec[]){seal, seal}) == 0;
  written = close(target) == 0 && written;
  if (written && rename(unfinished, formatted("%s/%s", folder, file->name)) == 0) return true;
  unlink(unfinished);
  stop_if_overdue();
  return false;
}

static bool unpack_missing(const struct payload *payload, const char *folder, bool with_native) {
  uint64_t total_bytes = 0, largest_bytes = 0;
  for (size_t index = 0; index < payload->file_count; index++) {
    const struct packed_file *file = &payload->files[index];
    if (!is_missing(payload, file, folder, with_native)) continue;
    total_bytes += file->size;
    if (file->size > largest_bytes) largest_bytes = file->size;
  }
  if (!has_room(folder, total_bytes, largest_bytes)) return false;
  for (size_t index = 0; index < payload->file_count; index++) {
    const struct packed_file *file = &payload->files[index];
    if (is_missing(payload, file, folder, with_native) && !unpack_file(payload, file, folder)) {
      return false;
    }
  }
  return true;
}

static bool is_complete(const struct payload *payload, const char *folder, bool with_native) {
  for (size_t index = 0; index < payload->file_count; index++) {
    if (is_missing(payload, &payload->files[index], folder, with_native)) return false;
  }
  return true;
}

static bool wait_for_lock(int descriptor, int kind) {
  for (int poll = 0; poll < LOCK_POLLS; poll++) {
    if (flock(descriptor, kind | LOCK_NB) == 0) return true;
    if (errno != EWOULDBLOCK) break;
    stop_if_overdue();
    usleep(LOCK_POLL_MICROSECONDS);
  }
  return false;
}

/* The descriptor stays open for the whole run: its lock tells other versions to spare the folder. */
static int claim_folder(const char *folder) {
  for (;;) {
    mkdir(folder, 0700);
    int claim = open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    if (claim < 0) return -1;
    wait_for_lock(claim, LOCK_SH);
    /* It may have been pruned during the wait. */
    if (access(folder, F_OK) == 0 || errno != ENOENT) return claim;
    close(claim);
  }
}

static char *unpack_in(const struct payload *payload, const char *base, bool with_native) {
  char *folder = formatted("%s/%s", base, payload->id);
  int claim = claim_folder(folder);
  if (claim < 0) return NULL;
  if (is_complete(payload, folder, with_native)) return folder;

  int lock = open(base, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (wait_for_lock(lock, LOCK_EX)) {
    remove_old_versions(base, payload->id);
    remove_unfinished_files(folder);
  }
  bool unpacked = unpack_missing(payload, folder, with_native);
  close(lock);
  if (unpacked) return folder;
  close(claim);
  return NULL;
}

char *unpack_below(const struct payload *payload, const char *parent, bool with_native) {
  mode_t users_mask = umask(077);
  const char *base = private_base(parent, with_native);
  char *folder = base ? unpack_in(payload, base, with_native) : NULL;
  umask(users_mask);
  return folder;
}

char *unpack_to_cache(const struct payload *payload, bool with_native) {
  const char *home = getenv("HOME");
  /* Node-local folders first: the runtime's own cache is SQLite, which NFS serves badly. */
  const char *parents[] = {
      getenv("TMPDIR"), "/tmp", "/var/tmp", home ? formatted("%s/.cache", home) : NULL, "/dev/shm",
  };
  char *folder = NULL;
  for (size_t index = 0; !folder && index < COUNT(parents); index++) {
    folder = unpack_below(payload, parents[index], with_native);
  }
  return folder;
}
