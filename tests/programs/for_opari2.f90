program for_opari2
  use omp_lib
  implicit none
  integer :: i, round, total
  integer(omp_lock_kind) :: lock

  total = 0
  call omp_init_lock(lock)
  do round = 1, 10
    !$omp parallel
    !$omp do
    do i = 1, 2
      call omp_set_lock(lock)
      total = total + 1
      call omp_unset_lock(lock)
    end do
    !$omp end do
    !$omp master
    total = total + 1
    !$omp end master
    !$omp end parallel
  end do
  print '(i0)', total
end program
