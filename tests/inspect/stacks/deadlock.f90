program deadlock
  use mpi
  integer :: rank, word, error
  call mpi_init(error)
  call mpi_comm_rank(mpi_comm_world, rank, error)
  if (rank == 1) call mpi_recv(word, 1, mpi_integer, 0, 7, mpi_comm_world, mpi_status_ignore, error)
  call mpi_barrier(mpi_comm_world, error)
end
