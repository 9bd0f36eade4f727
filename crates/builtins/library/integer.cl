// Integer functions. Sums are formed in `ugentype`, where they wrap, and each result is cast back
// because narrow operands are promoted to int.

bool __is_signed(gentype x) { return (gentype)-1 < (gentype)0; }

// The largest value of the type, or the smallest if `negative`.
gentype __saturated(gentype x, bool negative) {
    ugentype largest = __is_signed(x) ? (ugentype)-1 >> 1 : (ugentype)-1;
    return (gentype)(negative ? ~largest : largest);
}

ugentype __abs_diff(gentype x, gentype y) { return (ugentype)((ugentype)max(x, y) - (ugentype)min(x, y)); }

// A wrapped sum lies on the wrong side of `x`.
gentype __add_sat(gentype x, gentype y) {
    gentype sum = (gentype)((ugentype)x + (ugentype)y);
    bool falls = y < (gentype)0;
    return (sum < x) != falls ? __saturated(x, falls) : sum;
}

gentype __sub_sat(gentype x, gentype y) {
    gentype difference = (gentype)((ugentype)x - (ugentype)y);
    bool rises = y < (gentype)0;
    return (difference > x) != rises ? __saturated(x, !rises) : difference;
}

// x + y is twice the bits that they share plus the bits that differ.
gentype __hadd(gentype x, gentype y) { return (gentype)((x & y) + ((x ^ y) >> 1)); }
gentype __rhadd(gentype x, gentype y) { return (gentype)((x | y) - ((x ^ y) >> 1)); }

// Forms the result in two words, and saturates unless the high one merely extends the low one.
gentype __mad_sat(gentype x, gentype y, gentype z) {
    ugentype low = (ugentype)((ugentype)x * (ugentype)y + (ugentype)z);
    gentype high = (gentype)(mul_hi(x, y) + (low < (ugentype)z) - (z < (gentype)0));
    gentype extension = (gentype)-((gentype)low < (gentype)0);
    return high == extension ? (gentype)low : __saturated(x, high < (gentype)0);
}

// For devices whose extended multiplication is broken: long multiplication on half words.
gentype __mul_hi(gentype x, gentype y) {
    uint half_width = sizeof(gentype) * 4;
    gentype mask = ((gentype)1 << half_width) - 1;
    gentype x_low = x & mask, x_high = x >> half_width, y_low = y & mask, y_high = y >> half_width;
    gentype first = x_high * y_low + (gentype)((ugentype)x_low * (ugentype)y_low >> half_width);
    gentype second = x_low * y_high + (first & mask);
    return x_high * y_high + (first >> half_width) + (second >> half_width);
}

// A field is moved to the top and then to the bottom. Either shift could be the full width only
// when the field is empty.
ugentype __bitfield_extract_unsigned(gentype base, uint offset, uint count) {
    uint spare = sizeof(gentype) * 8 - count;
    return count == 0 ? (ugentype)0 : (ugentype)((ugentype)((ugentype)base << (spare - offset)) >> spare);
}

igentype __bitfield_extract_signed(gentype base, uint offset, uint count) {
    uint spare = sizeof(gentype) * 8 - count;
    return count == 0 ? (igentype)0 : (igentype)((igentype)((ugentype)base << (spare - offset)) >> spare);
}

gentype __bitfield_insert(gentype base, gentype insert, uint offset, uint count) {
    ugentype mask = (ugentype)((ugentype)-1 >> (sizeof(gentype) * 8 - count) << offset);
    return count == 0 ? base : bitselect(base, (gentype)((ugentype)insert << offset), (gentype)mask);
}
