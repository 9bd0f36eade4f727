// Kernels bound by the math library, in the type REAL.

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

REAL normal_distribution(REAL x) { return erfc(x * (REAL)-0.70710678118654752) / 2; }

// Black and Scholes's price of a call.
kernel void price(global REAL *calls, global const REAL *prices, global const REAL *strikes, global const REAL *years) {
    size_t i = get_global_id(0);
    const REAL rate = 0.03125f, volatility = 0.375f;
    REAL spread = volatility * sqrt(years[i]);
    REAL d = (log(prices[i] / strikes[i]) + rate * years[i]) / spread + spread / 2;
    calls[i] = prices[i] * normal_distribution(d) - strikes[i] * exp(-rate * years[i]) * normal_distribution(d - spread);
}

// The angle between two places on a sphere, by the haversine formula.
kernel void great_circle(global REAL *angles, global const REAL *from, global const REAL *to) {
    size_t i = get_global_id(0);
    REAL north = sin((to[2 * i] - from[2 * i]) / 2), east = sin((to[2 * i + 1] - from[2 * i + 1]) / 2);
    REAL h = north * north + cos(from[2 * i]) * cos(to[2 * i]) * east * east;
    angles[i] = 2 * asin(sqrt(h));
}

// The potential that `count` charges make at each point of a line.
kernel void potential(global REAL *out, global const REAL *charges, int count) {
    REAL x = get_global_id(0) / (REAL)get_global_size(0), sum = 0;
    for (int i = 0; i < count; i++) {
        REAL along = charges[3 * i] - x, across = charges[3 * i + 1];
        sum += charges[3 * i + 2] / sqrt(along * along + across * across);
    }
    out[get_global_id(0)] = sum;
}
