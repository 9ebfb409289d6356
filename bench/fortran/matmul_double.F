C     Matrix product in double precision, summing into the array.
C     Twin of matmul_double.c. Subscripts are reversed to keep its
C     memory layout, so in Fortran terms the product is C = B A.
      PROGRAM MMDBL
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
#include "bench.fi"
      PARAMETER (M = BENCH_SIZE(67, 400, 1000, 1531))
      PARAMETER (N = BENCH_SIZE(53, 400, 1000, 1409))
      PARAMETER (K = BENCH_SIZE(71, 400, 1000, 1423))
      DIMENSION A(K,M), B(N,K), C(N,M)
      SAVE A, B, C
C
      CALL RANDMZ(M, K, A)
      CALL RANDMZ(K, N, B)
C     Filling C keeps page faults out of the timing.
      CALL RANDMZ(M, N, C)
C
      CALL BENCH_START
      CALL MATMLT(M, N, K, A, B, C)
      CALL BENCH_STOP
      CALL BENCH_ROOF_DOUBLE_FLOPS(2.0D0*M*N*K)
C
      CALL BENCH_ADD_DOUBLES(C, M*N)
      CALL BENCH_REPORT
      END
C
      SUBROUTINE MATMLT(M, N, L, A, B, C)
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
      DIMENSION A(L,M), B(N,L), C(N,M)
      DO 30 I = 1, M
         DO 20 J = 1, N
            C(J,I) = 0.0D0
            DO 10 K = 1, L
               C(J,I) = C(J,I) + A(K,I)*B(J,K)
   10       CONTINUE
   20    CONTINUE
   30 CONTINUE
      RETURN
      END
C
      SUBROUTINE RANDMZ(NROWS, NCOLS, X)
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
#include "bench.fi"
      DIMENSION X(NCOLS,NROWS)
      DO 20 I = 1, NROWS
         DO 10 J = 1, NCOLS
            X(J,I) = BENCH_RANDOM() - 0.4D0
   10    CONTINUE
   20 CONTINUE
      RETURN
      END
