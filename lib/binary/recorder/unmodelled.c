// The calls that are only counted and timed.
#include "call.h"

static void on_unmodelled(struct call *call) {
  forward(call);
  count_unmodelled(call, &call->function->tally);
}

void on_unmodelled_communication(struct call *call) {
  call->function->tally.communicates = true;
  on_unmodelled(call);
}

// These matter only if they take long.
#define TIMED(name) WRAP(name, on_unmodelled, "", 0)
#define TIMED_C(name) WRAP_COUNTED(name, on_unmodelled, "", 0)
#define COMMUNICATES(name) WRAP(name, on_unmodelled_communication, "", 0)
#define COMMUNICATES_C(name) WRAP_COUNTED(name, on_unmodelled_communication, "", 0)

// One-sided communication.
TIMED_C(Win_create) TIMED_C(Win_allocate) TIMED_C(Win_allocate_shared)
TIMED(Win_create_dynamic) TIMED(Win_free) TIMED(Win_set_info)
COMMUNICATES_C(Put) COMMUNICATES_C(Get) COMMUNICATES_C(Accumulate) COMMUNICATES_C(Get_accumulate)
COMMUNICATES_C(Rput) COMMUNICATES_C(Rget) COMMUNICATES_C(Raccumulate)
COMMUNICATES_C(Rget_accumulate)
COMMUNICATES(Fetch_and_op) COMMUNICATES(Compare_and_swap) COMMUNICATES(Win_fence)
COMMUNICATES(Win_post) COMMUNICATES(Win_start) COMMUNICATES(Win_complete) COMMUNICATES(Win_wait)
COMMUNICATES(Win_test) COMMUNICATES(Win_lock) COMMUNICATES(Win_unlock) COMMUNICATES(Win_lock_all)
COMMUNICATES(Win_unlock_all) COMMUNICATES(Win_flush) COMMUNICATES(Win_flush_all)
COMMUNICATES(Win_flush_local) COMMUNICATES(Win_flush_local_all) COMMUNICATES(Win_sync)

// Files.
TIMED(File_open) TIMED(File_close) TIMED(File_delete) TIMED(File_sync) TIMED(File_set_view)
TIMED(File_set_size) TIMED(File_get_size) TIMED(File_preallocate) TIMED(File_set_info)
TIMED(File_set_atomicity) TIMED(File_seek) TIMED(File_seek_shared) TIMED(File_get_position_shared)
TIMED(File_read_all_end) TIMED(File_read_at_all_end) TIMED(File_read_ordered_end)
TIMED(File_write_all_end) TIMED(File_write_at_all_end) TIMED(File_write_ordered_end)
TIMED_C(File_read) TIMED_C(File_read_all) TIMED_C(File_read_at) TIMED_C(File_read_at_all)
TIMED_C(File_read_shared) TIMED_C(File_read_ordered) TIMED_C(File_iread) TIMED_C(File_iread_all)
TIMED_C(File_iread_at) TIMED_C(File_iread_at_all) TIMED_C(File_iread_shared)
TIMED_C(File_read_all_begin) TIMED_C(File_read_at_all_begin) TIMED_C(File_read_ordered_begin)
TIMED_C(File_write) TIMED_C(File_write_all) TIMED_C(File_write_at) TIMED_C(File_write_at_all)
TIMED_C(File_write_shared) TIMED_C(File_write_ordered) TIMED_C(File_iwrite) TIMED_C(File_iwrite_all)
TIMED_C(File_iwrite_at) TIMED_C(File_iwrite_at_all) TIMED_C(File_iwrite_shared)
TIMED_C(File_write_all_begin) TIMED_C(File_write_at_all_begin) TIMED_C(File_write_ordered_begin)

// Intercommunicators and other processes. The calls on them are counted apart.
TIMED(Intercomm_create) TIMED(Intercomm_create_from_groups) TIMED(Intercomm_merge)
TIMED(Comm_create_from_group)
COMMUNICATES(Comm_spawn) COMMUNICATES(Comm_spawn_multiple) COMMUNICATES(Comm_accept)
COMMUNICATES(Comm_connect) COMMUNICATES(Comm_join)

// The newer messages of MPI 4.
COMMUNICATES_C(Isendrecv) COMMUNICATES_C(Isendrecv_replace)
COMMUNICATES(Psend_init) COMMUNICATES(Precv_init)
