/* Goes in front of the real NVRTC, which still compiles each source. The binary then comes from the script that EMULATED_BUILD names. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REAL(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *source, const char *name, int headers, const char *const *texts, const char *const *names)
{
    nvrtcResult result = REAL(nvrtcCreateProgram)(program, source, name, headers, texts, names);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%p.cu", getenv("EMULATED_SOURCES"), (void *)*program);
    FILE *file = fopen(path, "w");
    return file && fputs(source, file) >= 0 && fclose(file) == 0 ? result : NVRTC_ERROR_INTERNAL_ERROR;
}

/* NVRTC's own cache is a private part of the real driver. */
nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char *const *options)
{
    const char *all[count + 1];
    memcpy(all, options, count * sizeof *options);
    all[count] = "--no-cache";
    return REAL(nvrtcCompileProgram)(program, count + 1, all);
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t *bytes)
{
    if (REAL(nvrtcGetCUBINSize)(program, bytes) != NVRTC_SUCCESS || *bytes == 0)
        return NVRTC_ERROR_INVALID_PROGRAM;
    return *bytes = PATH_MAX, NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char *binary)
{
    char command[100];
    snprintf(command, sizeof command, "\"$EMULATED_BUILD\" \"$EMULATED_SOURCES/%p.cu\"", (void *)program);
    FILE *script = popen(command, "re");
    return script && fgets(binary, PATH_MAX, script) && pclose(script) == 0 ? NVRTC_SUCCESS : NVRTC_ERROR_INTERNAL_ERROR;
}
