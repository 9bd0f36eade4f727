//! What work-items do together: barriers, and atomics.

use crate::generator::Generator;
use crate::kernel::COUNTERS;
use crate::outline::statement;
use crate::place::HOLE;
use crate::types::{INT, Pointer, Space, UINT};

const BARRIER: &str = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);\n";

impl Generator {
    /// An `int` below `count` that is the same in the whole work-group.
    fn uniform_index(&mut self, count: u32) -> String {
        let argument = if self.at.call_depth == 0 { "n" } else { "get_num_groups(0)" };
        match self.pick(&["", argument, "get_group_id(0)", "get_local_size(0)"]) {
            "" => (count - 1).to_string(),
            value => format!("(int)(({value} + {}) % {count})", self.below(8)),
        }
    }

    /// Reads what another work-item of the group wrote. Only the kernel knows where that is.
    pub(super) fn exchange(&mut self) -> Option<String> {
        let Some((own, pointer)) = self.pick_any(&self.shared.clone()).filter(|_| self.at.call_depth == 0)
        else {
            return Some(BARRIER.into());
        };
        let (ty, name, size) = (pointer.element.number()?, self.name("other"), self.group_size);
        let neighbour = format!("((lid + {}) % {size})", self.index(size + 1, 2));
        let element = self.spell(&format!("[{HOLE}{}{HOLE}]", pointer.count), 1);
        let value = own.replace("lid", &neighbour) + &element;
        let barrier = if pointer.space == Space::Local { "barrier(CLK_LOCAL_MEM_FENCE);\n" } else { BARRIER };
        Some(self.nested(|this| {
            this.scope.add_variable(&name, ty.into(), Space::Private);
            let uses = Self::observe(&name, ty) + &this.simple_statement();
            format!("{{\n{barrier}{ty} {name} = {value};\n{barrier}{uses}}}\n")
        }))
    }

    pub(super) fn group_loop(&mut self) -> Option<String> {
        let (header, counter) = self.loop_header(Self::uniform_index);
        let exit = format!(
            "if ({} == {}) {}\n",
            counter.name,
            self.uniform_index(4),
            self.pick(&["break;", "continue;"])
        );
        let exit = if self.one_in(3) { statement(&exit) } else { String::new() };
        self.nested(|this| {
            this.at.counters.push(counter);
            this.at.loops += 1;
            let (before, exchange) = (this.statement(), statement(&this.exchange()?));
            Some(format!("{header} {{\n{before}{exchange}{exit}{}}}\n", this.statement()))
        })
    }

    pub(super) fn group_branch(&mut self) -> Option<String> {
        let (condition, exchange) = (self.uniform_index(2), statement(&self.exchange()?));
        Some(format!(
            "if ({condition}) {{\n{exchange}{{\n{}}}\n}} else {{\n{}}}\n",
            self.block(),
            self.block()
        ))
    }

    /// On a shared counter, each of which has one operation whose order does not matter. On the work-item's own
    /// memory, any operation, and its result is used.
    pub(super) fn atomic(&mut self) -> Option<String> {
        let ty = self.pick(&[INT, UINT]);
        if self.at.call_depth == 0 && self.one_in(2) {
            let counter = self.below(COUNTERS.len() as u32);
            let (operation, memory) = (COUNTERS[counter as usize], self.pick(&self.counters.clone()));
            return Some(format!("atomic_{operation}({memory} + {counter}, {});\n", self.number(INT, 2)));
        }
        let space = self.pick(&[Space::Global, Space::Local]);
        let address =
            self.pointer(&Pointer { space, element: ty.into(), count: 1, writable: true }, usize::MAX, 1)?;
        let operation =
            self.pick(&["add", "sub", "xchg", "inc", "dec", "cmpxchg", "min", "max", "and", "or", "xor"]);
        let operands = match operation {
            "inc" | "dec" => String::new(),
            "cmpxchg" => format!(", ({ty})({} & 1), {}", self.number(ty, 0), self.number(ty, 1)),
            _ => format!(", {}", self.number(ty, 2)),
        };
        Some(format!("hash += atomic_{operation}({address}{operands});\n"))
    }
}
