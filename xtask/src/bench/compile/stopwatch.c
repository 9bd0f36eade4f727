/* Times a compiler and prints the nanoseconds and the peak KiB. It fails if the compiler does.
 *
 *   stopwatch process PROGRAM ARGUMENT...         one whole process
 *   stopwatch cpu PROGRAM ARGUMENT...             the same, in CPU time
 *   stopwatch library FILE.so RUNS SOURCE FLAGS   only the time, of the best call of clspvCompileFromSourcesString
 *
 * This is a small C program because a child's peak memory starts from its parent's.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

extern char **environ;

typedef int Compile(size_t, const size_t *, const char **, const char *, char **, size_t *, char **);

static long long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static int time_process(char **words, int cpu) {
    pid_t child;
    int status;
    struct rusage usage;
    long long start = now();
    if (posix_spawnp(&child, words[0], NULL, NULL, words, environ) != 0 || wait4(child, &status, 0, &usage) < 0)
        return 1;
    long long elapsed = now() - start;
    if (cpu)
        elapsed = (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000000LL
            + (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1000LL;
    printf("%lld %ld\n", elapsed, usage.ru_maxrss);
    return status != 0;
}

static int time_library(const char *file, int runs, const char *path, const char *flags) {
    void *library = dlopen(file, RTLD_LAZY);
    Compile *compile = library ? (Compile *)dlsym(library, "clspvCompileFromSourcesString") : NULL;
    int descriptor = open(path, O_RDONLY);
    size_t length = lseek(descriptor, 0, SEEK_END);
    const char *source = mmap(NULL, length, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (!compile || source == MAP_FAILED)
        return 1;
    long long best = -1;
    while (runs-- > 0) {
        char *binary = NULL, *log = NULL;
        size_t size;
        long long start = now();
        if (compile(1, &length, &source, flags, &binary, &size, &log) != 0)
            return 1;
        long long elapsed = now() - start;
        if (best < 0 || elapsed < best)
            best = elapsed;
        free(binary);
        free(log);
    }
    printf("figure: %lld\n", best);
    return 0;
}

int main(int count, char **words) {
    if (count >= 3 && strcmp(words[1], "process") == 0)
        return time_process(words + 2, 0);
    if (count >= 3 && strcmp(words[1], "cpu") == 0)
        return time_process(words + 2, 1);
    if (count == 6 && strcmp(words[1], "library") == 0)
        return time_library(words[2], atoi(words[3]), words[4], words[5]);
    return 2;
}
