! What a call or a BLOCK does that no statement shows.
module tallies
  implicit none
  type total
    real(8) :: sum = 5
    integer :: factor(2) = [1, 2]
  end type
  type, extends(total) :: longer
    real(8) :: unset
  end type
  real(8) :: shared(12), unmodelled(len('five')*3)
contains
  real(8) function fresh(x)
    real(8), intent(in) :: x
    type(longer) :: own
    own%sum = own%sum + x*own%factor(2)
    fresh = own%sum
  end function

  subroutine restart(t, x)
    type(total), intent(out) :: t
    real(8) :: x
    t%sum = t%sum + x
  end subroutine

  real(8) function lagged(x)
    real(8) :: x, last = 0
    lagged = x + last
    last = x
  end function

  function reversed(x) result(r)
    real(8), intent(in) :: x(:)
    real(8) :: r(0:size(x)-1)
    r = x(size(x):1:-1)
  end function

  pure real(8) function mirrored(i)
    integer, intent(in) :: i
    mirrored = shared(13 - i)
  end function

  elemental real(8) function preferred(x, y)
    real(8), intent(in) :: x
    real(8), intent(in), optional :: y
    preferred = x
    if (present(y)) preferred = 2*y
  end function

  function either(x, y)
    real(8) :: x(:), either(size(x))
    real(8), optional :: y(size(x))
    either = preferred(x, y)
  end function

  elemental subroutine add(x, y)
    real(8), intent(inout) :: x
    real(8), intent(in) :: y
    x = x + y
  end subroutine
end module

program calls
  use tallies
  implicit none
  real(8) :: x(12), m(12, 12)
  type(total) :: each(12)
  integer :: n, i
  n = 12 + command_argument_count()
  call random_init(.true., .true.)
  call random_number(x); call random_number(m); call random_number(shared)
  do i = 1, n ! runs
    x(i) = fresh(x(i))
  end do
  each%sum = 100
  print *, x
  do i = 1, n ! runs
    call restart(each(i), x(i))
  end do
  print *, each
  do i = 1, n
    block
      type(total) :: own
      x(i) = own%sum + i
      own%sum = 0
    end block
  end do
  print *, x
  do i = 1, n
    x(i) = lagged(x(i))
  end do
  print *, x
  do i = 1, n ! runs
    m(:n, i) = reversed(m(:n, i))
  end do
  print *, m
  forall (i=1:n) shared(i) = mirrored(i) + 1 ! stays
  print *, shared
  call add(x(:n), (x(1))) ! stays
  print *, x
  unmodelled(:n) = x(:n) + 1
  print *, unmodelled, either(x(:n)), either(x(:n), x)
end program
