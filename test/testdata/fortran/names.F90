! Names that mean something to C, to gfortran or to a seam, and statements that share a line.
#define REAL_T real(8)
#define TWICE(x) (2*(x))
module hiding
  implicit none
contains
  elemental function sin(x)
    REAL_T, intent(in) :: x
    REAL_T :: sin
    sin = x + 3
  end function

  pure function smoothed(a) result(b)
    REAL_T, intent(in) :: a(:)
    REAL_T :: b(size(a))
    b = a/3 + sin(a) ! runs
  end function

  subroutine keywords(int, double, for, void, restrict)
    integer :: int, for, static
    REAL_T :: double(int), void(int), restrict, exp, while
    exp = 2; while = 3
    do static = 1, int; double(static) = void(static)*restrict + for + exp/while; end do; print *, static ! runs
  end subroutine

  subroutine shadows(size, max, real, lbound)
    integer :: size, i
    REAL_T :: max(size), real(0:size), lbound(:)
    do i = 1, size
      max(i) = real(i) + real(i-1) + lbound(i)
    end do
  end subroutine

  recursive subroutine nested(a, depth)
    REAL_T :: a(:), own(size(a))
    integer :: depth
    call fill
    if (depth > 0) call nested(a, depth - 1)
    a = a + own ! runs
  contains
    subroutine fill
      integer :: i
      do i = 1, size(a)
        own(i) = a(i)*depth
      end do
    end subroutine
  end subroutine
end module

use hiding
REAL_T, allocatable :: a(:), b(:), do(:), if(:, :)
n = 20 + command_argument_count(); allocate (a(n), b(0:n), do(n), if(n, n))
call random_init(.true., .true.); call random_number(a); call random_number(b); call random_number(if)
#ifdef __GFORTRAN__
do = TWICE(a) & ! runs
  ! A comment among the continuations.
  & + __LINE__; print *, do
#else
do = 0
#endif
if (n > 3) do = do + a
print *, do
if (n > 99) do = 0
k = 0
5 k = k + 1; do = do*k; print *, k; a = a + do; k = k + 1 ! runs
if (k < 4) go to 5
rows: do j = 1, n
  do i = 1, n
    if (i > j + 1) cycle rows
    if(i, j) = -if(i, j)
  end do
end do rows
print *, if
do j = 1, n ! runs
  do i = 1, n
    select case (mod(i, 4))
    case (0); if(i, j) = 1
    case (2:); if(i, j) = if(i, j)*do(i)
    case default; cycle
    end select
  end do
end do
print *, if
a = smoothed(a)
call keywords(n, a, 4, do, 0.3d0)
call shadows(n, a, b, do)
call nested(a, 2)
print *, a
end
