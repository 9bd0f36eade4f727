//! Functions: their headers, their blocks, and the names of their values.

use rustc_hash::FxHashMap;

use super::lexer::{Kind, Token};
use super::{Name, Parsed, Parser, fail_at};
use crate::model::{Attributes, Body, Function, Symbol, Type, TypeId, Value};
use crate::read::{FORWARD, Typed};

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key<'a> {
    Number(u32),
    Name(Name<'a>),
}

/// A value or a block of a function.
struct Local {
    /// Absent for a block.
    ty: Option<TypeId>,
    value: Option<Value>,
    /// Where it was first named.
    position: usize,
}

#[derive(Default)]
pub struct Locals<'a> {
    by_name: FxHashMap<Key<'a>, u32>,
    all: Vec<Local>,
    /// What the next value or block without a name is called.
    next_number: u32,
}

impl<'a> Parser<'a> {
    fn key(&self, name: Token<'a>) -> Key<'a> {
        let is_quoted = self.text[name.start..name.end].contains(&b'"');
        let number =
            str::from_utf8(name.text).ok().filter(|_| !is_quoted).and_then(|digits| digits.parse().ok());
        number.map_or_else(|| Key::Name(name.bytes()), Key::Number)
    }

    /// The position of a local among all, which is added if it is new.
    fn local(&mut self, key: Key<'a>, ty: Option<TypeId>, position: usize) -> Parsed<usize> {
        let Locals { by_name, all, .. } = &mut self.locals;
        let index = *by_name.entry(key).or_insert_with(|| {
            all.push(Local { ty, value: None, position });
            all.len() as u32 - 1
        });
        if all[index as usize].ty != ty {
            return fail_at(position, "this name has another type elsewhere");
        }
        Ok(index as usize)
    }

    fn define_local(&mut self, name: Option<Token<'a>>, ty: Option<TypeId>, value: Value) -> Parsed<()> {
        let position = name.unwrap_or(self.token).start;
        let key = name.map_or(Key::Number(self.locals.next_number), |name| self.key(name));
        if let Key::Number(number) = key {
            self.locals.next_number = number.saturating_add(1);
        }
        let index = self.local(key, ty, position)?;
        match self.locals.all[index].value.replace(value) {
            Some(_) => fail_at(position, "this name is defined twice"),
            None => Ok(()),
        }
    }

    fn use_local(&mut self, ty: Option<TypeId>) -> Parsed<Value> {
        let name = self.take(Kind::Local, "the name of a block")?;
        let index = self.local(self.key(name), ty, name.start)?;
        Ok(self.locals.all[index].value.unwrap_or(Value::Inst(FORWARD + index as u32)))
    }

    pub(super) fn value(&mut self, ty: TypeId) -> Parsed<Typed> {
        let value = if self.token.kind == Kind::Local {
            self.use_local(Some(ty))?
        } else {
            self.constant(ty)?.into()
        };
        Ok(Typed { ty, value })
    }

    pub(super) fn typed_value(&mut self) -> Parsed<Typed> {
        let ty = self.ty()?;
        self.value(ty)
    }

    pub(super) fn block(&mut self) -> Parsed<Typed> {
        Ok(Typed { ty: TypeId(0), value: self.use_local(None)? })
    }

    pub(super) fn function(&mut self) -> Parsed<()> {
        let is_defined = self.advance().word() == "define";
        while self.token.kind == Kind::Metadata {
            self.advance();
            self.metadata()?;
        }
        let (prefix, result, name) =
            (self.prefix()?, self.ty()?, self.take(Kind::Global, "the function's name")?);
        let (mut attributes, mut params, mut variadic) = (Attributes::default(), Vec::new(), false);
        self.locals = Locals::default();
        self.expect(b'(')?;
        self.list(b')', |this| {
            variadic = this.eat_word("...");
            if variadic {
                return Ok(());
            }
            let ty = this.ty()?;
            attributes.params.push(this.parameter_attributes()?);
            let name = (this.token.kind == Kind::Local).then(|| this.advance());
            params.push(ty);
            this.define_local(name, Some(ty), Value::Argument(params.len() as u32 - 1))
        })?;
        let mut attachments = Vec::new();
        while !(if is_defined { self.at(b'{') } else { self.starts_entity() }) {
            match self.token.kind {
                Kind::Metadata => {
                    let kind = self.advance().string();
                    attachments.extend(
                        self.metadata()?
                            .and_then(|node| self.a.attachment(node))
                            .map(|node| (kind.into(), node)),
                    );
                }
                _ if matches!(self.token.word(), "personality" | "prefix" | "prologue") => {
                    self.advance();
                    self.typed_constant()?;
                }
                _ => self.attribute(&mut attributes.function)?,
            }
        }
        let body = if is_defined { self.body()? } else { Body::default() };
        if !self.starts_entity() {
            return self.expected("a definition or a declaration");
        }
        let module = &mut self.a.module;
        let function = Function {
            symbol: Symbol {
                linkage: prefix.linkage,
                position: name.start as u32,
                ..Symbol::external(name.string())
            },
            ty: module.types.intern(Type::Function { result, params: params.into(), variadic }),
            convention: prefix.convention,
            attributes: Some(module.attributes.intern(attributes)),
            attachments,
            body,
        };
        module.add_function(function);
        Ok(())
    }

    fn body(&mut self) -> Parsed<Body> {
        let (void, mut starts_block) = (self.a.module.types.intern(Type::Void), true);
        self.expect(b'{')?;
        while !self.at(b'}') {
            if self.eat_word("uselistorder") {
                while !self.at(b'{') {
                    self.skip()?;
                }
                self.skip()?;
                continue;
            }
            if starts_block {
                let label = (self.token.kind == Kind::Label).then(|| self.advance());
                self.define_local(label, None, Value::Block(self.a.body.blocks()))?;
            }
            // A record of debug information.
            while self.token.kind == Kind::Group {
                self.advance();
                self.skip()?;
            }
            let name = (self.token.kind == Kind::Local).then(|| self.advance());
            if name.is_some() {
                self.expect(b'=')?;
            }
            let (position, blocks) = (self.token.start, self.a.body.blocks());
            let result = self.instruction()?;
            self.a.body.positions.resize(self.a.body.insts().len(), position as u32);
            starts_block = self.a.body.blocks() > blocks;
            match name {
                _ if result.ty != void => self.define_local(name, Some(result.ty), result.value)?,
                Some(name) => return fail_at(name.start, "this instruction gives no value to name"),
                None => {}
            }
            self.attachments()?;
        }
        let (end, all) = (self.advance().start, &self.locals.all);
        if let Some(undefined) = all.iter().find(|local| local.value.is_none()) {
            return fail_at(undefined.position, "this name is not defined");
        }
        let resolve = |value| match value {
            Value::Inst(index @ FORWARD..) => Ok(all[(index - FORWARD) as usize].value.unwrap_or(value)),
            _ => Ok(value),
        };
        self.a.finish_body(resolve).or_else(|fault| fail_at(end, fault))
    }

    fn attachments(&mut self) -> Parsed<()> {
        while self.eat(b',') {
            let (kind, node) = (self.take(Kind::Metadata, "metadata")?, self.metadata()?);
            if let Some(node) =
                node.filter(|_| kind.text == b"llvm.loop").and_then(|node| self.a.attachment(node))
            {
                self.a.body.attach("llvm.loop", node);
            }
        }
        Ok(())
    }
}
