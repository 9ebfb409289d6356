! flags: -O3 -march=native
! gfortran calls glibc's vector functions here, and a seam beside such a call may change which elements they get.
module gates
  implicit none
contains
  subroutine react(u, w, ionic)
    real(8), intent(in) :: u(:, :), w(:, :)
    real(8), intent(out) :: ionic(:, :)
    ionic = -w/(1 + exp(-2*u)) ! stays
  end subroutine
end module

subroutine elsewhere(a, b, n)
  real(8) :: a(n), b(n)
  a = a*b + 1 ! runs
end subroutine

subroutine powers(a, b, n)
  real(8) :: a(n), b(n)
  a = a**b
end subroutine

program vector_library
  use gates
  implicit none
  real(8), dimension(240, 20) :: u, w, ionic, old
  integer :: step
  call random_init(.true., .true.)
  call random_number(u)
  call random_number(w)
  do step = 1, 3
    old = u
    call react(u, w, ionic)
    u = u - 0.1d0*ionic
    print '(es25.17)', ionic
    w = w + old/9
  end do
  call elsewhere(u, w, size(u))
  call powers(u, w, size(u))
  print '(es25.17)', u
end program
