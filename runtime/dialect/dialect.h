FUNCTION long heddle_min(long a, long b) { return a < b ? a : b; }
FUNCTION long heddle_max(long a, long b) { return a > b ? a : b; }
FUNCTION long heddle_floor_div(long a, long b) { return a / b - (a % b < 0); }
