! flags: -O2 -march=native -fno-tree-vectorize
! Each numerical intrinsic and power. Without vectors, gfortran calls the scalar library.
program intrinsics
  implicit none
  integer :: n, i
  real(8), allocatable :: x(:), y(:), r(:, :)
  real(4), allocatable :: s(:), t(:, :)
  complex(8), allocatable :: z(:), w(:), c(:, :)
  integer, allocatable :: j(:), k(:, :)
  integer(1), allocatable :: small(:)
  integer(8), allocatable :: large(:)
  n = 40 + command_argument_count()
  allocate (x(n), y(n), r(n, 40), t(n, 8), c(n, 20), k(n, 30), small(n), large(n))
  call random_init(.true., .true.)
  call random_number(x); call random_number(y)
  x = 8*x - 4; y = y + 0.01d0
  x(1:6) = [-2.5d0, 2.5d0, 0.5d0, -0.5d0, -1d0, 3d0]; y(5:6) = [0.5d0, 0.75d0]
  s = real(y); j = int(10*x); z = cmplx(x, y, 8); w = cmplx(y, -x(n:1:-1), 8)
  z(1:2) = [(-2d0, 0d0), (0d0, -1d0)]; w(1:2) = [(0d0, 3d0), (-4d0, -0d0)]
  r = 0; t = 0; c = 0; k = 0
  print *, n
  do i = 1, n ! runs
    r(i, 1) = sqrt(y(i)) + exp(x(i)) + dlog(y(i)) + log10(y(i))
    r(i, 2) = sin(x(i)) + dcos(y(i)) + tan(x(i))
    r(i, 3) = dasin(y(i)/2) + acos(y(i)/2) + datan(x(i)) + atan2(x(i), y(i))
    r(i, 4) = sinh(x(i)) + dcosh(x(i)) + tanh(x(i))
    r(i, 5) = asinh(x(i)) + acosh(1 + y(i)) + atanh(y(i)/2)
    r(i, 6) = erf(x(i)) + erfc(y(i)) + hypot(x(i), y(i))
    t(i, 1) = alog(s(i)) + alog10(s(i)) + exp(s(i)) + cos(s(i)) + s(i)**1.7 + sqrt(s(i))
  end do
  call show(r(:, :6)); print *, t(:, 1)
  do i = 1, n ! runs
    r(i, 1) = aint(x(i)); r(i, 2) = anint(x(i))
    r(i, 3) = mod(x(i), y(i)); r(i, 4) = modulo(x(i), -y(i)); r(i, 5) = modulo(x(i), y(i))
    r(i, 6) = sign(y(i), x(i)) + dim(x(i), y(i)) + dprod(s(i), s(i)) + abs(x(i))
    r(i, 7) = max(x(i), y(i), 0.3d0) + dmin1(x(i), y(i)) + merge(x(i), 1d0, j(i) > 0)
    r(i, 8) = 0.1*x(i) + 1/3 + 1./3 + real(x(i)) + dble(s(i)) + float(j(i))/7 + sngl(y(i)) + real(j(i), 8)/3
    r(i, 9) = epsilon(s)*x(i) + tiny(1.) + huge(j)/y(i) + digits(x) + precision(s) + range(j) + 4*atan(1d0)
  end do
  call show(r(:, :9))
  do i = 1, n ! runs
    r(i, 1) = x(i)**2; r(i, 2) = x(i)**3; r(i, 3) = x(i)**5; r(i, 4) = x(i)**7; r(i, 5) = x(i)**(-1); r(i, 6) = x(i)**(-6)
    r(i, 7) = x(i)**13 + x(i)**0; r(i, 8) = x(i)**23; r(i, 9) = -x(i)**2 + (-1)**i + (-1d0)**j(i) + 2**mod(i, 9) + 2**(-i)
    r(i, 10) = y(i)**x(i); r(i, 11) = y(i)**0.5d0; r(i, 12) = y(i)**2d0 + y(i)**3d0; r(i, 13) = 2**x(i) + 10**y(i)
    r(i, 14) = 1.1d0**9*x(i); r(i, 15) = y(i)**1.5 + 1.1**3; r(i, 16) = s(i)**6
  end do
  call show(r(:, :16))
  r(:, 1) = y**j ! stays
  r(:, 2) = x**11_8
  call show(r(:, :2))
  do i = 1, n ! runs
    k(i, 1) = nint(x(i)); k(i, 2) = floor(x(i)); k(i, 3) = ceiling(x(i)); k(i, 4) = x(i)
    k(i, 5) = mod(j(i), 7); k(i, 6) = modulo(j(i), 7); k(i, 7) = modulo(j(i), -i); k(i, 8) = j(i)/(-3)
    k(i, 9) = isign(i, j(i)) + idim(j(i), 3) + iabs(j(i)) + max0(i, j(i), 9) + j(i)**3
    k(i, 10) = ieor(iand(j(i), 12), ior(not(i), 5))
    k(i, 11) = ishft(j(i), mod(j(i), 33)); k(i, 12) = shifta(j(i), mod(i, 32)); k(i, 13) = shiftr(j(i), mod(i, 33))
    k(i, 14) = ibits(j(i), 3, mod(i, 29)); k(i, 15) = ibset(ibclr(j(i), 2), mod(i, 32))
    k(i, 16) = merge(1, 0, btest(j(i), mod(i, 32)))
    small(i) = int(j(i), 1)/2_1 + abs(int(i, 1)); large(i) = shiftl(int(j(i), 8), i) + 3000000000_8*i
  end do
  print '(40(1x, i0))', k(:, :16), small, large
  do i = 1, n ! runs
    c(i, 1) = z(i)*w(i); c(i, 2) = z(i)/w(i); c(i, 3) = z(i)*x(i); c(i, 4) = z(i)/x(i); c(i, 5) = x(i)/w(i)
    c(i, 6) = x(i) - z(i); c(i, 7) = conjg(z(i))*(0, 1); c(i, 8) = z(i)**2; c(i, 9) = w(i)**(-1); c(i, 10) = z(i)/(2, 3)
    c(i, 11) = cmplx(x(i), y(i)) + dcmplx(j(i)); c(i, 12) = abs(z(i)) + aimag(w(i)) + real(z(i)); c(i, 13) = z(i)/2 + x(i)
    c(i, 14) = z(i)*sqrt((-4d0, 3d0)); c(i, 15) = -z(i) + (1d0, 2d0)/(3d0, 7d0); c(i, 16) = 2*z(i)*i
  end do
  call show(real(c(:, :16))); call show(aimag(c(:, :16)))
  do i = 1, n ! runs
    c(i, 1) = sqrt(z(i)); c(i, 2) = exp(z(i)); c(i, 3) = log(w(i)); c(i, 4) = sin(z(i)) + cdcos(w(i)); c(i, 5) = z(i)**y(i)
  end do
  call show(real(c(:, :5))); call show(aimag(c(:, :5)))
contains
  subroutine show(table)
    real(8) :: table(:, :)
    integer :: row, column
    print '(2i3, es26.17e3)', ((column, row, table(row, column), row=1, size(table, 1)), column=1, size(table, 2))
  end subroutine
end program
