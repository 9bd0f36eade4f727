/* Tests the C API as a C program uses it. */
#include <assert.h>
#include <clspv/Compiler.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { THREADS = 8, ROUNDS = 20 };

static const char *const SCALE = "kernel void scale(global float *x) { x[get_global_id(0)] *= sin(FACTOR * x[0]); }";

typedef struct {
    ClspvError status;
    char *binary, *log;
    size_t size;
} Result;

static Result compile(size_t count, const size_t *sizes, const char **sources, const char *options) {
    Result result;
    memset(&result, 0x55, sizeof result);
    result.status =
        clspvCompileFromSourcesString(count, sizes, sources, options, &result.binary, &result.size, &result.log);
    return result;
}

static Result compile_one(const char *source, const char *options) { return compile(1, NULL, &source, options); }

/* Checks the status, and that the log holds `text` or, for NULL, that there is none. Frees the result. */
static void expect(Result result, ClspvError status, const char *text) {
    int log_is_right = text ? result.log && strstr(result.log, text) : !result.log;
    if (result.status != status || !log_is_right) {
        fprintf(stderr, "expected status %d and '%s', got %d and:\n%s\n", status, text ? text : "", result.status,
                result.log ? result.log : "");
        exit(1);
    }
    if (status == CLSPV_SUCCESS)
        assert(result.size > 20 && result.size % 4 == 0 && *(uint32_t *)result.binary == 0x07230203);
    else
        assert(result.binary == NULL && result.size == 0);
    clspvFreeOutputBuildObjs(result.binary, result.log);
}

static void sources_and_options(void) {
    expect(compile_one("kernel void k() {}", NULL), CLSPV_SUCCESS, NULL);
    expect(compile_one(SCALE, "-D 'FACTOR=(1 + 2)' -cl-std=CL2.0"), CLSPV_SUCCESS, NULL);

    const char *parts[] = {"int seven(void) { return 7; } the size cuts this off",
                           "int seven(void); kernel void k(global int *out) { *out = seven(); }"};
    size_t sizes[] = {strlen("int seven(void) { return 7; }"), 0};
    expect(compile(2, sizes, parts, ""), CLSPV_SUCCESS, NULL);

    Result list = compile_one("kernel void k() {}", "--output-format=c");
    assert(list.status == CLSPV_SUCCESS && strncmp(list.binary, "{119734787,", 11) == 0);
    clspvFreeOutputBuildObjs(list.binary, list.log);
}

/* As clvk does for clCompileProgram and clLinkProgram. */
static void objects_and_text_link(void) {
    Result object = compile_one("int seven(void); kernel void k(global int *out) { *out = seven(); }", "--output-format=bc");
    assert(object.status == CLSPV_SUCCESS && memcmp(object.binary, "BC\xc0\xde", 4) == 0);
    const char *parts[] = {object.binary, "target triple = \"spir\" define spir_func i32 @seven() { ret i32 7 }"};
    size_t sizes[] = {object.size, 0};
    expect(compile(2, sizes, parts, "-x ir"), CLSPV_SUCCESS, NULL);
    expect(compile(1, sizes, parts, "-x ir"), CLSPV_ERROR, "undefined function 'seven'");
    clspvFreeOutputBuildObjs(object.binary, object.log);
}

static void logs(void) {
    expect(compile_one("#warning odd\nkernel void k() {}", ""), CLSPV_SUCCESS, "warning: odd");
    expect(compile_one("kernel void k() {\n  x = 1;\n}", ""), CLSPV_ERROR, "source:2:3: error:");
    expect(compile_one(SCALE, "-pod-udo"), CLSPV_ERROR, "did you mean '-pod-ubo'");
    expect(compile_one(SCALE, "-o out.spv"), CLSPV_ERROR, "no files");
    expect(compile_one(SCALE, "-D 'X"), CLSPV_ERROR, "quotation");

    const char *wrong = "wrong";
    char *binary;
    size_t size;
    assert(clspvCompileFromSourcesString(1, NULL, &wrong, NULL, &binary, &size, NULL) == CLSPV_ERROR);
    assert(clspvCompileFromSourcesString(1, NULL, &wrong, NULL, NULL, &size, NULL) == CLSPV_INVALID_ARG);
    expect(compile(0, NULL, &wrong, ""), CLSPV_INVALID_ARG, NULL);
    expect(compile(1, NULL, NULL, ""), CLSPV_INVALID_ARG, NULL);
    expect(compile_one(NULL, ""), CLSPV_ERROR, NULL);
}

typedef struct {
    char options[64];
    Result alone;
} Job;

static void *repeat(void *argument) {
    Job *job = argument;
    for (int round = 0; round < ROUNDS; round++) {
        Result result = compile_one(SCALE, job->options);
        assert(result.size == job->alone.size && memcmp(result.binary, job->alone.binary, result.size) == 0);
        expect(result, CLSPV_SUCCESS, NULL);
    }
    return NULL;
}

/* Each thread has options of its own, and must get what those options give when nothing else runs. */
static void threads(void) {
    Job jobs[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        snprintf(jobs[i].options, sizeof jobs[i].options, "-DFACTOR=%d -profile=%s", i + 2, i % 2 ? "native" : "portable");
        jobs[i].alone = compile_one(SCALE, jobs[i].options);
    }
    for (int i = 0; i < THREADS; i++)
        assert(pthread_create(&threads[i], NULL, repeat, &jobs[i]) == 0);
    for (int i = 0; i < THREADS; i++) {
        assert(pthread_join(threads[i], NULL) == 0);
        expect(jobs[i].alone, CLSPV_SUCCESS, NULL);
    }
}

static void *compile_deep(void *unused) {
    static char source[4096] = "kernel void k(global int *p) { *p = ";
    size_t end = strlen(source);
    memset(source + end, '~', 1000);
    strcat(source, "*p; }");
    expect(compile_one(source, ""), CLSPV_SUCCESS, NULL);
    return unused;
}

static void small_stack(void) {
    pthread_attr_t attributes;
    pthread_t thread;
    assert(pthread_attr_init(&attributes) == 0 && pthread_attr_setstacksize(&attributes, 128 << 10) == 0);
    assert(pthread_create(&thread, &attributes, compile_deep, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

int main(void) {
    sources_and_options();
    objects_and_text_link();
    logs();
    threads();
    small_stack();
    return 0;
}
