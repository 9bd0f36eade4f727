// Work-group collectives. `id` is the linear local id. Each function ends with a barrier, after which
// the next may reuse `scratch`.

enum { __COMBINE_ADD, __COMBINE_MIN, __COMBINE_MAX, __COMBINE_MUL, __COMBINE_AND, __COMBINE_OR };
enum { __REDUCE, __INCLUSIVE_SCAN, __EXCLUSIVE_SCAN };
enum { __LOCAL_FENCE = 1 };

gentype __work_group_broadcast(gentype x, local gentype *scratch, uint id, uint source) {
    if (id == source) *scratch = x;
    barrier(__LOCAL_FENCE);
    gentype result = *scratch;
    barrier(__LOCAL_FENCE);
    return result;
}

// Gives `verdict` if any work-item is decisive, and otherwise its negation.
int __work_group_vote(int decisive, int verdict, local int *scratch, uint id) {
    if (id == 0) *scratch = !verdict;
    barrier(__LOCAL_FENCE);
    if (decisive) atomic_xchg(scratch, verdict);
    barrier(__LOCAL_FENCE);
    int result = *scratch;
    barrier(__LOCAL_FENCE);
    return result;
}

gentype __combine(gentype x, gentype y, uint combine) {
    if (combine == __COMBINE_ADD) return x + y;
    if (combine == __COMBINE_MIN) return min(x, y);
    if (combine == __COMBINE_MAX) return max(x, y);
    if (combine == __COMBINE_MUL) return x * y;
    // Only words are combined by their bits.
    uint a = x, b = y;
    return combine == __COMBINE_AND ? a & b : combine == __COMBINE_OR ? a | b : a ^ b;
}

// Takes `slots` work-items at a time, so that any size of group fits. Within a turn, each step adds
// the sum that ends twice as far back as the last.
gentype __work_group_scan(gentype x, gentype identity, local gentype *scratch, uint slots, uint id, uint size,
                          uint kind, uint combine) {
    gentype carry = identity, result = identity;
    for (uint first = 0; first < size; first += slots) {
        uint count = min(size - first, slots), slot = id - first;
        bool takes_part = slot < count;
        gentype sum = slot == 0 ? __combine(carry, x, combine) : x;
        if (takes_part) scratch[slot] = sum;
        barrier(__LOCAL_FENCE);
        for (uint reach = 1; reach < count; reach *= 2) {
            if (takes_part && slot >= reach) sum = __combine(scratch[slot - reach], sum, combine);
            barrier(__LOCAL_FENCE);
            if (takes_part) scratch[slot] = sum;
            barrier(__LOCAL_FENCE);
        }
        if (takes_part) result = kind == __INCLUSIVE_SCAN ? sum : slot == 0 ? carry : scratch[slot - 1];
        carry = scratch[count - 1];
        barrier(__LOCAL_FENCE);
    }
    return kind == __REDUCE ? carry : result;
}

// The same reduction in two barriers. Scans cannot do this: Vulkan does not say that a sub-group's
// work-items are consecutive.
gentype __work_group_reduce(gentype x, gentype identity, local gentype *scratch, uint slots, uint id, uint size,
                            uint kind, uint combine) {
    uint parts = get_num_sub_groups();
    if (parts > slots) return __work_group_scan(x, identity, scratch, slots, id, size, kind, combine);
    gentype part = combine == __COMBINE_ADD ? sub_group_reduce_add(x)
                 : combine == __COMBINE_MIN ? sub_group_reduce_min(x)
                                            : sub_group_reduce_max(x);
    if (sub_group_elect()) scratch[get_sub_group_id()] = part;
    barrier(__LOCAL_FENCE);
    gentype total = scratch[0];
    for (uint next = 1; next < parts; next++) total = __combine(total, scratch[next], combine);
    barrier(__LOCAL_FENCE);
    return total;
}
