C     Electrostatic potential of a charge distribution, by in-place
C     successive over-relaxation. Twin of sor_poisson.c.
#define NPOINTS BENCH_SIZE(51, 200, 700, 1001)
#define SWEEPS BENCH_SIZE(13, 70, 80, 120)
      PROGRAM SOR
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
#include "bench.fi"
      PARAMETER (N = NPOINTS)
      COMMON /FIELD/ PHI(N,N), RHO(N,N)
C
      DO 20 I = 1, N
         DO 10 J = 1, N
            IF (I .EQ. 1) THEN
               PHI(J,I) = 1.0D0
            ELSE
               PHI(J,I) = 0.0D0
            END IF
            RHO(J,I) = BENCH_RANDOM() - 0.45D0
   10    CONTINUE
   20 CONTINUE
C
      CALL BENCH_START
      CALL RELAX(1.8D0, 0.1D0)
      CALL BENCH_STOP
      CALL BENCH_ROOF_LATENCY
C
      CALL BENCH_ADD_DOUBLES(PHI, N*N)
      CALL BENCH_REPORT
      END
C
      SUBROUTINE RELAX(OMEGA, H)
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
      PARAMETER (N = NPOINTS, NSWEEP = SWEEPS)
      COMMON /FIELD/ PHI(N,N), RHO(N,N)
      DO 30 ISWEEP = 1, NSWEEP
         DO 20 I = 2, N - 1
            DO 10 J = 2, N - 1
               TARGET = 0.25D0*(PHI(J,I-1) + PHI(J,I+1) + PHI(J-1,I)
     &                          + PHI(J+1,I) + H*H*RHO(J,I))
               PHI(J,I) = PHI(J,I) + OMEGA*(TARGET - PHI(J,I))
   10       CONTINUE
   20    CONTINUE
   30 CONTINUE
      RETURN
      END
