//! Functions that move data: vector loads and stores, async copies, address spaces, `printf`, pipes
//! and device-side enqueue.

use super::notation::*;
use crate::Extension::{DeviceEnqueue, GenericAddressSpace, Pipes};
use crate::Lowering::{Load, Store, Unsupported};
use crate::{Access, Layout, Pointee, Pointer};

const WIDE_FLOATS: Types = Types::of(&[Scalar::Float, Scalar::Double]).at(EVERY_WIDTH);

const GLOBAL: Spaces = Spaces::of(&[Space::Global]);
const LOCAL: Spaces = Spaces::of(&[Space::Local]);
const GENERIC: Spaces = Spaces::of(&[Space::Generic]);

const TO_HALF: Target = Target::Fixed(Pointee::Number(Scalar::Half, 1));
const TO_VOID: Target = Target::Fixed(Pointee::Void);
const TO_CHAR: Target = Target::Fixed(Pointee::Number(Scalar::Char, 1));

const ANYTHING: Pattern = pointer(TO_VOID, GENERIC);
const READ_ONLY: Pattern = const_pointer(TO_VOID, GENERIC);
const FORMAT: Pattern = const_pointer(TO_CHAR, Spaces::of(&[Space::Constant]));
const EVENT: Pattern = Pattern::Fixed(Ty::Event);
const EVENT_LIST: Pattern =
    pointer(Target::Fixed(Pointee::Event), Spaces::of(&[Space::Private, Space::Generic]));
const READER: Pattern = Pattern::Fixed(Ty::Pipe(Access::ReadOnly));
const WRITER: Pattern = Pattern::Fixed(Ty::Pipe(Access::WriteOnly));
const RESERVATION: Pattern = Pattern::Fixed(Ty::ReserveId);
const QUEUE: Pattern = Pattern::Fixed(Ty::Queue);
const RANGE: Pattern = Pattern::Fixed(Ty::NdRange);
const BLOCK: Pattern = Pattern::Fixed(Ty::Block);
const CLK_EVENT: Pattern = Pattern::Fixed(Ty::ClkEvent);
const WAIT_LIST: Pattern = const_pointer(Target::Fixed(Pointee::ClkEvent), GENERIC);
const NEW_EVENT: Pattern = pointer(Target::Fixed(Pointee::ClkEvent), GENERIC);
const SIZES: Pattern = const_pointer(Target::Fixed(Pointee::Size), Spaces::of(&[Space::Private]));

/// clspv's `vloada_half2` and `vloada_half4` for buffers of `uint` and `uint2`.
const fn load_halves_from_words(words: u8) -> Row {
    let source = const_pointer(Target::Fixed(Pointee::Number(Scalar::UInt, words)), READABLE);
    row("__clspv_vloada_half", SINGLES.at(&[words * 2]), T, &[SIZE, source], Load(Layout::AlignedHalf))
}

const fn copy(name: &str, to: Spaces, from: Spaces, strided: bool) -> Row {
    let (to, from) = (pointer(TO_T, to), const_pointer(TO_T, from));
    let params: &[Pattern] = if strided { &[to, from, SIZE, SIZE, EVENT] } else { &[to, from, SIZE, EVENT] };
    row(name, NUMBERS, EVENT, params, Lowering::AsyncCopy)
}

const fn to_space(name: &str, space: Space) -> Row {
    let result = Ty::Pointer(Pointer { to: Pointee::Void, space, is_const: false, is_volatile: false });
    row(name, PLAIN, Pattern::Fixed(result), &[ANYTHING], Lowering::ToSpace(space))
        .since(200)
        .needs(GenericAddressSpace)
}

const fn pipe(name: &str, result: Pattern, params: &[Pattern]) -> Row {
    row(name, PLAIN, result, params, Unsupported).since(200).needs(Pipes)
}

const fn enqueue(name: &str, result: Pattern, params: &[Pattern]) -> Row {
    row(name, PLAIN, result, params, Unsupported).since(200).needs(DeviceEnqueue)
}

#[rustfmt::skip]
pub const VECTOR_DATA: &[Row] = &[
    row("vload", NUMBERS, T, &[SIZE, const_pointer(TO_S, READABLE)], Load(Layout::Packed)),
    row("vstore", NUMBERS, VOID, &[T, SIZE, pointer(TO_S, WRITABLE)], Store(Layout::Packed)),
    row("vload_half", SINGLES, T, &[SIZE, const_pointer(TO_HALF, READABLE)], Load(Layout::Half)),
    row("vloada_half", SINGLES, T, &[SIZE, const_pointer(TO_HALF, READABLE)], Load(Layout::AlignedHalf)),
    row("vstore_half", WIDE_FLOATS, VOID, &[T, SIZE, pointer(TO_HALF, WRITABLE)], Store(Layout::Half)),
    row("vstorea_half", WIDE_FLOATS, VOID, &[T, SIZE, pointer(TO_HALF, WRITABLE)], Store(Layout::AlignedHalf)),
    load_halves_from_words(1),
    load_halves_from_words(2),
];

#[rustfmt::skip]
pub const ASYNC_COPY: &[Row] = &[
    copy("async_work_group_copy", LOCAL, GLOBAL, false),
    copy("async_work_group_copy", GLOBAL, LOCAL, false),
    copy("async_work_group_strided_copy", LOCAL, GLOBAL, true).since(110),
    copy("async_work_group_strided_copy", GLOBAL, LOCAL, true).since(110),
    row("wait_group_events", PLAIN, VOID, &[INT, EVENT_LIST], Lowering::WaitForCopies),
    row("prefetch", NUMBERS, VOID, &[const_pointer(TO_T, GLOBAL), SIZE], Lowering::Prefetch),
];

#[rustfmt::skip]
pub const ADDRESS_SPACE: &[Row] = &[
    to_space("to_global", Space::Global),
    to_space("to_local", Space::Local),
    to_space("to_private", Space::Private),
    // Any argument converts to the other overload, so offering this one would make calls ambiguous.
    row("get_fence", PLAIN, UINT, &[ANYTHING], Lowering::GetFence).since(200).needs(GenericAddressSpace).internal(),
    row("get_fence", PLAIN, UINT, &[READ_ONLY], Lowering::GetFence).since(200).needs(GenericAddressSpace),
];

#[rustfmt::skip]
pub const PRINTF: &[Row] = &[
    row("printf", PLAIN, INT, &[FORMAT], Lowering::Printf).variadic(),
];

#[rustfmt::skip]
pub const PIPE: &[Row] = &[
    pipe("read_pipe", INT, &[READER, ANYTHING]),
    pipe("read_pipe", INT, &[READER, RESERVATION, UINT, ANYTHING]),
    pipe("write_pipe", INT, &[WRITER, READ_ONLY]),
    pipe("write_pipe", INT, &[WRITER, RESERVATION, UINT, READ_ONLY]),
    pipe("reserve_read_pipe", RESERVATION, &[READER, UINT]),
    pipe("commit_read_pipe", VOID, &[READER, RESERVATION]),
    pipe("reserve_write_pipe", RESERVATION, &[WRITER, UINT]),
    pipe("commit_write_pipe", VOID, &[WRITER, RESERVATION]),
    pipe("work_group_reserve_read_pipe", RESERVATION, &[READER, UINT]),
    pipe("work_group_commit_read_pipe", VOID, &[READER, RESERVATION]),
    pipe("work_group_reserve_write_pipe", RESERVATION, &[WRITER, UINT]),
    pipe("work_group_commit_write_pipe", VOID, &[WRITER, RESERVATION]),
    pipe("sub_group_reserve_read_pipe", RESERVATION, &[READER, UINT]),
    pipe("sub_group_commit_read_pipe", VOID, &[READER, RESERVATION]),
    pipe("sub_group_reserve_write_pipe", RESERVATION, &[WRITER, UINT]),
    pipe("sub_group_commit_write_pipe", VOID, &[WRITER, RESERVATION]),
    pipe("get_pipe_num_packets", UINT, &[READER]),
    pipe("get_pipe_num_packets", UINT, &[WRITER]),
    pipe("get_pipe_max_packets", UINT, &[READER]),
    pipe("get_pipe_max_packets", UINT, &[WRITER]),
    pipe("is_valid_reserve_id", BOOL, &[RESERVATION]),

    // What clang lowers `read_pipe` and `write_pipe` to: the packet's size and alignment come last.
    pipe("__read_pipe_2", INT, &[READER, ANYTHING, UINT, UINT]).internal(),
    pipe("__read_pipe_4", INT, &[READER, RESERVATION, UINT, ANYTHING, UINT, UINT]).internal(),
    pipe("__write_pipe_2", INT, &[WRITER, READ_ONLY, UINT, UINT]).internal(),
    pipe("__write_pipe_4", INT, &[WRITER, RESERVATION, UINT, READ_ONLY, UINT, UINT]).internal(),
];

#[rustfmt::skip]
pub const ENQUEUE: &[Row] = &[
    enqueue("enqueue_kernel", INT, &[QUEUE, INT, RANGE, BLOCK]).variadic(),
    enqueue("enqueue_kernel", INT, &[QUEUE, INT, RANGE, UINT, WAIT_LIST, NEW_EVENT, BLOCK]).variadic(),
    enqueue("enqueue_marker", INT, &[QUEUE, UINT, WAIT_LIST, NEW_EVENT]),
    enqueue("get_default_queue", QUEUE, &[]),
    enqueue("get_kernel_work_group_size", UINT, &[BLOCK]),
    enqueue("get_kernel_preferred_work_group_size_multiple", UINT, &[BLOCK]),
    enqueue("get_kernel_sub_group_count_for_ndrange", UINT, &[RANGE, BLOCK]),
    enqueue("get_kernel_max_sub_group_size_for_ndrange", UINT, &[RANGE, BLOCK]),
    enqueue("ndrange_1D", RANGE, &[SIZE, SIZE, SIZE]).optional(2),
    enqueue("ndrange_2D", RANGE, &[SIZES, SIZES, SIZES]).optional(2),
    enqueue("ndrange_3D", RANGE, &[SIZES, SIZES, SIZES]).optional(2),
    enqueue("create_user_event", CLK_EVENT, &[]),
    enqueue("retain_event", VOID, &[CLK_EVENT]),
    enqueue("release_event", VOID, &[CLK_EVENT]),
    enqueue("is_valid_event", BOOL, &[CLK_EVENT]),
    enqueue("set_user_event_status", VOID, &[CLK_EVENT, INT]),
    enqueue("capture_event_profiling_info", VOID, &[CLK_EVENT, INT, pointer(TO_VOID, GLOBAL)]),
];
