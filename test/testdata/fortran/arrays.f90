! Array syntax, above all where its two sides overlap.
program arrays
  implicit none
  real(8), allocatable :: a(:), b(:), m(:, :), s(:, :)
  integer, allocatable :: order(:)
  integer :: n, i
  n = 13 + command_argument_count()
  allocate (a(n), b(n), m(n, n), s(n, n))
  call random_init(.true., .true.)
  call random_number(a)
  call random_number(b)
  call random_number(m)
  call random_number(s)
  order = [(mod(5*i, n) + 1, i=1, n)]
  call overlaps(a, m, order, n)
  call masks(a, b, m, n)
  call transforms(a, b, m, s, n)
  call reductions(a, m, n)
  call reductions(a, m, 0)
contains
  subroutine overlaps(a, m, order, n)
    integer :: n, order(n)
    real(8) :: a(n), m(n, n)
    a(2:n) = a(1:n-1) + a(2:n) ! runs
    print *, a
    a = a(n:1:-1)/a(3) ! runs
    print *, a
    a = a/a(2) ! runs
    print *, a
    a(order) = a + 1
    print *, a
    m = transpose(m) - m(2, 2) ! runs
    print *, m
    m(:, 3) = m(3, :)*2; m(2, :) = m(:, 5) + sum(m(2, :))
    print *, m
    a(n:2) = 7; a(1:n:2) = a(n:1:-2)
    print *, a
  end subroutine

  subroutine masks(a, b, m, n)
    integer :: n, i, j
    real(8) :: a(n), b(n), m(n, n)
    where (b > 0.5) ! runs
      b = b - 0.5
      a = b(n:1:-1)
    elsewhere (b > 0.2)
      b = 3*b
      where (b > 1) a = -a
    elsewhere
      a = a + maxval(a)
    end where
    print *, a, b
    where (a(1:n-1) > 0) a(2:n) = -a(1:n-1) ! runs
    print *, a
    i = -5
    forall (i=2:n-1, j=1:n, m(i, j) > 0) m(i, j) = m(i-1, j) + m(j, i) ! runs
    print *, m, i
    forall (i=1:n) ! runs
      a(i) = b(n+1-i)
      b(i) = a(n+1-i) + m(i, i)
    end forall
    print *, a, b, i
    do concurrent (i=1:n, j=1:n:2, i /= j) ! runs
      m(i, j) = a(i)*b(j)
    end do
    print *, m
  end subroutine

  subroutine transforms(a, b, m, s, n)
    integer :: n, i
    real(8) :: a(n), b(n), m(n, n), s(n, n)
    real, parameter :: taps(0:*) = [0.1, 0.2, 0.7]
    s = cshift(m, 1, 1) + cshift(m, -2, dim=2) + eoshift(m, -1) + eoshift(m, 2, 9d0, 2) ! runs
    print *, s
    a = cshift(a, 5 - 2*n) + [(b(i)*i, i=1, n)] ! runs
    print *, a
    m = spread(a, 1, n)*spread(b, dim=2, ncopies=n) + reshape([(i, i=1, n*n)], [n, n])
    print *, m
    s = matmul(m, s) ! stays
    print *, s
    a = [(taps(mod(i, 3)), i=1, n)]*size(taps) ! runs
    print *, a
    a = sum(s, 1) + product(m, dim=2, mask=m < 9) + maxval(s, 2) + minloc(s, 1) + count(s > 100, 2)
    print *, a
  end subroutine

  subroutine reductions(a, m, n)
    integer :: n, at(2), k
    real(8) :: a(n), m(n, n), x, y
    logical :: some, every
    x = maxval(abs(m)) ! runs
    print *, x
    y = minval(m, m > 1d9) + 0*dot_product(a, a)
    print *, y
    at = maxloc(m); k = minloc(a, 1, a > 0)
    print *, at, k
    k = count(m > 50) ! runs
    print *, k
    some = any(m < 0); every = all(m > 0)
    print *, some, every
  end subroutine
end program
