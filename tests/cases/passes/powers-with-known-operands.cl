/*!
[config]
name: powers with known operands
clc_version_min: 12
dimensions: 1
global_size: 10 0 0
[test]
name: a simplified power agrees with the general one, at special values too
kernel_name: k
arg_in: 1 buffer float[10] 0 -0.0 inf -inf nan 1 -1 4 -4 0.25
arg_in: 2 buffer float[10] 0.5 -0.5 0 1 2 -1 3 4 -2 inf
arg_in: 3 buffer int[4] 2 -2 -3 2147483647
arg_out: 0 buffer int[10] repeat 0
!*/
// Exercises: what the optimiser makes of pow, powr and rootn when it knows something of an operand.
// The buffers hide the same operands from it. Each bit of the result is one disagreement.
int differ(float a, float b) {
    if (isnan(a) || isnan(b))
        return isnan(a) != isnan(b);
    return signbit(a) != signbit(b) || (a != b && !(fabs(a - b) <= 1e-5f * fmin(fabs(a), fabs(b))));
}

float hidden(float x) {
    volatile float copy = x;
    return copy;
}

kernel void k(global int *out, global const float *bases, global const float *y, global const int *n) {
    float x = bases[get_global_id(0)];
    int wrong = differ(pow(x, 0.5f), pow(x, y[0])) | differ(pow(x, -0.5f), pow(x, y[1])) << 1
        | differ(powr(x, 0.5f), powr(x, y[0])) << 2 | differ(powr(x, -0.5f), powr(x, y[1])) << 3
        | differ(powr(x, 0.0f), powr(x, y[2])) << 4 | differ(powr(x, 1.0f), powr(x, y[3])) << 5
        | differ(powr(x, 2.0f), powr(x, y[4])) << 6 | differ(powr(x, -1.0f), powr(x, y[5])) << 7
        | differ(rootn(x, 2), rootn(x, n[0])) << 8 | differ(rootn(x, -2), rootn(x, n[1])) << 9;
    float2 pair = pow((float2)x, (float2)(3, 4));
    wrong |= (differ(pair.x, pow(x, y[6])) | differ(pair.y, pow(x, y[7]))) << 10;
    for (int i = 0; i < 4; i++)
        wrong |= differ(pow(x, (float)n[i]), pow(x, hidden(n[i]))) << 11;
    for (int i = 0; i < 10; i++)
        wrong |= differ(pow(fabs(x), bases[i]), pow(hidden(fabs(x)), bases[i])) << 12
            | differ(pow(x * x, y[i]), pow(hidden(x * x), y[i])) << 13;
    out[get_global_id(0)] = wrong;
}
