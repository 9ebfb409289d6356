! A few steps of a gravitating star cluster, with softened forces summed over all pairs.
! Twin of nbody.c.
module cluster
  implicit none
  integer, parameter :: dp = kind(1.0d0)

  type body
    real(dp) :: x, y, z
    real(dp) :: vx, vy, vz
    real(dp) :: mass
  end type body

contains

  subroutine kick(b, dt)
    type(body), intent(inout) :: b(:)
    real(dp), intent(in) :: dt
    real(dp), parameter :: softening = 1e-3_dp
    real(dp) :: ax, ay, az, dx, dy, dz, r2, pull
    integer :: i, j

    do i = 1, size(b)
      ax = 0
      ay = 0
      az = 0
      do j = 1, size(b)
        dx = b(j)%x - b(i)%x
        dy = b(j)%y - b(i)%y
        dz = b(j)%z - b(i)%z
        r2 = dx*dx + dy*dy + dz*dz + softening
        pull = b(j)%mass/(r2*sqrt(r2))
        ax = ax + pull*dx
        ay = ay + pull*dy
        az = az + pull*dz
      end do
      b(i)%vx = b(i)%vx + dt*ax
      b(i)%vy = b(i)%vy + dt*ay
      b(i)%vz = b(i)%vz + dt*az
    end do
  end subroutine kick

  subroutine drift(b, dt)
    type(body), intent(inout) :: b(:)
    real(dp), intent(in) :: dt
    integer :: i

    do i = 1, size(b)
      b(i)%x = b(i)%x + dt*b(i)%vx
      b(i)%y = b(i)%y + dt*b(i)%vy
      b(i)%z = b(i)%z + dt*b(i)%vz
    end do
  end subroutine drift

end module cluster

program nbody
  use cluster
  implicit none
#include "bench.fi"
  integer, parameter :: bodies = BENCH_SIZE(101, 1000, 4000, 13001)
  integer, parameter :: steps = BENCH_SIZE(3, 4, 3, 1)
  type(body), allocatable :: stars(:)
  real(dp) :: state(6)
  integer :: i, step

  allocate(stars(bodies))
  do i = 1, bodies
    stars(i)%x = bench_random() - 0.5_dp
    stars(i)%y = bench_random() - 0.5_dp
    stars(i)%z = bench_random() - 0.5_dp
    stars(i)%vx = -stars(i)%y
    stars(i)%vy = stars(i)%x
    stars(i)%vz = 0
    stars(i)%mass = (0.5_dp + bench_random())/bodies
  end do

  call bench_start()
  do step = 1, steps
    call kick(stars, 0.01_dp)
    call drift(stars, 0.01_dp)
  end do
  call bench_stop()
  call bench_roof_double_flops(18.0_dp*bodies*bodies*steps)

  do i = 1, bodies
    state = [stars(i)%x, stars(i)%y, stars(i)%z, stars(i)%vx, stars(i)%vy, stars(i)%vz]
    call bench_add_doubles(state, 6)
  end do
  call bench_report()
  deallocate(stars)
end program nbody
