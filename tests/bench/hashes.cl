// Chains of hashcat's compression functions, as in its slow hashes. Its own kernels need its whole host.

#define XM2S(x) #x
#define M2S(x) XM2S(x)
#define KERNEL_STATIC
#define LOCAL_MEM_TYPE 1
#define VENDOR_ID 2147483648
#define DEVICE_TYPE 4
#define VECT_SIZE 1
#define DGST_R0 0
#define DGST_R1 1
#define DGST_R2 2
#define DGST_R3 3
#define DGST_ELEM 4

#include "inc_vendor.h"
#include "inc_types.h"
#include "inc_platform.cl"
#include "inc_common.cl"
#include M2S(HASH_FILE)

kernel void chain(global WORD *out, global const u32 *seeds, int rounds) {
    WORD digest[8] = {0};
    u32 w[32];
    for (int i = 0; i < 32; i++) w[i] = seeds[get_global_id(0)] * (2 * i + 1);
    for (int round = 0; round < rounds; round++) {
#if BLOCK_WORDS == 32
        TRANSFORM(w, w + 4, w + 8, w + 12, w + 16, w + 20, w + 24, w + 28, digest);
#else
        TRANSFORM(w, w + 4, w + 8, w + 12, digest);
#endif
        for (int i = 0; i < 4; i++) w[i] = digest[i];
    }
    out[get_global_id(0)] = digest[0] ^ digest[3];
}
