! Factors the kernel matrix of a Gaussian process in place, by the Cholesky method.
! Twin of spd_factor.c. Subscripts are reversed, so the factor is in the upper triangle.
module cholesky
  implicit none
  integer, parameter :: dp = kind(1.0d0)

contains

  subroutine factor(n, a)
    integer, intent(in) :: n
    real(dp), intent(inout) :: a(n,n)
    real(dp) :: s
    integer :: i, j, k

    do j = 1, n
      s = a(j,j)
      do k = 1, j - 1
        s = s - a(k,j)*a(k,j)
      end do
      a(j,j) = sqrt(s)

      do i = j + 1, n
        s = a(j,i)
        do k = 1, j - 1
          s = s - a(k,i)*a(k,j)
        end do
        a(j,i) = s/a(j,j)
      end do
    end do
  end subroutine factor

end module cholesky

program spd_factor
  use cholesky
  implicit none
#include "bench.fi"
  integer, parameter :: points = BENCH_SIZE(79, 550, 1300, 1801)
  real(dp), parameter :: noise = 0.5_dp
  real(dp) :: x(points), y(points), dx, dy
  real(dp), allocatable :: a(:,:)
  integer :: i, j

  allocate(a(points,points))
  do i = 1, points
    x(i) = 10*bench_random()
    y(i) = 10*bench_random()
  end do
  do i = 1, points
    do j = 1, points
      dx = x(i) - x(j)
      dy = y(i) - y(j)
      a(j,i) = 1/(1 + dx*dx + dy*dy)
    end do
    a(i,i) = a(i,i) + noise
  end do

  call bench_start()
  call factor(points, a)
  call bench_stop()
  call bench_roof_double_flops(1.0_dp/3*points*points*points)

  do i = 1, points
    call bench_add_doubles(a(:,i), i)
  end do
  call bench_report()
  deallocate(a)
end program spd_factor
