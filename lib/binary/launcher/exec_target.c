/* Whether a library can be preloaded into the program that `prony exec` is given. */

#include "launcher.h"

#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../../diagnostics/preload/job_starters.h"

enum { MOST_INTERPRETERS = 4 };

const char *find_program(const char *name) {
  if (strchr(name, '/')) return name;
  char *folders = formatted("%s", getenv("PATH") ? getenv("PATH") : "/bin:/usr/bin");
  for (const char *folder; (folder = strsep(&folders, ":"));) {
    const char *path = formatted("%s/%s", *folder ? folder : ".", name);
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0) return path;
  }
  return NULL;
}

static const char *elf_obstacle(int file, const Elf64_Ehdr *header) {
  if (header->e_ident[EI_CLASS] != ELFCLASS64) return "is a 32-bit program";
  struct stat status;
  if (fstat(file, &status) == 0 && (((status.st_mode & S_ISUID) && status.st_uid != getuid()) ||
                                    ((status.st_mode & S_ISGID) && status.st_gid != getgid()))) {
    return "runs as another user or group";
  }
  for (size_t index = 0; index < header->e_phnum; index++) {
    Elf64_Phdr segment;
    off_t offset = header->e_phoff + index * sizeof segment;
    if (pread(file, &segment, sizeof segment, offset) != sizeof segment) return NULL;
    if (segment.p_type == PT_INTERP) return NULL;
  }
  return "is statically linked";
}

/* A script is judged by its interpreter. */
static const char *file_obstacle(const char *path, int interpreters_left) {
  int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (file < 0) return NULL;
  union {
    Elf64_Ehdr header;
    char text[256];
  } start = {.text = {0}};
  const char *obstacle = NULL;
  ssize_t length = pread(file, start.text, sizeof start.text - 1, 0);
  if (length >= (ssize_t)sizeof start.header && memcmp(start.text, ELFMAG, SELFMAG) == 0) {
    obstacle = elf_obstacle(file, &start.header);
    if (obstacle) obstacle = formatted("\"%s\" %s", path, obstacle);
  } else if (strncmp(start.text, "#!", 2) == 0 && interpreters_left > 0) {
    const char *interpreter = strtok(start.text + 2, " \t\n");
    if (interpreter) obstacle = file_obstacle(interpreter, interpreters_left - 1);
  }
  close(file);
  return obstacle;
}

const char *obstacle_in_program(const char *program) {
  const char *path = find_program(program);
  return path ? file_obstacle(path, MOST_INTERPRETERS) : NULL;
}

const char *why_not_preload(const char *program) {
  const char *name = basename(program);
  if (starts_jobs(name)) {
    static char advice[512];
    add_job_starter_advice(&TEXT_IN(advice), name);
    return advice;
  }
  const char *obstacle = obstacle_in_program(program);
  if (!obstacle) return NULL;
  return formatted("%s, so the signal library cannot be preloaded: a crash leaves no crash file, "
                   "and a brake holds before the program is loaded",
                   obstacle);
}
