#include "../../derivatives/reaction_diffusion.h"

#define SIZES p->rows, p->columns, p->steps
#define SETTINGS p->dt
#include "adapter.h"
