! The misfit of the Allen-Cahn equation's final state, after explicit steps on a 2-D grid.
! Twin of reaction_diffusion.c.
module allen_cahn
  implicit none
  integer, parameter :: dp = kind(1.0d0)

  type :: medium
    real(dp) :: dt, diffusivity, rate
  end type

contains

  subroutine step(m, u, next)
    type(medium), intent(in) :: m
    real(dp), intent(in) :: u(:,:)
    real(dp), intent(inout) :: next(:,:)
    real(dp) :: laplacian, reaction
    integer :: i, j

    do i = 2, size(u, 2) - 1
      do j = 2, size(u, 1) - 1
        laplacian = u(j,i-1) + u(j-1,i) + u(j+1,i) + u(j,i+1) - 4*u(j,i)
        reaction = u(j,i)*(1 - u(j,i)**2)
        next(j,i) = u(j,i) + m%dt*(m%diffusivity*laplacian + m%rate*reaction)
      end do
    end do
  end subroutine

  function misfit(m, columns, rows, steps, initial, observed)
    type(medium), intent(in) :: m
    integer, intent(in) :: columns, rows, steps
    real(dp), intent(in) :: initial(columns, rows), observed(columns, rows)
    real(dp) :: misfit
    real(dp), allocatable :: u(:,:), next(:,:), old(:,:)
    integer :: t

    allocate(u(columns, rows), next(columns, rows))
    u(:,:) = initial
    next(:,:) = initial
    do t = 1, steps
      call step(m, u, next)
      call move_alloc(u, old)
      call move_alloc(next, u)
      call move_alloc(old, next)
    end do
    misfit = 0.5_dp*sum((u - observed)**2)
  end function

end module

subroutine objective(sizes, settings, observed, x, y)
  use allen_cahn
  implicit none
  integer, intent(in) :: sizes(3)
  real(dp), intent(in) :: settings(1), observed(*), x(*)
  real(dp), intent(out) :: y
  type(medium) :: m

  m%dt = settings(1)
  m%diffusivity = x(1)
  m%rate = x(2)
  y = misfit(m, sizes(2), sizes(1), sizes(3), x(3), observed)
end subroutine
