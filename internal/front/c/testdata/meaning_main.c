/* Prints what meaning.c computes, for a range of arguments. */
#include <stdio.h>

void run(int, double);

void integer(long v) { printf("%ld\n", v); }
void real(double v) { printf("%a\n", v); }

int main(void) {
  for (int a = -3; a < 300; a += a < 6 ? 1 : 97) run(a, a / 3.0);
}
