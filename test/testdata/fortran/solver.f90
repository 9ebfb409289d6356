! A heat solver in modern style, which also runs on ranks and devices.
module heat
  implicit none
  integer, parameter :: dp = selected_real_kind(15)
contains
  subroutine advance(u, v, steps)
    real(dp), intent(inout) :: u(0:, 0:), v(0:, 0:)
    integer, intent(in) :: steps
    integer :: n, m, t
    n = ubound(u, 1) - 1
    m = ubound(u, 2) - 1
    do t = 1, steps ! runs
      v(1:n, 1:m) = 0.25_dp*(u(0:n-1, 1:m) + u(2:n+1, 1:m) + u(1:n, 0:m-1) + u(1:n, 2:m+1))
      u(1:n, 1:m) = v(1:n, 1:m)
    end do
  end subroutine
end module

program solver
  use heat
  implicit none
  real(dp), allocatable :: u(:, :), v(:, :)
  integer :: n, round
  n = 30 + command_argument_count()
  allocate (u(0:n+1, -3:n), v(0:n+1, -3:n))
  call random_init(.true., .true.)
  call random_number(u)
  do round = 1, 2
    call advance(u, v, 3)
    u(n/2, n/2) = u(3, 3) + 1
    print *, u(:, n/2), u(7, :)
  end do
end program
