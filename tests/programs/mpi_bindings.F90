! A late sender and a halo exchange, through mpif.h, or with -DMODULE=mpi or -DMODULE=mpi_f08 -DTYPED through a module.
program bindings
#ifdef MODULE
  use MODULE
#endif
  implicit none
#ifndef MODULE
  include 'mpif.h'
#endif
#ifdef TYPED
  type(MPI_Request) :: requests(2)
#else
  integer :: requests(2)
#endif
  integer :: rank, round, error, out(10), in(10)
  double precision :: until
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  out = rank + 1
  do round = 1, 5
    until = MPI_Wtime() + 0.03 * (1 - rank)
    do while (MPI_Wtime() < until)
    end do
    call MPI_Irecv(in, 10, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, requests(1), error)
    call MPI_Isend(out, 10, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, requests(2), error)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error) ! late
    call MPI_Allreduce(MPI_IN_PLACE, in, 3, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  end do
  if (rank == 0) print *, in(1)
  call MPI_Finalize(error)
end program
