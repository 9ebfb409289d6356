program main
  use state, factor => gain, gain => fixed
  implicit none
  type(grid) :: g
  logical :: flags(most)
  integer :: n, i, j
  n = 20 + command_argument_count()
  allocate (g%u(0:n, n), flux(-1:n))
  call random_init(.true., .true.)
  call random_number(g%u); call random_number(flux); call random_number(gain); call random_number(front)
  g%h = 0.3_wp
  call g%relax()
  do j = 1, n ! runs
    do i = 1, n - 1
      if (g%active) g%u(i, j) = g%u(i, j)*pi + weights(-1)*flux(i-2) + weights(mod(i, 2))*gain(j)*factor + third*g%id &
        + table(mod(i, 2) + 1, 2) + aimag(turn)*g%h
    end do
  end do
  print *, g%u
  do i = 1, n ! stays
    back(i) = front(i) + 1
  end do
  print *, front
  do i = 1, n ! stays
    flux(i) = cos(flux(i))
  end do
  print *, flux
  flags(:n) = (flux(1:) > 1) + (gain(1:n) > 0.5) ! stays
  print *, flags(:n)
end program
