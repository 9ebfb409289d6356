module kinds
  use iso_fortran_env, only: real64, int16
  implicit none
  integer, parameter :: wp = real64, short = int16, most = 30
  real(wp), parameter :: pi = 4*atan(1.0_wp), weights(-1:1) = [0.1_wp, -0.7_wp, 1e-3_wp], third = 1./3
  real, parameter :: table(2, 2) = reshape([1.1, 2.2, -3.3, 0.], [2, 2])
  complex(wp), parameter :: turn = (0.6_wp, -0.8_wp)
  type base
    integer(short) :: id = 3
    logical :: active = .true.
  end type
end module
