! Turns complex numbers a whole circle, and fails unless they are back.
program phases
  implicit none
  integer, parameter :: n = 203, turns = 12
  complex(8) :: z(n), start(n)
  complex(4) :: w(n)
  integer :: i
  start = [(cmplx(i, 1d0/i, 8), i = 1, n)]
  z = start
  w = cmplx(start)
  call rotate(n + command_argument_count(), z, w, exp(cmplx(0, 2*acos(-1d0)/turns, 8)))
  if (any(abs(z - start) > 1d-12*abs(start)) .or. any(abs(w - start) > 1e-5*abs(start))) error stop
  print *, z, w
contains
  subroutine rotate(m, z, w, step)
    integer :: m, i, t
    complex(8) :: z(m), step
    complex(4) :: w(m)
    do t = 1, turns
      do i = 1, m
        z(i) = z(i)*step
      end do
    end do
    print *, m
    do t = 1, turns
      do i = 1, m
        w(i) = cmplx(step)*w(i)
      end do
    end do
  end subroutine
end program
