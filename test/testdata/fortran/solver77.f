C     A MATRIX PRODUCT IN THE STYLE OF THE BLAS, WHICH ALSO RUNS ON
C     RANKS AND DEVICES.
      PROGRAM SOLVER
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
      PARAMETER (LD = 40)
      COMMON /WORK/ A(LD,LD), B(LD,LD), C(LD,LD)
      N = 33 + IARGC()
      CALL RANDOM_INIT(.TRUE., .TRUE.)
      CALL RANDOM_NUMBER(A)
      CALL RANDOM_NUMBER(B)
      DO 10 K = 1, 2
         CALL MULT(N, A, B, C, LD)
         A(2,3) = C(5,7)
         PRINT *, (C(I,I), C(N,I), I = 1, LD)
   10 CONTINUE
      END
      SUBROUTINE MULT(N, A, B, C, LD)
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
      DIMENSION A(LD,*), B(LD,*), C(LD,*)
      DO 10 J = 1, N ! runs
      DO 10 L = 1, N
      DO 10 I = 1, N
   10 C(I,J) = C(I,J) + B(L,J)*A(I,L)
      END
