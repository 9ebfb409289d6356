C     The misfit along a trajectory of the stiff system
C     u' = A u - u**3 + f cos t. Each backward Euler step is solved by
C     Newton's method, with a pivoted LU factorization.
C     Twin of implicit_ode.c, whose rows are the columns here.
      SUBROUTINE OBJECTIVE(ISIZE, SETTNG, OBS, X, Y)
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
      DIMENSION ISIZE(3), SETTNG(2), OBS(*), X(*)
      N = ISIZE(1)
      CALL MARCH(N, ISIZE(2), ISIZE(3), SETTNG(1), SETTNG(2), OBS,
     &           X, X(N*N+1), X(N*N+N+1), Y)
      END
C
      SUBROUTINE MARCH(N, NSTEP, MAXIT, DT, TOL, OBS, A, F, U0, Y)
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
      DIMENSION OBS(N,NSTEP), A(N,N), F(N), U0(N)
      DIMENSION U(N), PREV(N), CORR(N), AJAC(N,N), IPIV(N)
      DO 10 I = 1, N
   10 U(I) = U0(I)
      TOTAL = 0.0D0
      DO 100 IT = 1, NSTEP
         DRIVE = COS(IT*DT)
         DO 20 I = 1, N
   20    PREV(I) = U(I)
         ITER = 0
   30    IF (ITER .GE. MAXIT) GO TO 80
         DO 45 I = 1, N
            SLOPE = DRIVE*F(I) - U(I)*U(I)*U(I)
            DO 40 J = 1, N
   40       SLOPE = SLOPE + A(J,I)*U(J)
            CORR(I) = U(I) - PREV(I) - DT*SLOPE
   45    CONTINUE
         DO 55 I = 1, N
            DO 50 J = 1, N
   50       AJAC(J,I) = -DT*A(J,I)
            AJAC(I,I) = AJAC(I,I) + (1.0D0 + 3.0D0*DT*U(I)*U(I))
   55    CONTINUE
         CALL FACTOR(N, AJAC, IPIV)
         CALL SOLVE(N, AJAC, IPIV, CORR)
         CHANGE = 0.0D0
         DO 60 I = 1, N
            U(I) = U(I) - CORR(I)
            CHANGE = CHANGE + CORR(I)*CORR(I)
   60    CONTINUE
         IF (CHANGE - TOL*TOL) 80, 70, 70
   70    ITER = ITER + 1
         GO TO 30
   80    S = 0.0D0
         DO 90 I = 1, N
   90    S = S + (U(I) - OBS(I,IT))**2
         TOTAL = TOTAL + 0.5D0*S
  100 CONTINUE
      Y = TOTAL
      END
C
      SUBROUTINE FACTOR(N, A, IPIV)
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
      DIMENSION A(N,N), IPIV(N)
      DO 60 K = 1, N
         L = K
         DO 10 I = K+1, N
            IF (ABS(A(K,I)) .LE. ABS(A(K,L))) GO TO 10
            L = I
   10    CONTINUE
         IPIV(K) = L
         IF (L .EQ. K) GO TO 30
         DO 20 J = 1, N
            T = A(J,K)
            A(J,K) = A(J,L)
            A(J,L) = T
   20    CONTINUE
   30    DO 50 I = K+1, N
            T = A(K,I)/A(K,K)
            A(K,I) = T
            DO 40 J = K+1, N
   40       A(J,I) = A(J,I) - T*A(J,K)
   50    CONTINUE
   60 CONTINUE
      END
C
C     Overwrites B with the solution.
      SUBROUTINE SOLVE(N, A, IPIV, B)
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
      DIMENSION A(N,N), IPIV(N), B(N)
      DO 20 I = 1, N
         T = B(I)
         B(I) = B(IPIV(I))
         B(IPIV(I)) = T
         DO 10 J = 1, I-1
   10    B(I) = B(I) - A(J,I)*B(J)
   20 CONTINUE
      DO 40 I = N, 1, -1
         DO 30 J = I+1, N
   30    B(I) = B(I) - A(J,I)*B(J)
         B(I) = B(I)/A(I,I)
   40 CONTINUE
      END
