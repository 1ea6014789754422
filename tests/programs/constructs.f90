! The marks are those of constructs.c.
module grid
  implicit none
  integer, parameter :: n = 1000
  double precision :: a(n) = 1, b(n) = 2
contains
  subroutine relax(rounds, total)
    integer, intent(in) :: rounds
    double precision, intent(inout) :: total
    integer :: round, i
    integer(8) :: lock
    call omp_init_lock(lock)
    !$omp parallel private(round) & ! @ parallel 1
    !$omp& shared(a, b)
    do round = 1, rounds
      !$omp do ! @ for 6
      do i = 1, n
        a(i) = sin(b(i))
      end do
      !$omp single ! @ single 6
      b(1) = cos(a(2))
      !$omp end single
      !$OMP DO SCHEDULE(DYNAMIC, 10) ! @ for 6
      do i = 1, n
        b(i) = a(i) / 3
      end do
      !$OMP END DO NOWAIT
      !$omp critical (tally) ! @ critical 12
      total = total + 1
      !$omp end critical (tally)
      call omp_set_lock(lock) ! @ lock 12
      a(1) = a(1) + 0
      call omp_unset_lock(lock)
      !$omp barrier ! @ barrier 6
      !$omp workshare ! @ for 6
      b = a * 2
      !$omp end workshare
    end do
    !$omp end parallel
    call omp_destroy_lock(lock)
  end subroutine
end module

program constructs
  use grid
  implicit none
  double precision :: total = 0
  integer :: i
  call relax(6 + command_argument_count(), total)
  !$omp parallel do reduction(+:total) ! @ parallel for 1
  do i = 1, n
    total = total + i
  end do
  print '(f12.1)', total
end program
