/* The start of a program that has devices */

#ifndef HEDDLE_ALONE
__attribute__((constructor(102))) static void start(void)
{
    take_command();
}
#endif
