! flags: -O2 -march=native -std=legacy
C     STORAGE AND CONTROL AS OLD PROGRAMS HAVE THEM.
      PROGRAM LEGACY
      INCLUDE 'legacy.inc'
      REAL W(100)
      COMMON /MIXED/ P(20), Q(20)
      CALL RANDOM_INIT(.TRUE., .TRUE.)
      CALL RANDOM_NUMBER(X)
      CALL RANDOM_NUMBER(W)
      CALL RANDOM_NUMBER(P)
      N = 37 + IARGC()
      CALL STFUN
      PRINT *, Y
      CALL SAVED(W, N)
      CALL SAVED(W, N)
      CALL SHARED(N)
      CALL FLAT(N - 7)
      CALL HALVES(N - 17)
      PRINT *, P, Q
      CALL AXPY(N, W(1), W(1), W(51))
      CALL AXPY(N, 0.5, W(1), W(2))
      CALL AXPY(N, 0.5, W, W)
      CALL AXPY(N, W(60), W(1), W(51))
      CALL AXPY(0, 0.5, W, X)
      CALL AXPY(-3, 0.5, W, X)
      PRINT *, W
      CALL JUMPS(X, Y, N)
      CALL STEPS(X, Y, N, 3)
      CALL STEPS(X, Y, N, -2)
      CALL ASSGND(Y, N)
      PRINT *, Y
      END
C
      SUBROUTINE STFUN
      INCLUDE 'legacy.inc'
      SQ(T) = T*T + SHIFT
      ITRUNC(T) = T*10
      POLY(T, I) = SQ(T + 1)/I + ITRUNC(T)
      SHIFT = 0.1
      D O 1 0 I = 1 , N ! runs
         Y(I) = POLY(X(I),
C        A COMMENT AMONG THE CONTINUATIONS
     &          I + 1) + 1.E
     1   -1
   10 CONTINUE
      DO 20 I = 1. 5
      PRINT *, DO20I
      END
C
      SUBROUTINE SAVED(W, N)
      DIMENSION W(N), ACC(50), C(3)
      SAVE ACC, KOUNT
      DATA ACC /50*1.5/, KOUNT /0/, (C(I), I = 1, 3) /.1, 2*.3/, H /.7/
      KOUNT = KOUNT + 1
      DO 10 I = 1, N ! runs
   10 ACC(I) = ACC(I)*H + W(I)*C(MOD(I, 3) + 1) + KOUNT
      PRINT *, ACC
      END
C
      SUBROUTINE SHARED(N)
      REAL A(60), B(50), C(50)
      INTEGER IC(50)
      EQUIVALENCE (A(2), B(1)), (C, IC)
      CALL RANDOM_NUMBER(A)
      CALL RANDOM_NUMBER(C)
      DO 10 I = 1, N ! stays
   10 B(I) = A(I)*0.5 + 1
      PRINT *, A
      B(1:N) = A(1:N) + 1
      PRINT *, A
      DO 20 I = 1, N ! runs
   20 C(I) = C(I) + B(I)
      PRINT *, IC
      END
C
      SUBROUTINE FLAT(N)
      COMMON /MIXED/ R(40)
      DO 10 I = 1, N ! runs
   10 R(I) = R(I) + I
      END
C
      SUBROUTINE HALVES(N)
      COMMON /MIXED/ S, P(19), Q(20)
      DO 10 I = 1, N
         Q(I) = Q(I) + S
         CALL BUMP
   10 CONTINUE
      END
      SUBROUTINE BUMP
      COMMON /MIXED/ R(40)
      R(1) = R(1) + 1
      END
C
      SUBROUTINE AXPY(N, A, X, Y)
      DIMENSION X(1), Y(1)
      DO 10 I = 1, N ! sometimes declines
   10 Y(I) = Y(I) + A*X(I)
      END
C
      SUBROUTINE JUMPS(X, Y, N)
      DIMENSION X(N), Y(N)
      DO 40 I = 1, N ! runs
         IF (X(I) - 0.5) 10, 20, 30
   10    Y(I) = -X(I)
         GO TO 40
   20    Y(I) = 0
         GO TO 40
   30    Y(I) = X(I)*2
   40 CONTINUE
      PRINT *, Y, I
      DO 80 I = 1, N ! runs
         GO TO (50, 60, 80), MOD(I, 5)
         Y(I) = Y(I) + 1
   50    Y(I) = Y(I)*3
         GO TO 80
   60    Y(I) = Y(I)/7
   80 CONTINUE
      PRINT *, Y
      I = 1
   90 Y(I) = Y(I) + X(I) ! runs
      I = I + 1
      IF (I .LE. N) GO TO 90
      PRINT *, Y, I
      I = N
      DO WHILE (I .GE. 2) ! runs
         Y(I) = Y(I)*X(I-1)
         I = I - 1
      END DO
      PRINT *, Y, I
      DO 100 I = 1, N
         IF (X(I) .GT. 0.9) GO TO 110
         Y(I) = 2*Y(I)
  100 CONTINUE
  110 PRINT *, Y, I
      DO 120 J = 1, 3
         PRINT *, J
      DO 120 I = 1, N
         IF (I .EQ. J) GO TO 120
         Y(I) = Y(I) + J
  120 CONTINUE
      PRINT *, Y, I, J
      END
C
      SUBROUTINE STEPS(X, Y, N, INC)
      DIMENSION X(*), Y(*)
      CONTINUE
    5 FORMAT(5H;A!'B)
      PRINT 5
      M = N
      IF (INC .LT. 0) GO TO 15
      M = N - 1
   15 DO 20 I = MAX(1, -INC*N/2), MAX(1, INC*M/3), INC ! runs
   20 Y(I) = Y(I) - X(I)
      PRINT *, I
      DO 30 I = 1, M
         M = M - 1
   30 Y(I) = Y(I) + M
      PRINT *, I, M
      END
C
      SUBROUTINE ASSGND(Y, N)
      DIMENSION Y(N)
      ASSIGN 20 TO L
      DO 10 I = 1, N ! stays
         IF (I .GT. 5) GO TO L
   10 Y(I) = I
   20 END
