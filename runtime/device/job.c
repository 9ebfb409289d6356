/* There is only this process */

#define SIMULATED 0

static _Noreturn void end_in_failure(void) { _exit(EXIT_FAILURE); }

void heddle_exhausted(void)
{
    dprintf(STDERR_FILENO, "heddle: out of memory\n");
    end_in_failure();
}
