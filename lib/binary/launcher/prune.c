/* Keeps the cache from growing. The caller holds the cache's lock. */

#include "launcher.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 8 };

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
  (void)status, (void)type, (void)walk;
  remove(path);
  return 0;
}

static void remove_unless_in_use(const char *folder) {
  int claim = open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (claim < 0) return;
  if (flock(claim, LOCK_EX | LOCK_NB) == 0) {
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
  }
  close(claim);
}

static bool is_other_version(const char *name, const char *current_id) {
  size_t length = strlen(current_id);
  return strlen(name) == length && strspn(name, "0123456789abcdef") == length &&
         strcmp(name, current_id) != 0;
}

/* Spares the latest other version, so that comparing two of them does not unpack at every run. */
void remove_old_versions(const char *base, const char *current_id) {
  DIR *listing = opendir(base);
  if (!listing) return;
  const char *latest = NULL;
  double latest_seconds = 0;
  for (struct dirent *entry; (entry = readdir(listing));) {
    if (!is_other_version(entry->d_name, current_id)) continue;
    const char *folder = formatted("%s/%s", base, entry->d_name);
    struct stat status;
    if (lstat(folder, &status) != 0) continue;
    double seconds = status.st_mtim.tv_sec + status.st_mtim.tv_nsec * 1e-9;
    const char *older = folder;
    if (seconds > latest_seconds) {
      older = latest;
      latest = folder;
      latest_seconds = seconds;
    }
    if (older) remove_unless_in_use(older);
  }
  closedir(listing);
}

/* A launcher that was killed while it unpacked leaves one behind. */
void remove_unfinished_files(const char *folder) {
  DIR *listing = opendir(folder);
  if (!listing) return;
  for (struct dirent *entry; (entry = readdir(listing));) {
    if (strncmp(entry->d_name, UNFINISHED_PREFIX, strlen(UNFINISHED_PREFIX)) == 0) {
      unlinkat(dirfd(listing), entry->d_name, 0);
    }
  }
  closedir(listing);
}
