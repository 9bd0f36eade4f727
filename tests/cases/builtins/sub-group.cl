/*!
[config]
name: sub-group functions
clc_version_min: 20
require_device_extensions: cl_khr_subgroups cl_khr_fp64
# The width is the device's choice, so each kernel gives a bit for each identity that fails.
global_size: 70 0 0
local_size: 70 0 0

[test]
name: sizes, with a last sub-group that is not full
kernel_name: sizes
arg_out: 0 buffer uint[70] repeat 0

[test]
name: reductions and scans
kernel_name: sums
arg_out: 0 buffer uint[70] repeat 0

[test]
name: broadcasts, shuffles and rotations
kernel_name: moves
global_size: 128 0 0
local_size: 128 0 0
arg_out: 0 buffer uint[128] repeat 0

[test]
name: ballots and masks
kernel_name: ballots
arg_out: 0 buffer uint[70] repeat 0
!*/
#define BEGIN uint id = get_sub_group_local_id(), size = get_sub_group_size(), failed = 0, bit = 1
#define CHECK(holds) failed |= (holds) ? 0 : bit, bit *= 2
#define END out[get_global_id(0)] = failed

kernel void sizes(global uint *out) {
    BEGIN;
    uint width = get_max_sub_group_size();
    CHECK(sub_group_reduce_add(1u) == size);
    CHECK(get_num_sub_groups() == (70 + width - 1) / width);
    CHECK(get_enqueued_num_sub_groups() == get_num_sub_groups());
    CHECK(work_group_reduce_max(get_sub_group_id()) == get_num_sub_groups() - 1);
    CHECK((sub_group_elect() != 0) == (id == 0));
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    END;
}

kernel void sums(global uint *out) {
    BEGIN;
    CHECK(sub_group_scan_inclusive_add(id) == id * (id + 1) / 2);
    CHECK(sub_group_scan_exclusive_add(0.5f) == id * 0.5f);
    CHECK(sub_group_reduce_min(-(long)id << 32) == -(long)(size - 1) << 32);
    CHECK(sub_group_scan_exclusive_max((char)-5) == (id ? -5 : CHAR_MIN));
    CHECK(sub_group_scan_exclusive_min((short)5) == (id ? 5 : SHRT_MAX));
    CHECK(sub_group_scan_exclusive_min((uchar)5) == (id ? 5 : UCHAR_MAX));
    CHECK(sub_group_all(id + 2) != 0);
    CHECK(sub_group_all(id) == 0);
    CHECK(sub_group_any(id == size - 1) != 0);
    CHECK(sub_group_non_uniform_all_equal(size) != 0);
    CHECK(sub_group_non_uniform_scan_inclusive_logical_xor(id + 2) == !(id & 1));
    CHECK(sub_group_clustered_reduce_add(id, 2) == (id | 1) * 2 - 1);
    if (id % 2) CHECK(sub_group_non_uniform_scan_inclusive_mul(-1) == (id % 4 == 1 ? -1 : 1));
    END;
}

kernel void moves(global uint *out) {
    BEGIN;
    CHECK(sub_group_broadcast(id + 0.25, 1) == 1.25);
    CHECK(all(sub_group_broadcast((char3)(id, -id, 7), size - 1) == (char3)(size - 1, 1 - size, 7)));
    CHECK(sub_group_shuffle((ulong)id << 40 | 5, size - 1 - id) == ((ulong)(size - 1 - id) << 40 | 5));
    CHECK(sub_group_shuffle_xor((short)id, 3) == (id ^ 3));
    uint up = sub_group_shuffle_up(id, 1), down = sub_group_shuffle_down(id, 1);
    CHECK(id == 0 || up == id - 1);
    CHECK(id == size - 1 || down == id + 1);
    CHECK(sub_group_rotate(id, 3) == (id + 3) % size);
    CHECK(sub_group_clustered_rotate(id, 1, 4) == id / 4 * 4 + (id + 1) % 4);
    if (id > 1) CHECK(sub_group_broadcast_first(id) == 2);
    END;
}

uint ones(uint4 mask) {
    uint4 counts = popcount(mask);
    return counts.x + counts.y + counts.z + counts.w;
}

kernel void ballots(global uint *out) {
    BEGIN;
    uint4 odd = sub_group_ballot(id & 1);
    CHECK(sub_group_ballot_bit_count(odd) == size / 2);
    CHECK(sub_group_ballot_inclusive_scan(odd) == (id + 1) / 2);
    CHECK(sub_group_ballot_exclusive_scan(odd) == id / 2);
    CHECK((sub_group_inverse_ballot(odd) != 0) == (id & 1));
    CHECK(sub_group_ballot_bit_extract(odd, 1) != 0);
    CHECK(sub_group_ballot_find_lsb(odd) == 1);
    CHECK(sub_group_ballot_find_msb(odd) == size - 1);
    CHECK(ones(get_sub_group_eq_mask()) == 1);
    CHECK(sub_group_ballot_find_lsb(get_sub_group_eq_mask()) == id);
    CHECK(ones(get_sub_group_lt_mask()) == id);
    CHECK(ones(get_sub_group_le_mask()) == id + 1);
    CHECK(ones(get_sub_group_ge_mask()) == get_max_sub_group_size() - id);
    CHECK(all((get_sub_group_gt_mask() ^ get_sub_group_ge_mask()) == get_sub_group_eq_mask()));
    END;
}
