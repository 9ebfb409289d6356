/* Every function here must lower with nothing opaque, and mean the same when printed again. */
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

void integer(long);
void real(double);

/* Shows a value along with the size and signedness of its type. */
#define SHOW(e) (integer(e), integer(sizeof(e)), integer((__typeof__(e))-1 < 0))

enum colour { RED, GREEN = 5, BLUE };
enum sign { MINUS = -1, PLUS = BLUE * 2 };
typedef struct node { char tag; struct node *next; double weight[3]; short count; } node;
struct bits { char c; int a : 3; unsigned b : 30; int : 0; char d; long e : 33; short after; };
struct tail { int n; double data[]; };
struct outer { char c; struct { short s; double d; }; long double wide; volatile int v; _Complex float z; char last; };
_Static_assert(sizeof(int) == 4, "");
union either { _Static_assert(1, ""); char c[9]; int i; };
typedef double row[4];

static void constants(void) {
  SHOW(2147483647); SHOW(2147483648); SHOW(0x80000000); SHOW(0xffffffffffffffff); SHOW(017); SHOW(0b101);
  SHOW(4294967296u); SHOW(1ul); SHOW(1LL); SHOW('a'); SHOW('\377'); SHOW('\x41'); SHOW('\n'); SHOW('\'');
  SHOW(-7 / 2); SHOW(-7 % 2); SHOW(7 / -2); SHOW(-1 < 1u); SHOW(-1L < 1u); SHOW(-1 >> 1); SHOW(1u << 31);
  SHOW(ULONG_MAX / 3); SHOW(ULONG_MAX >> 1); SHOW(ULONG_MAX > 1); SHOW(~0u); SHOW(!5); SHOW(INT_MIN); SHOW(LONG_MIN);
  SHOW((char)200); SHOW((unsigned char)-1); SHOW((bool)256); SHOW((int)-2.9); SHOW(1 ? 2 : 3L); SHOW(0 && 1 / 0);
  SHOW(BLUE); SHOW(PLUS); SHOW((enum colour)1); SHOW((enum sign)1); SHOW(sizeof "a\0b" "cd");
  SHOW(sizeof(node)); SHOW(sizeof(struct bits)); SHOW(sizeof(struct tail)); SHOW(sizeof(struct outer));
  SHOW(sizeof(union either)); SHOW(_Alignof(struct outer)); SHOW(sizeof(row[3])); SHOW(sizeof(int (*)[7]));
  real(0.1f); real(1.00000005960464477539062501f); real(0x1.8p-1074); real(1e23); real(-0.0); real(.5e1); real(5.);
  real(DBL_MAX); real(DBL_MIN); real(DBL_EPSILON); real(FLT_MIN); real(HUGE_VAL); real(-INFINITY); real((float)0.1);
  real((double)1.00000000000000011102230246251565404236316680908203126L); real((float)16777217); real(ULONG_MAX);
}

static void conversions(int a, double x) {
  unsigned char u = a; signed char s = a; unsigned short w = a; unsigned n = a; float f = x; bool b = a;
  SHOW(u + s); SHOW(n + a); SHOW(n * 3L); SHOW(w << 3L); SHOW(-u); SHOW(~w); SHOW(a < n); SHOW(b + b); SHOW(+s);
  u += 200; s *= 3; w -= 70000; n /= -3; a += 0.75; u >>= 1; f *= 1.1; b += 2; b--; f++;
  SHOW(u); SHOW(s); SHOW(w); SHOW(n); SHOW(a); SHOW(b); SHOW((bool)x); SHOW(!x); SHOW(!(x < 1)); SHOW(!!a);
  real(f); real(f * 2); real(f / 3.0); real(a ? f : n); real(a > 0); real(sqrtf(fabsf(f))); real(pow(2, a % 5));
  real(__builtin_fmax(x, 1)); integer(labs(a)); integer(lround(x));
  x = a > 2 ? -INFINITY : a < 0 ? NAN : x;
  integer(isnan(x) != 0); integer(isinf(x)); integer(isfinite(x) != 0); integer(!(x >= 0));
}

static int bump(int *counter) { return ++*counter; }
static int twice(int v) { return 2 * v; }
static double old_style(a, x, p) float x; char a; int *p; { return a + x + *p; }

static void side_effects(int a) {
  int v[6] = {1, 2, [4] = a}, i = 0, j, count = 0, *p = v;
  v[i++] = 7; v[++i] += 3; j = i = i + 1; *p++ += 1; j += *++p;
  integer(v[v[1]] = 5); integer(v[v[5]++]--); integer(i--); integer(--i); integer((i++, j++, i + j));
  integer(a > 0 && bump(&count)); integer(a > 1 || bump(&count)); integer(a ? bump(&count) : i++);
  a > 2 ? (void)i++ : (void)j--;
  a && (i += 5);
  integer(a++ ?: 9); integer(twice(a) + twice(v[1]) * v[2]); integer(sizeof(i++));
  if (__builtin_expect(bump(&count) > 2, 0)) j = twice(j);
  real(old_style(a, 0.1, &j));
  for (int k = 0; k < 6; k++) integer(v[k]);
  integer(i); integer(j); integer(count); integer(a);
}

static double corner(int n, int m, double grid[n][m]) { return grid[n - 1][m - 1] + sizeof *grid; }

static void places(int a) {
  const int n = abs(a) % 3 + 2;
  double grid[n][n + 1], *flat = &grid[0][0];
  for (int i = 0; i < n * (n + 1); i++) *(flat + i) = i;
  double (*pairs)[2] = (void *)grid, *end = flat + n;
  unsigned back = 1;
  real(corner(n, n + 1, grid)); real(pairs[1][1]); real(*(end - back)); real(1[end]); real(**(grid + 1));
  real(((double (*)[n])flat)[1][1]);
  integer(sizeof grid); integer(end - flat); integer(&grid[1] - &grid[0]); integer(end > flat); integer(flat != NULL);
  node first = {'x', NULL, {1, 2}}, second = {.count = 3, .next = &first}, zeroed = {0};
  node copy = second;
  node *next = copy.next;
  next->weight[2] += a; second = *next;
  real(second.weight[2]); integer((&copy)->count); integer(!second.next); integer(zeroed.count);
  row rows[] = {{1, 2}, [2] = {3}};
  integer(sizeof rows); real(rows[2][0] + rows[1][3]);
  struct bits *b = (struct bits *)rows;
  struct outer *o = (struct outer *)rows;
  integer((char *)&b->d - (char *)b); integer((char *)&b->after - (char *)b);
  integer((char *)&o->d - (char *)o); integer(&o->last - (char *)o);
}

static void control(int a) {
  int n = abs(a) % 7, sum = 0;
  while (n--) { if (n == 2) continue; sum += n; }
  do { if (++n == 1) continue; sum *= 2; } while (n < 3);
  for (n = 0;; n++, sum++) if (n > 3) break;
  switch ((char)a) {
  case 0: sum++;
  case 1 ? 1 : 2: sum++; break;
  case 3 ... 5: { int sum = 4; integer(sum); } break;
  default: sum = -sum;
  }
again:
  if (bump(&n) < 7) goto again;
  else if (a) sum += n;
  integer(sum);
}

typedef struct { double x, y; } pair;
typedef struct { pair at; int tags[2]; } spot;
static pair flipped(pair p) { return (pair){p.y, p.x}; }

static void literals(int a, double x) {
  pair p = (pair){.y = x};
  p = (pair){p.y + 1, p.x};
  spot s = (spot){flipped((pair){a, p.x}), {[1] = a}};
  real(p.x); real(p.y); real(s.at.x); real(s.at.y); integer(s.tags[0]); integer(s.tags[1]);
  real((a > 0 ? (pair){1, 2} : (pair){0}).y); integer((char){a} + sizeof (pair){0});
  long many[300] = {0};
  integer(many[299]);
  for (int i = 0; i < 19; i++) integer("0123456\377" "89abcdef\200!"[i]);
  integer("ACGT"[a & 3]); integer(*"z");
}

void run(int a, double x) { constants(); conversions(a, x); side_effects(a); places(a); control(a); literals(a, x); }
