#include "../../derivatives/implicit_ode.h"

#define SIZES p->unknowns, p->steps, p->max_iterations
#define SETTINGS p->dt, p->tolerance
#include "adapter.h"
