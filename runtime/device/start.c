/* The start of a program that has devices */

#ifndef HEDDLE_ALONE
__attribute__((constructor(102))) static void start(void)
{
    const char *wanted = getenv("HEDDLE_DEVICE");
    if (!wanted || strcmp(wanted, "cpu") != 0)
        take_command();
}
#endif
