static inline void recur(double *x, int i)
{
    double earlier = x[i - 3];
    x[i] = earlier * earlier + 1;
}
