! Temperature in a block with internal heat sources and fixed walls: a seven-point stencil.
! Twin of conduction_3d.c.
module conduction
  implicit none
  integer, parameter :: dp = kind(1.0d0)

  type grid
    integer :: nx, ny, nz
    real(dp), allocatable :: temp(:,:,:), next(:,:,:), source(:,:,:)
  end type grid

contains

  subroutine step(g, alpha)
    type(grid), intent(inout) :: g
    real(dp), intent(in) :: alpha
    real(dp) :: around
    integer :: i, j, k

    do k = 2, g%nz - 1
      do j = 2, g%ny - 1
        do i = 2, g%nx - 1
          around = g%temp(i-1,j,k) + g%temp(i+1,j,k) + g%temp(i,j-1,k) + g%temp(i,j+1,k) &
                 + g%temp(i,j,k-1) + g%temp(i,j,k+1)
          g%next(i,j,k) = (1 - 6*alpha)*g%temp(i,j,k) + alpha*around + g%source(i,j,k)
        end do
      end do
    end do
  end subroutine step

  subroutine simulate(g, alpha, steps)
    type(grid), intent(inout) :: g
    real(dp), intent(in) :: alpha
    integer, intent(in) :: steps
    real(dp), allocatable :: swap(:,:,:)
    integer :: n

    do n = 1, steps
      call step(g, alpha)
      call move_alloc(g%temp, swap)
      call move_alloc(g%next, g%temp)
      call move_alloc(swap, g%next)
    end do
  end subroutine simulate

end module conduction

program conduction_3d
  use conduction
  implicit none
#include "bench.fi"
  integer, parameter :: nx = BENCH_SIZE(27, 40, 120, 191)
  integer, parameter :: ny = BENCH_SIZE(17, 30, 120, 181)
  integer, parameter :: nz = BENCH_SIZE(15, 30, 100, 171)
  integer, parameter :: steps = BENCH_SIZE(11, 800, 130, 91)
  integer, parameter :: cells = nx*ny*nz
  type(grid) :: g
  integer :: i, j, k

  g%nx = nx
  g%ny = ny
  g%nz = nz
  allocate(g%temp(nx,ny,nz), g%next(nx,ny,nz), g%source(nx,ny,nz))
  do k = 1, nz
    do j = 1, ny
      do i = 1, nx
        g%next(i,j,k) = 15 + 10*bench_random()
        g%temp(i,j,k) = g%next(i,j,k)
        g%source(i,j,k) = merge(3.0_dp, 0.0_dp, bench_random() < 0.02_dp)
      end do
    end do
  end do

  call bench_start()
  call simulate(g, 0.15_dp, steps)
  call bench_stop()
  call bench_roof_bytes(3.0_dp*8*cells*steps)

  call bench_add_doubles(g%temp, cells)
  call bench_report()
  deallocate(g%temp, g%next, g%source)
end program conduction_3d
