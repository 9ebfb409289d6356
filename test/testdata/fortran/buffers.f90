! Time loops that swap the components of a derived type, and arrays that their assignments allocate.
module fields
  implicit none
  type field
    real(8), allocatable :: now(:,:), next(:,:)
  end type
contains
  subroutine advance(f, steps)
    type(field), intent(inout) :: f
    integer, intent(in) :: steps
    real(8), allocatable :: spare(:,:)
    integer :: t, i, j
    do t = 1, steps ! runs
      do j = 2, 29
        do i = 2, 39
          f%next(i,j) = (f%now(i-1,j) + f%now(i+1,j) + f%now(i,j-1) + f%now(i,j+1))/4
        end do
      end do
      call move_alloc(f%now, spare)
      call move_alloc(f%next, f%now)
      call move_alloc(spare, f%next)
    end do
  end subroutine

  subroutine fluxes(u, shifted)
    real(8), intent(in) :: u(:,:), shifted(0:,-1:)
    real(8), allocatable :: across(:,:), change(:,:), none(:,:), copy(:,:), maybe(:,:)
    across = u(2:,:) - u(:size(u, 1)-1,:) ! runs
    change = across(2:,:) - across(:size(across, 1)-1,:)
    print *, lbound(change), ubound(change), change
    none = 2*u(size(u, 2):3,:)
    change = 3*across
    copy = shifted
    if (size(u) == 0) maybe = 2*copy
    across = copy + 1
    print *, lbound(copy), lbound(across), allocated(maybe), shape(none), change, across
  end subroutine

  subroutine first_step(u)
    real(8), intent(inout) :: u(:,:)
    real(8), allocatable :: old(:,:), marked(:,:)
    integer :: j
    do j = 1, size(u, 2)
      if (allocated(old)) u(:,j) = u(:,j) + 1
    end do
    old = u/2
    print *, old
    marked = u + merge(1, 0, allocated(marked))
    print *, marked
  end subroutine
end module

program buffers
  use fields
  implicit none
  type(field) :: f
  integer :: steps
  allocate (f%now(40,30), f%next(40,30))
  call random_init(.true., .true.)
  call random_number(f%now)
  call random_number(f%next)
  do steps = 4, 7
    call advance(f, steps)
    print *, f%now, f%next
  end do
  call fluxes(f%now, f%next)
  call first_step(f%now)
end program
