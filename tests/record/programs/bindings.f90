! The same calls through each of Fortran's bindings, which -DBINDING chooses.
program bindings
#if BINDING == 2008
  use mpi_f08
  type(MPI_Request) :: requests(2)
  type(MPI_Comm) :: reversed
#else
#if BINDING == 90
  use mpi
#else
  include "mpif.h"
#endif
  integer :: requests(2), reversed
#endif
  integer :: rank, turn, error
  double precision :: sent(10), received(10)
  sent = 1
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, reversed, error)
  do turn = 1, 2
    call MPI_Irecv(received, 10, MPI_DOUBLE_PRECISION, MPI_ANY_SOURCE, 3, reversed, requests(1), error)
    call MPI_Isend(sent, 10, MPI_DOUBLE_PRECISION, rank, 3, reversed, requests(2), error)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
    call MPI_Allreduce(MPI_IN_PLACE, sent, 4, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
    call MPI_Allreduce(MPI_IN_PLACE, sent, 5, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
  end do
  call MPI_Finalize(error)
end program
