// What a wrapper needs: the function that it hides, and the library that called it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define EXPORTED __attribute__((visibility("default")))

// The function `name` of a later library, or null. It is looked up until it has been found.
#define NEXT(name)                                                                                 \
  ({                                                                                               \
    static void *_Atomic found;                                                                    \
    if (!found) found = next_function(#name);                                                      \
    (__typeof__(name) *)found;                                                                     \
  })

#pragma GCC visibility push(hidden)

void *next_function(const char *name);

// The one behind every wrapper, or null.
void *last_function(const char *name);

// A library's variable, or the program's copy of it if there is one, or null.
void *first_variable(const char *name);

// The path of the library that holds the code. It is empty for the program itself.
const char *library_at(const void *code);

// The address of the code within its file, as addr2line takes it.
uintptr_t offset_in_library(const void *code);

// libmpi, libmpich, libmpi_mpifh and the like, and our recorder, but not a user's libmpi_solver.
bool is_mpi_library(const char *path);

#pragma GCC visibility pop
