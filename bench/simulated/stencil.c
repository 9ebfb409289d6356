/* Heat in a cube of the given side, for the given steps. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc != 3)
        return EXIT_FAILURE;
    int n = atoi(argv[1]), steps = atoi(argv[2]);
    double (*u)[n][n] = malloc(sizeof *u * n), (*v)[n][n] = malloc(sizeof *v * n);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                u[i][j][k] = v[i][j][k] = i + j * k;
    for (int step = 0; step < steps; step++) {
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                for (int k = 1; k < n - 1; k++)
                    v[i][j][k] = u[i][j][k] + 0.125 * (u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k] + u[i][j + 1][k]
                                                       + u[i][j][k - 1] + u[i][j][k + 1] - 6 * u[i][j][k]);
        double (*old)[n][n] = u;
        u = v;
        v = old;
    }
    printf("checksum %.17g\n", u[n / 2][n / 2][n / 2]);
    free(u);
    free(v);
    return 0;
}
