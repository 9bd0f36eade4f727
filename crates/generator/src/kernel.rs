//! The kernel, its arguments and its launch.
//!
//! Each work-item owns a block of one pair of buffers, and a column of another. The two of a pair may be separate,
//! the same buffer, or one may be a later part of the other: what a work-item owns of one may then overlap what it
//! owns of the other, but never what its neighbour owns.

use crate::PREFIX;
use crate::generator::Generator;
use crate::outline::{optional, statement};
use crate::place::{HOLE, Place};
use crate::types::{Class, INT, Number, Pointer, Space, Type, UINT};

/// The atomic operation on each shared counter.
pub const COUNTERS: [&str; 6] = ["add", "xor", "or", "and", "min", "max"];
/// In bytes, what OpenCL asks of the start of a sub-buffer.
const PART_ALIGNMENT: u32 = 128;
/// In bytes, the length of a work-item's block. Blocks are `PART_ALIGNMENT` apart.
const BLOCK: u32 = 64;

#[derive(Default)]
struct Interface {
    items: u32,
    parameters: Vec<String>,
    /// Lines of the test.
    launch: String,
    /// The kernel's first statements, and its last.
    prologue: String,
    epilogue: String,
}

impl Interface {
    /// Gives the argument's index.
    fn argument(&mut self, parameter: String, value: &str) -> usize {
        self.launch += &format!("arg_in: {} {value}\n", self.parameters.len());
        self.parameters.push(parameter);
        self.parameters.len() - 1
    }
}

impl Generator {
    /// The marked source, and the lines of its test.
    pub fn program(mut self) -> (String, String) {
        let mut interface = Interface::default();
        let attribute = self.range(&mut interface);
        let items = interface.items;
        self.buffer(&mut interface, "out", UINT, items, "");
        self.inputs(&mut interface);
        self.blocks(&mut interface);
        self.columns(&mut interface);
        self.local_memory(&mut interface);
        self.shared_counters(&mut interface);

        self.at.uniform = self.features.barriers > 0;
        if !self.at.uniform {
            self.at.exits.push("{ out[gid] = ~hash; return; }".into());
        }
        let mut body = self.variables();
        while self.budget > 0 {
            body += &self.statement();
        }
        body += &self.observe_since(0, 16);
        let Interface { parameters, launch, prologue, epilogue, .. } = interface;
        let head = format!("{attribute}kernel void {PREFIX}main({})", parameters.join(", "));
        let code = format!(
            "{}{head} {{\nuint hash = 1;\n{prologue}{body}{epilogue}out[gid] = hash;\n}}\n",
            self.declarations
        );
        (code, launch)
    }

    /// Declares `gid` and `lid`, which number the work-items from 0. Gives the kernel's attribute.
    fn range(&mut self, interface: &mut Interface) -> String {
        let (x, y) =
            self.pick(&[(1, 1), (2, 1), (3, 1), (4, 1), (4, 1), (8, 1), (8, 1), (16, 1), (2, 2), (4, 3)]);
        let (groups, offset) = (self.pick(&[1, 2, 2, 4]).min(32 / (x * y)), self.pick(&[0, 0, 0, 5]));
        self.group_size = x * y;
        interface.items = x * y * groups;
        interface.launch = format!(
            "dimensions: {}\nglobal_size: {} {y} 1\nlocal_size: {x} {y} 1\nglobal_offset: {offset} 0 0\n",
            y.min(2),
            x * groups
        );
        let ty = self.pick(&["int", "int", "uint", "size_t"]);
        let (lid, gid) = match (y, offset) {
            (1, 0) => ("get_local_id(0)", "get_global_id(0)".into()),
            (1, _) => ("get_local_id(0)", "get_global_id(0) - get_global_offset(0)".into()),
            _ => (
                "get_local_id(1) * get_local_size(0) + get_local_id(0)",
                format!("get_group_id(0) * {} + lid", x * y),
            ),
        };
        interface.prologue = format!("const {ty} lid = {lid}, gid = {gid};\n");
        let attribute = optional(&format!("__attribute__((reqd_work_group_size({x}, {y}, 1)))\n"));
        if self.one_in(4) { attribute } else { String::new() }
    }

    /// The lanes of a test's argument.
    fn contents(&mut self, ty: Number, count: u32) -> String {
        let shift = 64 - 8 * ty.bytes;
        let lane = |_| match ty.class {
            Class::Float => self.quarters().to_string(),
            Class::Unsigned => self.bits(ty.bytes).to_string(),
            Class::Signed => ((self.bits(ty.bytes) << shift) as i64 >> shift).to_string(),
        };
        (0..count).map(lane).collect::<Vec<_>>().join(" ")
    }

    fn filled(&mut self, ty: Number, count: u32) -> String {
        format!("buffer {ty}[{count}] repeat {}", self.contents(ty, 37.min(count)))
    }

    /// Adds a buffer that is printed after the launch.
    fn buffer(
        &mut self,
        interface: &mut Interface,
        name: &str,
        ty: Number,
        count: u32,
        qualifier: &str,
    ) -> usize {
        let index = interface.argument(format!("global {ty} *{qualifier}{name}"), &self.filled(ty, count));
        interface.launch += &format!("arg_out: {index} buffer {ty}[{count}] print\n");
        index
    }

    /// Adds two buffers of `bytes` each. The second may start at one of the `offsets` within the first, which is returned.
    fn pair(
        &mut self,
        interface: &mut Interface,
        buffers: [(&str, Number); 2],
        bytes: u32,
        offsets: &[u32],
    ) -> u32 {
        let [(first, first_type), (second, second_type)] = buffers;
        let shareable = first_type == second_type || !(first_type.is_float() || second_type.is_float());
        if !shareable || self.one_in(2) {
            for (name, ty) in buffers {
                let qualifier = self.pick(&["", "", "restrict "]);
                self.buffer(interface, name, ty, bytes / ty.size(), qualifier);
            }
            return 0;
        }
        let offset = self.pick(offsets);
        let whole = self.buffer(interface, first, first_type, (bytes + offset) / first_type.size(), "");
        let part = format!("buffer {second_type}[{}] within {whole} {offset}", bytes / second_type.size());
        interface.argument(format!("global {second_type} *{second}"), &part);
        offset
    }

    /// The type of a buffer's elements. The last lane of a vector of three would hold anything.
    fn element_type(&mut self) -> Number {
        let ty = self.scalar_type();
        ty.with_lanes(if self.one_in(2) { 1 } else { self.lanes().next_power_of_two().min(16 / ty.bytes) })
    }

    /// Numbers, a buffer and a table, all of which are only read.
    fn inputs(&mut self, interface: &mut Interface) {
        interface.argument("const int n".into(), &format!("int {}", self.below(7)));
        interface.argument("const int width".into(), &format!("int {}", interface.items));
        for _ in 0..self.below(3) {
            let (ty, name) = (self.element_type(), self.name("a"));
            interface.argument(format!("{ty} {name}"), &format!("{ty} {}", self.contents(ty, ty.lanes)));
            self.scope.add_variable(&name, ty.into(), Space::Private);
        }

        let (ty, space) = (self.element_type(), self.pick(&[Space::Global, Space::Global, Space::Constant]));
        let pointer = Pointer { space, element: ty.into(), count: 16, writable: false };
        interface.argument(format!("{pointer}in"), &self.filled(ty, 16 + interface.items));
        self.scope.add_memory("(in + gid)", pointer.clone(), ty.size());
        self.scope.add_memory("in", pointer, 16);

        let (table, name) =
            (self.data_type(2).array(self.random.u32(1..6)), self.name(&format!("{PREFIX}table")));
        if let Some(values) = self.constant_initializer(&table).filter(|_| self.one_in(2)) {
            self.declarations += &optional(&format!("constant {} = {values};\n", table.declare(&name)));
            self.scope.add_variable(&name, table, Space::Constant);
        }
    }

    fn blocks(&mut self, interface: &mut Interface) {
        let first = self.element_type();
        let second = if self.one_in(2) { first } else { self.element_type() };
        let bytes = PART_ALIGNMENT * (interface.items + 2);
        let offset = self.pair(interface, [("a", first), ("b", second)], bytes, &[0, PART_ALIGNMENT]);
        // Counted from the start of the first buffer, blocks start at 144 in it, and up to 16 less or 32 more in the second.
        let shift = self.pick(&[0, 0, 16, -16, 32, second.size() as i32]);
        for (name, ty, start) in [("a", first, 144), ("b", second, (144 + shift) as u32 - offset)] {
            let (stride, start_index) = (PART_ALIGNMENT / ty.size(), start / ty.size());
            let pointer = Pointer {
                space: Space::Global,
                element: ty.into(),
                count: BLOCK / ty.size(),
                writable: true,
            };
            let alignment = 1 << start.trailing_zeros().min(4);
            let block = |item: &str| format!("({name} + ({item} * {stride} + {start_index}))");
            self.scope.add_memory(&block("gid"), pointer.clone(), alignment);
            self.shared
                .push((block(&format!("((int)get_group_id(0) * {} + lid)", self.group_size)), pointer));
        }
    }

    fn columns(&mut self, interface: &mut Interface) {
        let (ty, rows) = (self.element_type(), self.random.u32(4..=10));
        let row = interface.items * ty.size();
        let offsets: Vec<_> =
            (0..rows).map(|skipped| skipped * row).filter(|bytes| bytes % PART_ALIGNMENT == 0).collect();
        self.pair(interface, [("c", ty), ("d", ty)], rows * row, &offsets);
        let last = rows - 1;
        for name in ["c", "d"] {
            let (width, row) =
                (self.pick(&["width".into(), interface.items.to_string()]), format!("{HOLE}{rows}{HOLE}"));
            let text = match self.one_in(3) {
                true => format!("({name} + {last} * {width} + gid)[((int){row} - {last}) * {width}]"),
                false => format!("{name}[{row} * {width} + gid]"),
            };
            let (alignment, age) = (Some(ty.size()), self.scope.age());
            self.scope.add(Place {
                text,
                ty: ty.into(),
                space: Space::Global,
                writable: true,
                alignment,
                age,
            });
        }
    }

    /// Arrays, or an argument, of which each work-item owns a slice. Slices of narrow types share words.
    fn local_memory(&mut self, interface: &mut Interface) {
        let arrays = if self.features.barriers > 0 { self.random.u32(1..=2) } else { self.pick(&[0, 0, 1]) };
        for _ in 0..arrays {
            let (ty, name, count) = (self.element_type(), self.name("tile"), self.pick(&[1, 2, 3, 4, 5, 8]));
            let total = count * self.group_size;
            if self.one_in(4) {
                interface.argument(format!("local {ty} *{name}"), &format!("buffer {ty}[{total}] NULL"));
            } else {
                interface.prologue +=
                    &optional(&format!("local {ty} {name}[{total}] __attribute__((aligned(16)));\n"));
            }
            let start = format!("({name} + lid * {count})");
            let (lane, first) = (ty.with_lanes(1), self.below(100));
            interface.prologue +=
                &format!("for (int i = 0; i < {count}; i++) {start}[i] = ({lane})(gid * 3 + i + {first});\n");
            let pointer = Pointer { space: Space::Local, element: Type::from(ty), count, writable: true };
            self.scope.add_memory(&start, pointer.clone(), ty.size());
            self.shared.push((start, pointer));
        }
    }

    fn shared_counters(&mut self, interface: &mut Interface) {
        let count = COUNTERS.len();
        if self.features.atomics == 0 {
            return;
        }
        self.buffer(interface, "counters", INT, count as u32, "");
        self.counters.push("counters");
        if self.features.barriers > 0 {
            let (each, barrier) =
                (format!("for (int i = 0; i < {count}; i++)"), "barrier(CLK_LOCAL_MEM_FENCE);");
            interface.prologue += &format!(
                "local int totals[{count}];\nif (lid == 0) {each} totals[i] = 1000 * i;\n{barrier}\n"
            );
            interface.epilogue += &statement(&format!("{barrier}\n{each} hash = hash * 33 + totals[i];\n"));
            self.counters.push("totals");
        }
    }
}
