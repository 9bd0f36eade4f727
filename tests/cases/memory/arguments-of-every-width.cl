/*!
[config]
name: arguments of every width
clc_version_min: 12
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
[test]
name: arguments of every width
kernel_name: k
arg_in: 1 char -3
arg_in: 2 short -300
arg_in: 3 uchar 200
arg_in: 4 long -5000000000
arg_in: 5 char3 1 2 3
arg_in: 6 float3 4 5 6
arg_in: 7 ushort 65000
arg_out: 0 buffer long[7] -3 -300 200 -5000000000 123 456 65000
!*/
// Exercises: narrow, wide and vector data arguments share words of one block.
kernel void k(global long *out, char a, short b, uchar c, long d, char3 e, float3 f, ushort g) {
    out[0] = a;
    out[1] = b;
    out[2] = c;
    out[3] = d;
    out[4] = e.x * 100 + e.y * 10 + e.z;
    out[5] = f.x * 100 + f.y * 10 + f.z;
    out[6] = g;
}
