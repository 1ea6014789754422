program marked
  use aslcheck_regions
  implicit none
  integer :: round, i
  real(8) :: total
  character(20) :: name = 'solver'

  total = 0
  do round = 1, 5
    call aslcheck_begin(name)
    !$omp parallel do reduction(+:total)
    do i = 1, 1000
      total = total + i
    end do
    call aslcheck_value('round', round)
    call aslcheck_value('total', total)
    call aslcheck_end('solver')
  end do
  call aslcheck_pause()
  call aslcheck_value('round', 99.0)
  call aslcheck_resume()
  print '(f0.0)', total
end program
