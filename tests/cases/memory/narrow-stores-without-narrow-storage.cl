/*!
[config]
name: narrow stores without narrow storage
clc_version_min: 12
build_options: -no-8bit-storage=ssbo -no-16bit-storage=ssbo -int8=0
dimensions: 1
global_size: 6 0 0
local_size: 6 0 0
[test]
name: narrow stores without narrow storage
kernel_name: k
arg_in: 0 buffer uchar[8] 250 251 252 253 254 255 0 9
arg_in: 1 buffer ushort[8] 7 0 0 0 0 0 0 9
arg_in: 2 char 3
arg_out: 0 buffer uchar[8] 250 254 255 0 1 2 3 9
arg_out: 1 buffer ushort[8] 7 50807 51007 7 207 407 607 9
!*/
// Exercises: neighbours store bytes and shorts into buffers that can hold only words.
kernel void k(global uchar *bytes, global ushort *shorts, char step) {
    size_t g = get_global_id(0);
    bytes[g + 1] += step;
    shorts[g + 1] = bytes[g + 1] * 200 + shorts[0];
}
