! Implicit vertical mixing in an ocean model: the Thomas algorithm in each water column.
! Twin of tridiagonal_columns.c.
module vertical_mixing
  implicit none
  integer, parameter :: dp = kind(1.0d0)

contains

  ! kappa(k,c) couples levels k and k + 1. Nothing flows through the surface or the floor.
  subroutine mix(ncol, nlev, kappa, salt)
    integer, intent(in) :: ncol, nlev
    real(dp), intent(in) :: kappa(nlev,ncol)
    real(dp), intent(inout) :: salt(nlev,ncol)
    real(dp) :: upper(nlev), rhs(nlev), lower, pivot
    integer :: c, k

    do c = 1, ncol
      upper(1) = -kappa(1,c)/(1 + kappa(1,c))
      rhs(1) = salt(1,c)/(1 + kappa(1,c))
      do k = 2, nlev
        lower = -kappa(k-1,c)
        pivot = 1 + kappa(k-1,c) + kappa(k,c) - lower*upper(k-1)
        upper(k) = -kappa(k,c)/pivot
        rhs(k) = (salt(k,c) - lower*rhs(k-1))/pivot
      end do

      salt(nlev,c) = rhs(nlev)
      do k = nlev - 1, 1, -1
        salt(k,c) = rhs(k) - upper(k)*salt(k+1,c)
      end do
    end do
  end subroutine mix

end module vertical_mixing

program tridiagonal_columns
  use vertical_mixing
  implicit none
#include "bench.fi"
  integer, parameter :: columns = BENCH_SIZE(53, 800, 10000, 20011)
  integer, parameter :: levels = BENCH_SIZE(29, 60, 60, 75)
  integer, parameter :: steps = BENCH_SIZE(5, 50, 60, 61)
  real(dp), allocatable :: kappa(:,:), salt(:,:)
  integer :: c, k, step

  allocate(kappa(levels,columns), salt(levels,columns))
  do c = 1, columns
    do k = 1, levels
      if (k < levels) then
        kappa(k,c) = 0.05_dp + bench_random()
      else
        kappa(k,c) = 0
      end if
      salt(k,c) = 0.05_dp*(k - 1) + 2*bench_random()
    end do
  end do

  call bench_start()
  do step = 1, steps
    call mix(columns, levels, kappa, salt)
  end do
  call bench_stop()
  call bench_roof_latency()

  call bench_add_doubles(salt, columns*levels)
  call bench_report()
  deallocate(kappa, salt)
end program tridiagonal_columns
