//! The meaning of expressions. Each method takes checked operands, applies OpenCL C's rules as clang does,
//! and adds the node for the result, or folds it if its operands are scalar constants.

mod access;
mod call;
mod convert;
mod operator;
mod overload;
mod printf;
mod special;

pub use convert::Use;
pub use special::Special;

use crate::parse::{Parser, Result};
use crate::tree::{Expr, ExprId, ExprKind, Id};
use crate::types::{Kind, Type};
use spiracl_options::Extension;
use spiracl_source::{Diagnostic, Loc};

impl Parser<'_, '_> {
    #[inline]
    pub fn node(&mut self, kind: ExprKind, ty: Type, loc: Loc) -> ExprId {
        self.tree.add_expr(Expr { kind, ty, loc })
    }

    #[inline]
    pub fn constant(&mut self, bits: u64, ty: Type, loc: Loc) -> ExprId {
        self.node(ExprKind::Constant(bits), ty, loc)
    }

    /// Turns an operand that has been folded into the result.
    #[inline]
    fn become_constant(&mut self, id: ExprId, bits: u64, ty: Type) -> ExprId {
        let expr = &mut self.tree[id];
        (expr.kind, expr.ty) = (ExprKind::Constant(bits), ty);
        id
    }

    /// Frees a node that nothing refers to, if it is the newest.
    #[inline]
    fn forget(&mut self, id: ExprId) {
        if id.index() + 1 == self.tree.exprs.len() {
            self.tree.exprs.pop();
        }
    }

    /// The type of the value that an expression gives when it is read.
    #[inline]
    pub fn value_type(&self, id: ExprId) -> Type {
        self.tree[id].ty.unqualified()
    }

    #[inline]
    pub fn require_complete(&mut self, ty: Type, loc: Loc) -> Result {
        if ty.number().is_some() || self.types.is_complete(ty) { Ok(()) } else { self.incomplete(ty, loc) }
    }

    #[cold]
    fn incomplete(&mut self, ty: Type, loc: Loc) -> Result {
        match self.types.kind(ty) {
            Kind::Record(id) => {
                let diagnostic = Diagnostic::error(loc, format!("'{}' is not defined yet", self.show(ty)));
                Err(self.report(diagnostic.with_note(self.types.record(id).loc, "it is declared here")))
            }
            _ => self.fail(loc, format!("the type '{}' has no size", self.show(ty))),
        }
    }

    /// Until its extension is enabled, `half` is only a format for `vload_half` and `vstore_half`.
    #[inline]
    pub fn check_half(&mut self, ty: Type, what: &str, loc: Loc) {
        if ty.is(Type::HALF) && !self.pragmas.half {
            self.half_is_disabled(what, loc);
        }
    }

    #[cold]
    fn half_is_disabled(&mut self, what: &str, loc: Loc) {
        let what = format!("{what} type 'half'");
        if self.require(100, Extension::KhrFp16, &what, loc).is_ok() {
            let help =
                "add '#pragma OPENCL EXTENSION cl_khr_fp16 : enable', or use vload_half and vstore_half";
            self.report(
                Diagnostic::error(loc, format!("{what} needs cl_khr_fp16 to be enabled")).with_help(help),
            );
            // One missing pragma is one error.
            self.pragmas.half = true;
        }
    }
}
