! Marks a program's own regions for aslcheck, as regions.h does for C. Compile this file with the program.
module aslcheck_regions
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: aslcheck_begin, aslcheck_end, aslcheck_value, aslcheck_pause, aslcheck_resume

  interface aslcheck_value
    module procedure value_of_double, value_of_real, value_of_integer
  end interface

  interface
    type(c_funptr) function dlsym(handle, name) bind(c)
      import :: c_funptr, c_ptr, c_char
      type(c_ptr), value :: handle
      character(kind=c_char), intent(in) :: name(*)
    end function
  end interface

  abstract interface
    subroutine annotate(what, name, length, value) bind(c)
      import :: c_int, c_char, c_double
      integer(c_int), value :: what, length
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: value
    end subroutine
  end interface

  ! Threads that race here all store the same.
  type(c_funptr), volatile :: probe = c_null_funptr
  logical, volatile :: has_looked = .false.

contains

  recursive subroutine tell(what, name, value)
    integer(c_int), value :: what
    character(*), intent(in) :: name
    real(c_double), value :: value
    procedure(annotate), pointer :: found
    type(c_funptr) :: address
    if (.not. has_looked) then
      probe = dlsym(c_null_ptr, 'aslcheck_annotate' // c_null_char)
      has_looked = .true.
    end if
    address = probe
    if (.not. c_associated(address)) return
    call c_f_procpointer(address, found)
    call found(what, name, len_trim(name, c_int), value)
  end subroutine

  subroutine aslcheck_begin(name)
    character(*), intent(in) :: name
    call tell(0, name, 0d0)
  end subroutine

  subroutine aslcheck_end(name)
    character(*), intent(in) :: name
    call tell(1, name, 0d0)
  end subroutine

  subroutine value_of_double(name, value)
    character(*), intent(in) :: name
    real(c_double), intent(in) :: value
    call tell(2, name, value)
  end subroutine

  subroutine value_of_real(name, value)
    character(*), intent(in) :: name
    real(c_float), intent(in) :: value
    call tell(2, name, real(value, c_double))
  end subroutine

  subroutine value_of_integer(name, value)
    character(*), intent(in) :: name
    integer(c_int), intent(in) :: value
    call tell(2, name, real(value, c_double))
  end subroutine

  subroutine aslcheck_pause()
    call tell(3, '', 0d0)
  end subroutine

  subroutine aslcheck_resume()
    call tell(4, '', 0d0)
  end subroutine
end module
