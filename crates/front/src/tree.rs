//! The checked program: typed expressions, statements, variables and functions, in arenas.
//!
//! Every conversion is a node, scalar constants are already folded, and a node's children come before it.
//! Reading an lvalue is not a node: it is what happens to one that stands where a value is due.

use crate::types::Type;
use spiracl_builtins::{Effects, Family, Overload};
use spiracl_ir::{Inlining, Linkage, RawInstruction, Unroll};
use spiracl_preprocessor::Symbol;
use spiracl_source::Loc;
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut, Range};

/// What a [`List`] can hold.
pub trait Id: Copy {
    fn from_index(index: usize) -> Self;
    fn index(self) -> usize;
}

impl Id for u32 {
    fn from_index(index: usize) -> u32 {
        index as u32
    }

    fn index(self) -> usize {
        self as usize
    }
}

macro_rules! arenas {
    ($($id:ident $item:ident $field:ident $add:ident,)*) => {
        #[derive(Debug, Default)]
        pub struct Tree {
            $(pub $field: Vec<$item>,)*
            /// What function bodies call, in order: functions, work-item builtins and `printf`.
            pub callees: Vec<Callee>,
            /// Each list is its length, and then its items.
            lists: Vec<u32>,
        }
        $(
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
            pub struct $id(NonZeroU32);

            impl Id for $id {
                fn from_index(index: usize) -> $id {
                    $id(NonZeroU32::MIN.saturating_add(index as u32))
                }

                fn index(self) -> usize {
                    self.0.get() as usize - 1
                }
            }

            impl Tree {
                #[inline]
                pub fn $add(&mut self, item: $item) -> $id {
                    self.$field.push(item);
                    $id::from_index(self.$field.len() - 1)
                }
            }

            impl Index<$id> for Tree {
                type Output = $item;

                #[inline]
                fn index(&self, id: $id) -> &$item {
                    &self.$field[id.index()]
                }
            }

            impl IndexMut<$id> for Tree {
                #[inline]
                fn index_mut(&mut self, id: $id) -> &mut $item {
                    &mut self.$field[id.index()]
                }
            }
        )*
    };
}

arenas! {
    ExprId Expr exprs add_expr,
    StmtId Stmt stmts add_stmt,
    LabelId Label labels add_label,
    VariableId Variable variables add_variable,
    FunctionId Function functions add_function,
    DataId Data data add_data,
}

#[derive(Clone, Copy, Debug)]
pub struct List<T>(u32, PhantomData<T>);

/// The sizes of the arenas that an expression fills.
#[derive(Clone, Copy)]
pub struct Mark {
    exprs: usize,
    lists: usize,
    variables: usize,
}

impl Tree {
    pub fn add_list<T: Id>(&mut self, items: &[T]) -> List<T> {
        let start = self.lists.len() as u32;
        self.lists.push(items.len() as u32);
        self.lists.extend(items.iter().map(|item| item.index() as u32));
        List(start, PhantomData)
    }

    pub fn list<T: Id>(
        &self,
        list: List<T>,
    ) -> impl DoubleEndedIterator<Item = T> + ExactSizeIterator + Clone {
        let start = list.0 as usize;
        self.lists[start + 1..][..self.lists[start] as usize].iter().map(|&item| T::from_index(item as usize))
    }

    /// The offsets and values of an [`ExprKind::Aggregate`].
    pub fn entries(&self, list: List<u32>) -> impl ExactSizeIterator<Item = (u32, ExprId)> + Clone {
        let start = list.0 as usize;
        let words = &self.lists[start + 1..][..self.lists[start] as usize];
        words.chunks_exact(2).map(|entry| (entry[0], ExprId::from_index(entry[1] as usize)))
    }

    pub fn mark(&self) -> Mark {
        Mark { exprs: self.exprs.len(), lists: self.lists.len(), variables: self.variables.len() }
    }

    /// Frees the expressions made since `mark`, unless a variable made since then may refer to them.
    pub fn release(&mut self, mark: Mark) {
        if self.variables.len() == mark.variables {
            self.exprs.truncate(mark.exprs);
            self.lists.truncate(mark.lists);
        }
    }

    pub fn constant(&self, id: ExprId) -> Option<u64> {
        match self[id].kind {
            ExprKind::Constant(bits) => Some(bits),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub loc: Loc,
}

const _: () = assert!(size_of::<Expr>() == 24 && size_of::<Stmt>() <= 20);

#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    /// A scalar as `constant::scalar` keeps it, a null pointer or event, a sampler's mask, or `void`.
    Constant(u64),
    Variable(VariableId),
    /// A compound literal in a function: initialises its variable, and is that variable.
    Literal(VariableId),
    /// A function's name, waiting for its arguments.
    Callee(Symbol),
    /// A block's function, and the arguments for what it captures.
    Block(FunctionId, List<ExprId>),

    /// A pointer, and a constant index from it.
    Deref(ExprId, u32),
    /// An aggregate, and a constant offset in it.
    Member(ExprId, u32),
    /// An array, not a pointer, and an index.
    Index(ExprId, ExprId),
    /// A vector, and four bits to name each lane that is chosen.
    Swizzle(ExprId, u64),
    /// A vector, and the index of a lane.
    Lane(ExprId, ExprId),

    /// Also what an array decays to.
    Address(ExprId),
    /// Between scalars, from a scalar to a vector of it, or lane by lane.
    Convert(ExprId),
    Reinterpret(ExprId),
    Unary(UnaryOp, ExprId),
    /// The operands have one type. Comparing scalars gives a `bool`.
    Binary(BinaryOp, ExprId, ExprId),
    /// Adds or subtracts floats, and may fuse with an operand that is a product.
    Contract(BinaryOp, ExprId, ExprId),
    /// Adds an integer to a pointer, or subtracts one.
    Offset(BinaryOp, ExprId, ExprId),
    /// The number of elements between two pointers.
    Distance(ExprId, ExprId),
    /// `&&` or `||` on two `bool`s.
    Logical(BinaryOp, ExprId, ExprId),
    /// The condition is a `bool`, or a vector whose top bits choose.
    Conditional(ExprId, ExprId, ExprId),
    /// `a ?: b`
    Otherwise(ExprId, ExprId),
    Comma(ExprId, ExprId),
    Assign(ExprId, ExprId),
    /// A compound assignment, increment or decrement. It computes in the type of `value`, unless on a
    /// pointer.
    Update {
        op: BinaryOp,
        target: ExprId,
        value: ExprId,
        gives_old: bool,
        contract: bool,
    },

    Call(FunctionId, List<ExprId>),
    Builtin(Overload, List<ExprId>),
    Intrinsic(Intrinsic, List<ExprId>),
    /// A vector from scalars and smaller vectors.
    Vector(List<ExprId>),
    /// A braced initialiser: pairs of an offset and a value, of which later ones win. The rest is zero.
    Aggregate(List<u32>),
    /// A statement expression: a compound statement whose last item may give the value.
    Statements(StmtId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Negate,
    Complement,
    /// On a `bool` or a vector.
    Not,
    ByteSwap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    And,
    Or,
    Xor,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    LogicalAnd,
    LogicalOr,
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge)
    }

    pub fn is_logical(self) -> bool {
        matches!(self, Self::LogicalAnd | Self::LogicalOr)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    Unreachable,
    /// Destination, source and size. The ranges may overlap only if `overlapping`.
    Copy {
        overlapping: bool,
    },
    /// Destination, byte and size.
    Fill,
    /// Two vectors, then a constant index into both for each lane.
    Shuffle,
    /// Two operands in the type of the result, and a pointer to that. Gives whether it overflowed.
    Overflow(BinaryOp),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    Function(FunctionId),
    Builtin(Overload),
}

#[derive(Clone, Copy, Debug)]
pub enum Stmt {
    Empty,
    Expr(ExprId),
    /// Runs the initialiser of an automatic variable.
    Initialize(VariableId),
    /// Labels and cases are items of the body, before what they label.
    Compound {
        variables: List<VariableId>,
        body: List<StmtId>,
    },
    If {
        condition: ExprId,
        then: StmtId,
        otherwise: Option<StmtId>,
    },
    Loop {
        condition: Option<ExprId>,
        step: Option<ExprId>,
        body: StmtId,
        tests_first: bool,
        unroll: Unroll,
    },
    /// The body is a compound statement. `plain` says that it holds no label, and no case but as its own
    /// items.
    Switch {
        selector: ExprId,
        body: StmtId,
        cases: List<LabelId>,
        plain: bool,
    },
    Label(LabelId),
    Goto(LabelId),
    Break,
    Continue,
    Return(Option<ExprId>),
}

#[derive(Clone, Copy, Debug)]
pub enum Label {
    Named {
        first_goto: Option<StmtId>,
    },
    /// The lowest and highest values, in the selector's type.
    Case(u64, u64),
    Default,
}

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    /// Empty for a string, a compound literal or a copy that a block captures.
    pub name: Symbol,
    /// Has an address space.
    pub ty: Type,
    pub align: u32,
    pub storage: Storage,
    /// The value of a scalar that has a constant one for good.
    pub constant: Option<u64>,
    /// It is assigned to, or its address is taken.
    pub may_change: bool,
    /// A jump may pass its declaration.
    pub bypassed: bool,
    pub loc: Loc,
}

impl Variable {
    pub fn new(name: Symbol, ty: Type, align: u32, storage: Storage, loc: Loc) -> Variable {
        Variable { name, ty, align, storage, constant: None, may_change: false, bypassed: false, loc }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Storage {
    Parameter,
    /// With its initialiser.
    Automatic(Option<ExprId>),
    /// With its initialiser. It is not `defined` while only declared `extern`.
    Static {
        data: Option<DataId>,
        linkage: Linkage,
        defined: bool,
    },
}

/// The value of a constant initialiser.
#[derive(Clone, Debug, Default)]
pub struct Data {
    /// The first bytes. The rest are zero.
    pub bytes: Vec<u8>,
    pub pointers: Pointers,
}

/// Offsets that hold pointers, in order, each with a variable and an offset from it.
pub type Pointers = Vec<(u32, VariableId, i64)>;

#[derive(Debug)]
pub struct Function {
    pub name: Symbol,
    /// An index among the signatures.
    pub signature: u32,
    pub linkage: Linkage,
    pub inlining: Inlining,
    pub overloadable: bool,
    /// Declared before it with the same name.
    pub sibling: Option<FunctionId>,
    /// The builtins of the same name, which calls also consider.
    pub family: Option<Family>,
    pub kernel: Option<Box<KernelAttributes>>,
    /// In a block: the parameters, before its own, that hold what it captures.
    pub captures: Option<List<VariableId>>,
    pub definition: Definition,
    pub loc: Loc,
}

#[derive(Debug)]
pub enum Definition {
    Missing,
    /// Its body is being read, or had errors.
    Begun,
    Body(Body),
    Raw(Box<RawInstruction>, Effects),
    /// The text of a library function's body, not yet parsed, and the type that `gentype` stands for.
    Deferred(&'static str, Option<Type>),
}

#[derive(Clone, Debug)]
pub struct Body {
    pub statement: StmtId,
    /// The indices of its variables, with the parameters first.
    pub variables: Range<usize>,
    pub labels: Range<usize>,
    /// The indices of what it calls.
    pub callees: Range<usize>,
    /// It has a jump that is not the exit of a construct.
    pub has_gotos: bool,
}

#[derive(Clone, Debug, Default)]
pub struct KernelAttributes {
    pub required_group_size: Option<[u32; 3]>,
    pub group_size_hint: Option<[u32; 3]>,
    pub required_subgroup_size: Option<u32>,
    pub vector_type_hint: Option<Type>,
    /// Each as `CL_KERNEL_ATTRIBUTES` spells it.
    pub spellings: Vec<String>,
}
