#define _GNU_SOURCE
#include "abi.h"

#include <string.h>

struct abi abi;

// Intel MPI, MVAPICH and Cray MPICH share it.
static const struct abi MPICH = {
    .handle_bytes = 4, .status_bytes = 20, .source_offset = 8, .tag_offset = 12,
    .world = 0x44000000, .self = 0x44000001, .null_communicator = 0x04000000,
    .null_request = 0x2c000000, .byte = 0x4c00010d, .in_place = -1, .ignored_status = 1,
    .any_source = -2, .any_tag = -1, .no_rank = -1, .cartesian = 2, .graph = 1,
};

static struct abi open_mpi(void) {
  return (struct abi){
      .handle_bytes = 8, .status_bytes = 24, .source_offset = 0, .tag_offset = 4,
      .world = (word)first_variable("ompi_mpi_comm_world"),
      .self = (word)first_variable("ompi_mpi_comm_self"),
      .null_communicator = (word)first_variable("ompi_mpi_comm_null"),
      .null_request = (word)first_variable("ompi_request_null"),
      .byte = (word)first_variable("ompi_mpi_byte"), .in_place = 1, .ignored_status = 0,
      .any_source = -1, .any_tag = -1, .no_rank = -2, .cartesian = 1, .graph = 2,
  };
}

const char *identify_abi(void) {
  const char *path = library_at(next_function("MPI_Init"));
  // These put another ABI in front of an MPI, and still give that MPI's name.
  bool is_adapter = strstr(path, "/libmpi_abi") || strstr(path, "/libmpitrampoline");
  if (is_adapter) return path;
  abi = open_mpi();
  if (abi.world) return NULL;
  if (!next_function("PMPI_Get_library_version")) return path;
  // MPI_MAX_LIBRARY_VERSION_STRING is 8192 at most.
  static char version[8192];
  int length;
  REAL(Get_library_version, version, &length);
  version[strcspn(version, "\n")] = '\0';
  abi = MPICH;
  bool is_mpich =
      strstr(version, "MPICH") || strstr(version, "MVAPICH") || strstr(version, "Intel(R) MPI");
  return is_mpich ? NULL : version;
}

int64_t element_bytes(word type, int64_t count) {
  int64_t bytes = 1;
  if (count > 0) REAL(Type_size_x, type, &bytes);
  return bytes;
}
