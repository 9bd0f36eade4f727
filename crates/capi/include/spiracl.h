/* The C API of spiracl, which is that of clspv. Link with -lspiracl_c. */
#ifndef SPIRACL_H
#define SPIRACL_H

#include <stddef.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum ClspvError {
    CLSPV_SUCCESS = 0,
    CLSPV_OUT_OF_HOST_MEM = 1,
    CLSPV_INVALID_ARG = 2,
    /* The sources or the options are wrong: the log says how. */
    CLSPV_ERROR = 3
} ClspvError;

/* Compiles OpenCL C sources and links them into one Vulkan SPIR-V module. Any number of threads may call it at once.
 *
 *   program_count       How many sources there are: at least one.
 *   program_sizes       Their lengths in bytes. A length of 0, or NULL for the array, means a C string.
 *   programs            The sources.
 *   options             Flags as for the command, quoted as for a shell, or NULL.
 *   output_binary       Receives the module, or NULL on failure.
 *   output_binary_size  Receives its length in bytes.
 *   output_log          Receives the errors and warnings, or NULL if there are none. May itself be NULL.
 *
 * Whatever the result, pass both outputs to clspvFreeOutputBuildObjs.
 */
ClspvError clspvCompileFromSourcesString(size_t program_count, const size_t *program_sizes, const char **programs,
                                         const char *options, char **output_binary, size_t *output_binary_size,
                                         char **output_log);

static inline void clspvFreeOutputBuildObjs(char *output_binary, char *output_log) {
    free(output_binary);
    free(output_log);
}

#ifdef __cplusplus
}
#endif

#endif
