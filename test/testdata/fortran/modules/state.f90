module state
  use kinds
  implicit none
  type, extends(base) :: grid
    character(5) :: name
    real(wp) :: h
    real(wp), allocatable :: u(:, :)
  contains
    procedure :: relax
  end type
  real(wp), allocatable :: flux(:)
  real(wp) :: fixed(0:most), gain = 1.5_wp
  real(wp), private :: secret(most) = 2
  real(wp) :: front(most), back(most)
  equivalence (front(2), back(1))
  interface operator(+)
    module procedure either
  end interface
contains
  subroutine relax(g)
    class(grid), intent(inout) :: g
    integer :: i, j
    do j = 1, size(g%u, 2) ! runs
      do i = 0, ubound(g%u, 1)
        g%u(i, j) = g%u(i, j)*g%h + g%id + secret(j)
      end do
    end do
  end subroutine

  elemental logical function either(a, b)
    logical, intent(in) :: a, b
    either = a .or. b
  end function

  real(wp) function cos(x)
    real(wp), intent(in) :: x
    cos = x*gain
  end function
end module
