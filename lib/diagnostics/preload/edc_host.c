#define _GNU_SOURCE
#include "edc_host.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "handover.h"
#include "wrapping.h"

enum { JSON_FORMAT = 2 };
// ZeroMQ's wire format, as far as a REP socket with one known peer needs it.
enum { GREETING_BYTES = 64, MORE = 1, LONG = 2, COMMAND = 4, LONG_SIZE_BYTES = 8 };
static const uint8_t GREETING[GREETING_BYTES] = {0xff, [9] = 0x7f, 3, 0, 'N', 'U', 'L', 'L'};
static const char READY[] = "\4\31\5READY\13Socket-Type\0\0\0\3REP";

static const char *path;
static struct sockaddr_un address = {.sun_family = AF_UNIX};
static void *library;
static uint8_t (*init)(const uint8_t *, uint32_t, uint32_t *, uint8_t **, uint32_t *);
static uint8_t (*take_decisions)(const uint8_t *, uint32_t, uint8_t **, uint32_t *);
static uint8_t (*deinit)(void);

// The last frame that came, with a NUL after it.
static uint8_t *frame;
static size_t frame_size;

static _Noreturn void fail(const char *what, const char *why) {
  fprintf(stderr, "%s: %s: %s\n", path, what, why);
  exit(EXIT_FAILURE);
}

static void check(const char *function, uint8_t result) {
  if (result == 0) return;
  fprintf(stderr, "%s: %s returned %d\n", path, function, result);
  exit(EXIT_FAILURE);
}

static void *symbol(const char *name) {
  void *function = NEXT(dlsym)(library, name);
  if (!function) fail("This is no scheduler for Batsim 5", NEXT(dlerror)());
  return function;
}

bool load_edc(void) {
  const char *endpoint = getenv(EDC_ENDPOINT_VARIABLE);
  path = getenv(EDC_LIBRARY_VARIABLE);
  if (!path || !endpoint) return false;
  snprintf(address.sun_path, sizeof address.sun_path, "%s", endpoint + strlen("ipc://"));
  // A program that the scheduler starts must run as itself.
  unsetenv(EDC_LIBRARY_VARIABLE);
  prctl(PR_SET_NAME, basename(path), 0, 0, 0);
  // With no simulator's symbols here to hide, RTLD_DEEPBIND would only bypass this library's.
  library = NEXT(dlopen)(path, RTLD_NOW | RTLD_LOCAL);
  if (!library) fail("Cannot load the scheduler", NEXT(dlerror)());
  init = symbol("batsim_edc_init");
  take_decisions = symbol("batsim_edc_take_decisions");
  deinit = symbol("batsim_edc_deinit");
  return true;
}

// Skips commands and empty delimiters. Returns false once the simulator has hung up.
static bool read_request(FILE *input) {
  for (int flags; (flags = getc(input)) != EOF;) {
    frame_size = 0;
    for (int count = flags & LONG ? LONG_SIZE_BYTES : 1; count > 0; count--) {
      frame_size = frame_size << 8 | (uint8_t)getc(input);
    }
    if (feof(input)) break;
    if (!(frame = realloc(frame, frame_size + 1))) fail("Cannot read a request", strerror(errno));
    frame[frame_size] = '\0';
    if (fread(frame, 1, frame_size, input) < frame_size) break;
    if (!(flags & (MORE | COMMAND))) return true;
  }
  return false;
}

// `head` is the flag that goes before the hello. As in Batsim, JSON ends at its NUL.
static void write_reply(FILE *output, const void *head, size_t head_size, const uint8_t *json) {
  size_t json_size = json ? strlen((const char *)json) : 0;
  fwrite((uint8_t[]){MORE, 0, LONG}, 1, 3, output);
  for (int shift = 8 * (LONG_SIZE_BYTES - 1); shift >= 0; shift -= 8) {
    putc((uint8_t)((head_size + json_size) >> shift), output);
  }
  fwrite(head, 1, head_size, output);
  if (json) fwrite(json, 1, json_size, output);
  fflush(output);
}

static int accept_simulator(void) {
  int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), peer = -1;
  if (bind(listener, (struct sockaddr *)&address, sizeof address) == 0 && listen(listener, 1) == 0) {
    peer = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
  }
  if (peer < 0) fail("Cannot listen for the simulator", strerror(errno));
  close(listener);
  return peer;
}

void serve_edc(void) {
  int peer = accept_simulator();
  FILE *input = fdopen(peer, "r"), *output = fdopen(peer, "w");
  if (!input || !output) fail("Cannot reach the simulator", strerror(errno));
  fwrite(GREETING, 1, sizeof GREETING, output);
  fwrite(READY, 1, sizeof READY - 1, output);
  fflush(output);
  for (int count = 0; count < GREETING_BYTES; count++) getc(input);
  if (!read_request(input)) exit(EXIT_FAILURE);

  uint32_t format = 0, size = 0;
  uint8_t *reply = NULL;
  // The scheduler may keep its init text, so that frame is never reused.
  const uint8_t *text = frame + sizeof size;
  frame = NULL;
  check("batsim_edc_init", init(text, (uint32_t)(frame_size - sizeof size), &format, &reply, &size));
  write_reply(output, &format, sizeof format, format & JSON_FORMAT ? reply : NULL);
  while (read_request(input)) {
    check("batsim_edc_take_decisions", take_decisions(frame, (uint32_t)frame_size, &reply, &size));
    // What it has printed must not be lost if it is stopped.
    fflush(stdout);
    write_reply(output, "", 0, reply);
  }
  deinit();
  NEXT(dlclose)(library);
  exit(EXIT_SUCCESS);
}
