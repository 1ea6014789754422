! Some of the cases of planted.c, for gfortran.
program planted
  use omp_lib
  implicit none
  character(len=32) :: name
  logical :: fixed
  integer :: team, round, i
  double precision :: start

  call get_command_argument(1, name)
  fixed = command_argument_count() > 1
  team = omp_get_max_threads()
  start = omp_get_wtime()
  do round = 1, 10
    select case (name)
    case ('uneven_loop')
      !$omp parallel do ! @ uneven_loop
      do i = 1, team
        call spin(share_of(i == 1))
      end do
    case ('last_of_three_loops')
      !$omp parallel
      !$omp do
      do i = 1, team
        call spin(3d0)
      end do
      !$omp do schedule(dynamic)
      do i = 1, team
        call spin(3d0)
      end do
      !$omp do ! @ last_of_three_loops
      do i = 1, team
        call spin(share_of(i == 2))
      end do
      !$omp end parallel
    case ('serial_code')
      if (.not. fixed) call compute(20d0) ! @ serial_code
      !$omp parallel
      call spin(share_of(.false.))
      !$omp end parallel
    case ('long_critical')
      !$omp parallel
      call spin(merge(12d0, 2d0, fixed))
      !$omp critical ! @ long_critical
      call spin(merge(0d0, 10d0, fixed))
      !$omp end critical
      !$omp end parallel
    case ('long_single')
      !$omp parallel
      !$omp single ! @ long_single
      call spin(merge(0d0, 20d0, fixed))
      !$omp end single
      call spin(share_of(.false.))
      !$omp end parallel
    case default
      stop 2
    end select
  end do
  print '(f10.6)', omp_get_wtime() - start
contains
  double precision function share_of(is_slow)
    logical, intent(in) :: is_slow
    share_of = merge(5 + 20d0 / team, merge(25d0, 5d0, is_slow), fixed)
  end function

  subroutine spin(milliseconds)
    double precision, intent(in) :: milliseconds
    double precision :: finish
    finish = omp_get_wtime() + milliseconds / 1000
    do while (omp_get_wtime() < finish)
    end do
  end subroutine

  ! Unlike spin, this spends its time in the program's own code, where samples give it a line.
  subroutine compute(milliseconds)
    double precision, intent(in) :: milliseconds
    double precision :: finish
    integer, volatile :: step
    finish = omp_get_wtime() + milliseconds / 1000
    do while (omp_get_wtime() < finish)
      do step = 1, 1000
      end do
    end do
  end subroutine
end program
