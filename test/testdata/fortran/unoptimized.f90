! flags: -march=native -fno-tree-vectorize
! With no -O, gfortran leaves powers to libgcc, which multiplies in another order.
program unoptimized
  real(8), allocatable :: x(:), y(:)
  n = 50 + command_argument_count()
  allocate (x(n), y(n))
  call random_init(.true., .true.)
  call random_number(x)
  y = x**5 + x**7
  print *, y
  y = x**2 + 1 ! runs
  print *, y
end program
