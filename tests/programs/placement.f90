! One thread places a module variable, a common and an allocated array; the last is read from a file.
module grids
  implicit none
  integer, parameter :: cells = 2**20
  real(8) :: field(cells)
end module

program placement
  use grids
  implicit none
  real(8) :: work(cells), total
  real(8), allocatable :: copy(:)
  common /scratch/ work
  integer :: i, round

  allocate(copy(cells)) ! allocation
  do i = 1, cells
    field(i) = i
    work(i) = 2 * i
  end do
  total = 0
  do round = 1, 10
    open(10, status='scratch', form='unformatted')
    write(10) field, work
    rewind(10)
    read(10) copy, work
    close(10)
    !$omp parallel do reduction(+:total)
    do i = 1, cells
      total = total + field(i) + work(i) + copy(i)
    end do
  end do
  print *, total
end program
