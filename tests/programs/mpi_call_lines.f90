! gfortran gives calls through an interface no line of their own. Each comment has the times that a rank gets there.
module exchanges
  use mpi
  implicit none
contains
  subroutine meet(round)
    integer, intent(in) :: round
    integer :: error, total
    call mpi_barrier(mpi_comm_world, error) ! 6
    call mpi_barrier(mpi_comm_world, error) ! 6
    if (mod(round, 3) == 0) then
      total = round
      call mpi_allreduce(mpi_in_place, total, 1, mpi_integer, & ! 2
                         mpi_sum, mpi_comm_world, error)
      print *, total
      call mpi_barrier(mpi_comm_world, error) ! 2
    end if
    call flush(6)
    call MPI_Barrier(mpi_comm_world, error) ! 6
  end subroutine
end module

program call_lines
  use exchanges
  implicit none
  integer :: error, round
  call mpi_init(error) ! 1
  do round = 1, 6
    call meet(round)
  end do
  call mpi_finalize(error) ! 1
end program
