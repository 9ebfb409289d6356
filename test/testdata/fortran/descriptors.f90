! Arrays whose bounds, strides and addresses are known only at run time.
module shapes
  implicit none
  type particle
    integer(1) :: tag
    real(8) :: x(2)
    real(4) :: mass
  end type
  type field
    character(3) :: name
    real(8), allocatable :: v(:, :)
    real(8), pointer :: p(:) => null()
  end type
  type mesh
    type(field), allocatable :: parts(:)
  end type
contains
  pure subroutine scale(a, b, by)
    real(8), intent(inout) :: a(-2:, :)
    real(8), intent(in) :: b(:, 5:)
    real(8), intent(in), optional :: by
    integer :: i, j
    do j = 1, size(a, 2) ! runs
      do i = lbound(a, 1), ubound(a, 1)
        a(i, j) = a(i, j) + b(i+3, j+4)*i
        if (present(by)) a(i, j) = a(i, j)*by
      end do
    end do
  end subroutine

  subroutine weigh(a, w)
    real(8) :: a(:)
    real(8), optional :: w(:)
    integer :: i
    do i = 1, size(a) ! runs
      a(i) = a(i) + 1
      if (present(w)) a(i) = a(i)*w(i)
    end do
  end subroutine

  integer function total(a, mask)
    real(8) :: a(:)
    logical, optional :: mask(:)
    total = sum(int(9*a), mask=mask) ! stays
  end function

  subroutine fit(a, b)
    real(8), allocatable :: a(:)
    real(8) :: b(:)
    a = 2*b ! runs
    print *, a, lbound(a), ubound(a)
  end subroutine

  subroutine add(p, q)
    real(8), pointer :: p(:), q(:)
    p = p + q ! runs
  end subroutine

  subroutine move(all, f)
    type(particle) :: all(:)
    type(field) :: f
    integer :: i
    do i = 1, size(all) ! runs
      all(i)%x = all(i)%x + all(i)%mass*f%v(0, i) + all(i)%tag + f%p(i)
    end do
    print *, all
    f%v(1, :) = f%v(0, :) + all%x(2)
    print *, f%v
  end subroutine

  subroutine clear(m, k)
    type(mesh) :: m
    integer, value :: k
    m%parts(k)%v(:, :) = m%parts(k)%v*2 ! runs
  end subroutine

  subroutine swaps(n, steps)
    integer :: n, steps, t
    real(8), allocatable :: u(:), v(:), spare(:)
    real(8), pointer :: p(:), q(:), r(:)
    allocate (u(0:n), v(0:n), p(n), q(n))
    call random_number(u); call random_number(v); call random_number(p); call random_number(q)
    do t = 1, steps ! runs
      v(1:n-1) = (u(0:n-2) + u(2:n))/2
      call move_alloc(u, spare); call move_alloc(v, u); call move_alloc(spare, v)
    end do
    print *, u, v
    do t = 1, steps ! runs
      q(2:n) = p(1:n-1)*1.5d0
      r => p; p => q; q => r
    end do
    print *, p, q
    associate (old => p)
      p => q
      old = old + 1
    end associate
    print *, p
  end subroutine
end module

program descriptors
  use shapes
  implicit none
  real(8), allocatable, target :: a(:, :), b(:, :), c(:), d(:)
  real(8), pointer :: p(:), q(:)
  type(particle), allocatable, target :: all(:)
  type(field) :: f
  type(mesh) :: m
  integer :: n, i, k
  n = 12 + command_argument_count()
  allocate (a(n, n), b(-7:n-8, n), d(n), f%v(0:1, n))
  call random_init(.true., .true.)
  call random_number(a); call random_number(b); call random_number(d); call random_number(f%v)
  call scale(a, b)
  call scale(a(2:7, 1:n:3), b(0:, 2:5), 0.3d0)
  call scale(a(1:n:2, :), b(n-8:-7:-2, :))
  call scale(a(:, n:1:-1), b, by=2d0)
  call scale(a(5:4, :), b(5:4, :))
  call scale(a(:, 5:4), b(:, 5:4))
  call weigh(d); call weigh(d, a(:, 2)); call weigh(a(3, :), d); call weigh(d, c); call weigh(d(1:0))
  print *, a, d
  call fit(c, d); call fit(c, a(:, 1)); call fit(c, d(:5)); call fit(c, d(:0))
  deallocate (c); allocate (c(-4:n-5)); call fit(c, d)
  p => d(2:); q => d(:n-1); call add(p, q)
  p(-3:) => a(:, 1); q => a(:, 2); call add(p, q)
  p => a(1, :); q => a(:, 4); call add(p, q)
  all = [(particle(i, [0.1d0*i, 2d0], 0.3*i), i=1, n)]
  p => d; q => all%x(1); call add(p, q); call add(q, p)
  print *, a, d
  f%p => d; call move(all, f)
  f%p => all%x(2); call move(all, f)
  m%parts = [f, f]; call clear(m, 2)
  print *, m%parts(1)%v, m%parts(2)%v
  do k = 0, 3
    call swaps(n, k)
  end do
  k = 2
  associate (column => a(:, k), h => 2*d(1), whole => b)
    k = 3
    column = column*h + whole(-7, :)
    print *, a
    d(1) = 5
    whole(:, 2) = h + lbound(whole, 1) ! runs
  end associate
  print *, b
  do k = 1, n ! runs
    associate (weight => 1.5d0*k)
      b(:, k) = b(:, k)*weight
    end associate
  end do
  print *, b, total(d), total(d, d > 0)
  block
    real(8) :: d(n), k
    k = 0.25
    d = a(:, 1) + k ! runs
    print *, d
  end block
end program
