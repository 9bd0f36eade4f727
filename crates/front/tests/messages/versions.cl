// case: -cl-std=CL1.1
static int a(void); // error: 'static' needs OpenCL C 1.2: compile with -cl-std=CL1.2
#pragma OPENCL EXTENSION cl_clang_storage_class_specifiers : enable
static int b(void) { register int x = 1; return x; }
// case:
void f(int pipe, global half *h) {
    register int r; // error: does not have 'register'
    generic int *p; // error: generic address space needs OpenCL C 2.0
    atomic_int counter; // error: 'atomic_int' needs OpenCL C 2.0
    int order = memory_order_relaxed; // error: -cl-std=CL2.0
    ctz(pipe); // error: 'ctz' needs OpenCL C 2.0
    vstore_half(vload_half(0, h), 1, h);
    half4 vector;
    half scalar; // error: #pragma OPENCL EXTENSION cl_khr_fp16 : enable
}
void g(read_write image2d_t image); // error: read_write image needs OpenCL C 2.0
#pragma OPENCL EXTENSION cl_made_up : enable // warning: 'cl_made_up' is not supported
#pragma OPENCL FP_CONTRACT MAYBE // warning: is not understood
// case:
float f(global half *h) { return *h; } // error: reading a value of type 'half'
// case: -fp64=0 -fp16=0
double a; // error: -fp64=0
void f(float4 v) {
    double2 d; // error: needs cl_khr_fp64
    half h; // error: -fp16=0
    v = v * 2.0 + sqrt(2);
    convert_double4(v); // error: needs cl_khr_fp64
}
// case: -cl-single-precision-constant
_Static_assert(sizeof 1.0 == 4, "a float");
// case: -cl-std=CL2.0
kernel void a(read_only pipe int p) {} // error: 'pipe' is not supported on the vulkan target
kernel void b(global atomic_int *p) {
    queue_t queue; // error: not supported on the vulkan target
    *p = 1; // error: use atomic_load, atomic_store
    atomic_int own = ATOMIC_VAR_INIT(1); // error: use atomic_init
    int value = *p;
}
// case: -cl-std=CL3.0 -enable-feature-macros=__opencl_c_images
global int counter; // error: -enable-feature-macros=__opencl_c_program_scope_global_variables
void f(generic int *p); // error: needs __opencl_c_generic_address_space
// case: -cl-std=CL2.0 -target opencl
kernel void k(read_only pipe int in, write_only pipe int out) {
    int packet;
    if (read_pipe(in, &packet) == 0) write_pipe(out, &packet);
}
