// The adjoint by ADOL-C, for the driver. It calls the objective's source compiled as C++.
//
// Every call tapes anew, since the objectives branch on x. The tape keeps the values that the
// reverse sweep needs, which spares a second forward sweep.
#include <adolc/adolc.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <csignal>
#include <vector>

#include "../objective.h"

extern "C" {
#include "instance.h"
}

namespace {

constexpr short tape = 1;
constexpr int exit_over_budget = 4; // the runner knows it, and falls back on the small size
constexpr long budget_bytes = 2000000000;
constexpr long budget_seconds = 20;

// Each buffer could hold more than the whole budget, so none spills to a file. Only the pages that
// the tape reaches take memory.
template <typename Entry> constexpr unsigned buffer_length = 1.5 * budget_bytes / sizeof(Entry);

void enforce_budget(int) {
    rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    if (1024 * usage.ru_maxrss > budget_bytes || usage.ru_utime.tv_sec + usage.ru_stime.tv_sec >= budget_seconds)
        _exit(exit_over_budget);
}

// A tape's size is not known until it has been written, so a timer watches it grow.
void watch_budget() {
    const itimerval often = {{0, 50000}, {0, 50000}};
    std::signal(SIGALRM, enforce_budget);
    setitimer(ITIMER_REAL, &often, nullptr);
}

void record(const problem *p, const double *x, double *y) {
    const int keep_values = 1;
    trace_on(tape, keep_values, buffer_length<char>, buffer_length<locint>, buffer_length<double>,
             buffer_length<revreal>);
    {
        std::vector<adouble> active_x(instance.parameters);
        for (size_t i = 0; i < instance.parameters; i++)
            active_x[i] <<= x[i];
        adouble active_y;
        objective(p, active_x.data(), &active_y);
        active_y >>= *y;
    }
    trace_off();
}

} // namespace

extern "C" void objective_b(const problem *p, const double *x, double *xb, double *y, double *yb) {
    watch_budget();
    record(p, x, y);

    std::vector<double> gradient(instance.parameters);
    fos_reverse(tape, 1, static_cast<int>(gradient.size()), yb, gradient.data());
    for (size_t i = 0; i < gradient.size(); i++)
        xb[i] += gradient[i];
    *yb = 0.0;
}
