// Hazard: one region draws from the C library's generator, and calls a function whose reads depend on data.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
enum { SITES = 500 };
static double height[SITES], *table;

__attribute__((noinline)) static double look_up(double where) {
    return where < SITES ? sqrt(table[(int)where]) + look_up(where + 7) : 0;
}

int main(void) {
    table = malloc(SITES * sizeof *table);
    for (int i = 0; i < SITES; i++)
        table[i] = i;
    srand(7);
    for (int i = 0; i < SITES; i++)
        height[i] = look_up(400.0 * rand() / RAND_MAX);
    printf("%a %d\n", height[SITES - 1], rand());
    free(table);
}
