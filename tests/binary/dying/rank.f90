! Rank 1 dies in the way that the argument names, on the line that repeats it in a comment.
! The preprocessor's BINDING is mpi or mpi_f08.
recursive subroutine dive(depth)
  integer :: depth, cells(20000)
  cells = depth + 1
  call dive(cells(1)) ! stack, thread
end subroutine

program dying
  use BINDING
  use omp_lib
  integer :: rank, status
  character(16) :: way
  call mpi_init(status)
  call mpi_comm_rank(mpi_comm_world, rank, status)
  way = ''
  if (rank == 1) call get_command_argument(1, way)
  if (way == 'stack') call dive(0)
  !$omp parallel num_threads(4)
  if (way == 'thread' .and. omp_get_thread_num() > 0) call dive(0)
  !$omp end parallel
  if (way == 'abort') call mpi_abort(mpi_comm_world, 3, status) ! abort
  if (way == 'error') call mpi_send(rank, 1, mpi_integer, 99, 0, mpi_comm_world, status) ! error
  call mpi_barrier(mpi_comm_world, status)
  call mpi_finalize(status)
end program
