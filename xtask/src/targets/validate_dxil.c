/* Gives each container on standard input to Microsoft's validator, and ends with 1 if it refuses any.
 *
 * On Linux the validator is libdxcompiler. On Windows it is dxil.dll, which also signs: there the digest is
 * blanked first, and must come back the same. The file has no headers, so that it builds with no Windows SDK. */

typedef __SIZE_TYPE__ size_t;
typedef struct { unsigned a; unsigned short b, c; unsigned char d[8]; } Guid;
typedef struct { void **methods; } Object;
typedef struct { void **methods; char *data; size_t size; } Blob;

void *malloc(size_t);
void *memcpy(void *, const void *, size_t);
void *memset(void *, int, size_t);
int memcmp(const void *, const void *, size_t);
int printf(const char *, ...);
void exit(int);
int DxcCreateInstance(const Guid *, const Guid *, Object **);

#ifdef _WIN32
int _read(int, void *, unsigned), _setmode(int, int);
#define read _read
/* The first method after IUnknown's. */
#define OWN 3
#define SIGNS 1
#else
long read(int, void *, size_t);
/* A virtual destructor takes two more slots. */
#define OWN 5
#define SIGNS 0
#endif

#define CALL(type, object, slot, ...) ((type(*)())(object)->methods[OWN + slot])(object, ##__VA_ARGS__)

static const Guid VALIDATOR = {0x8ca3e215, 0xf728, 0x4cf3, {0x8c, 0xdd, 0x88, 0xaf, 0x91, 0x75, 0x87, 0xa1}};
static const Guid I_VALIDATOR = {0xa6e82bd2, 0x1fd7, 0x4826, {0x98, 0x11, 0x28, 0x57, 0xe7, 0x97, 0xf4, 0x9a}};

static int no_interface(void) { return (int)0x80004002; }
static int count(void) { return 1; }
static char *blob_data(Blob *blob) { return blob->data; }
static size_t blob_size(Blob *blob) { return blob->size; }
static void *blob_methods[] = {no_interface, count, count, [OWN] = blob_data, blob_size};

static int fill(char *into, size_t size) {
    for (long got; size; into += got, size -= got)
        if ((got = read(0, into, size)) <= 0) return 0;
    return 1;
}

static int accepts(Object *validator, Blob *blob) {
    char digest[16];
    Object *result, *errors;
    int status = -1;
    memcpy(digest, blob->data + 4, 16);
    if (SIGNS) memset(blob->data + 4, 0, 16);
    if (CALL(int, validator, 0, blob, /* in place */ SIGNS, &result) < 0) return !printf("error: no verdict\n");
    CALL(int, result, 0, &status);
    if (status < 0 && CALL(int, result, 2, &errors) >= 0)
        printf("%.*s\n", (int)CALL(size_t, errors, 1), CALL(char *, errors, 0));
    if (status >= 0 && memcmp(digest, blob->data + 4, 16)) return !printf("error: the digest differs\n");
    return status >= 0;
}

int main(void) {
    Object *validator;
    unsigned header[7];
    int seen = 0, refused = 0;
#ifdef _WIN32
    _setmode(0, /* binary */ 0x8000);
#endif
    if (DxcCreateInstance(&VALIDATOR, &I_VALIDATOR, &validator) < 0) exit(2);
    for (; fill((char *)header, sizeof header); seen++) {
        Blob blob = {blob_methods, 0, header[6]};
        if (blob.size < sizeof header || !(blob.data = malloc(blob.size))) exit(2);
        memcpy(blob.data, header, sizeof header);
        if (!fill(blob.data + sizeof header, blob.size - sizeof header)) exit(2);
        refused += !accepts(validator, &blob);
    }
    exit(seen ? refused > 0 : 2);
}
