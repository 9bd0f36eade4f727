//! The builtin library, compiled an item at a time.
//!
//! The library is one program that is never read whole. When a name is first looked up, the parser sets aside
//! what it was reading and reads the items of that name at file scope: all of a table, an enum or a typedef,
//! but only the head of a function, whose body waits until IR is wanted for it. A template's head is read
//! once for each type that a call gives it.

use crate::dialect::Dialect;
use crate::lower::{Linker, Source};
use crate::parse::{Input, Parser, Reported, Result};
use crate::scope::Entity;
use crate::tree::{Callee, Definition, ExprId, ExprKind, Function, FunctionId, Id};
use crate::types::Type;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spiracl_builtins::library::{Item, items};
use spiracl_builtins::{Scalar, Ty};
use spiracl_ir::Module;
use spiracl_options::{FloatWidths, Options};
use spiracl_preprocessor::{Interner, Symbol, Token, TokenKind, lex};
use spiracl_source::{Diagnostic, Diagnostics, Loc, Severity};

/// Compiles library functions into one module, whose functions and globals must keep their numbers meanwhile.
pub struct Library {
    settings: Settings,
    /// Made by the first call, since many programs need none.
    state: Option<Box<(Parser<'static, 'static>, Linker)>>,
}

/// What the library's predefined constants tell it.
#[derive(Clone, Copy)]
struct Settings {
    fused: [FloatWidths; 2],
    ieee_divide_sqrt: FloatWidths,
    flush_denormals: bool,
    finite: bool,
    relaxed: bool,
    correctly_rounded: bool,
}

pub struct LibraryInput {
    pub names: Interner,
    pub diagnostics: Diagnostics,
    settings: Settings,
    /// What `gentype` stands for in the item that is being read.
    gentype: Option<Type>,
    instances: FxHashMap<(Item, Scalar), FunctionId>,
}

#[derive(Clone, Copy, Debug)]
pub enum Generic {
    Type(Variant),
    Reinterpret(Variant),
    FractionBits,
    Bias,
    FusedFma,
    IeeeDivideSqrt,
}

#[derive(Clone, Copy, Debug)]
pub enum Variant {
    Same,
    Signed,
    Unsigned,
}

impl Library {
    pub fn new(options: &Options) -> Library {
        let settings = Settings {
            fused: [options.device.fused_fma, options.device.khr_fma],
            ieee_divide_sqrt: options.device.ieee_divide_sqrt,
            flush_denormals: options.may_flush_denormals(),
            finite: options.math.finite_only(),
            relaxed: options.math.relaxed(),
            correctly_rounded: options.math.correctly_rounded_divide_sqrt,
        };
        Library { settings, state: None }
    }
}

impl spiracl_ir::Library for Library {
    fn link(
        &mut self,
        module: &mut Module,
        name: &str,
        arguments: &[Ty],
    ) -> std::result::Result<Option<spiracl_ir::FunctionId>, Diagnostic> {
        if items(name).is_empty() {
            return Ok(None);
        }
        let (parser, linker) = &mut **self.state.get_or_insert_with(|| {
            let input = Input::Library(Box::new(LibraryInput {
                names: Interner::new(),
                diagnostics: Diagnostics::default(),
                settings: self.settings,
                gentype: None,
                instances: FxHashMap::default(),
            }));
            let parser = Parser::new(input, Dialect::of_library(), module.pointer_bits);
            Box::new((parser, Linker::for_library()))
        });
        let function = parser.find(name, arguments).ok().flatten();
        let linked = function.map(|function| linker.function(Source::of(parser), module, function));
        let mut culprit = name.to_owned();
        while !parser.input.diagnostics().has_errors()
            && let Some(function) = linker.next_pending()
        {
            match parser.read_body(function) {
                Ok(()) => linker.define(Source::of(parser), module, function),
                Err(Reported) => culprit = parser.spell(parser.tree[function].name).into(),
            }
        }
        let errors = parser.input.diagnostics().iter().filter(|message| message.severity == Severity::Error);
        match errors.chain(&linker.errors).next() {
            None => Ok(linked),
            Some(error) => {
                let message = format!("in the builtin library's '{culprit}': {}", error.message);
                Err(Diagnostic { message, ..error.clone() })
            }
        }
    }
}

/// A function's head and its body. Any other item is all head.
fn split(item: &Item) -> (&'static str, &'static str) {
    let text = item.text();
    text.split_at(text.find('{').filter(|_| text.ends_with('}')).unwrap_or(text.len()))
}

impl Parser<'_, '_> {
    fn library(&mut self) -> &mut LibraryInput {
        match &mut self.input {
            Input::Library(library) => library,
            Input::Program(_) => unreachable!("only the library's parser reads its items"),
        }
    }

    fn lex(&mut self, text: &str) -> Vec<Token> {
        let mut tokens = Vec::with_capacity(text.len() / 2);
        lex(text, &mut self.library().names, &mut tokens);
        tokens
    }

    /// Sets aside what is being read, to `parse` other tokens at file scope.
    fn read<T>(
        &mut self,
        tokens: Vec<Token>,
        gentype: Option<Type>,
        parse: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let gentype = std::mem::replace(&mut self.library().gentype, gentype);
        let (function, blocks) = (self.function.take(), self.scopes.suspend());
        let result = self.with_tokens(tokens, parse);
        self.scopes.resume(blocks);
        (self.function, self.library().gentype) = (function, gentype);
        result
    }

    /// Reads an item, and gives the function that it declares, if it does.
    fn read_item(
        &mut self,
        item: &Item,
        mut head: Vec<Token>,
        gentype: Option<Type>,
    ) -> Result<Option<FunctionId>> {
        let (body, count) = (split(item).1, self.tree.functions.len());
        if !body.is_empty() {
            head.push(Token::new(TokenKind::Semicolon, Symbol::EMPTY, Loc::NONE));
        }
        self.read(head, gentype, Self::declaration)?;
        let function = self.tree.functions.len().checked_sub(1).filter(|&last| last >= count);
        let function = function.map(FunctionId::from_index);
        if let Some(id) = function.filter(|_| !body.is_empty()) {
            self.tree[id].definition = Definition::Deferred(body, gentype);
        }
        Ok(function)
    }

    fn read_body(&mut self, id: FunctionId) -> Result {
        let Definition::Deferred(text, gentype) = self.tree[id].definition else { return Ok(()) };
        let tokens = self.lex(text);
        self.read(tokens, gentype, |parser| parser.define_function(id))?;
        if self.input.diagnostics().has_errors() { Err(Reported) } else { Ok(()) }
    }

    /// Library functions are overloads of one another, which `library_entity` joins.
    pub(crate) fn add_library_function(&mut self, function: Function) -> FunctionId {
        self.tree.add_function(Function { overloadable: true, family: None, ..function })
    }

    /// What the library makes of a name that has not been looked up before.
    pub(crate) fn library_entity(&mut self, name: Symbol) -> Option<Entity> {
        let Input::Library(library) = &self.input else { return None };
        let (text, settings) = (library.names.resolve(name), library.settings);
        let variant = |prefix| match prefix {
            "" => Some(Variant::Same),
            "i" => Some(Variant::Signed),
            "u" => Some(Variant::Unsigned),
            _ => None,
        };
        if let Some(prefix) = text.strip_suffix("gentype") {
            let reinterprets = prefix.strip_prefix("as_").and_then(variant).map(Generic::Reinterpret);
            return reinterprets.or(variant(prefix).map(Generic::Type)).map(Entity::Generic);
        }
        let setting = match text {
            "__FRACTION_BITS" => return Some(Entity::Generic(Generic::FractionBits)),
            "__BIAS" => return Some(Entity::Generic(Generic::Bias)),
            "__FUSED_FMA" => return Some(Entity::Generic(Generic::FusedFma)),
            "__IEEE_DIVIDE_SQRT" => return Some(Entity::Generic(Generic::IeeeDivideSqrt)),
            "__FLUSH_DENORMALS" => settings.flush_denormals,
            "__FINITE_MATH" => settings.finite,
            "__RELAXED_MATH" => settings.relaxed,
            "__CORRECTLY_ROUNDED" => settings.correctly_rounded,
            _ => return self.read_items(name, items(text)),
        };
        Some(self.scopes.add_constant(Type::INT, setting.into()))
    }

    fn read_items(&mut self, name: Symbol, items: &'static [Item]) -> Option<Entity> {
        items.first()?;
        // An item names itself, which must not bring it in again.
        self.scopes.predeclare(name, Entity::Invalid);
        let mut last = None;
        for item in items.iter().filter(|item| !item.generic) {
            let head = self.lex(split(item).0);
            match self.read_item(item, head, None) {
                Ok(Some(function)) => self.tree[function].sibling = last.replace(function),
                _ => return Some(self.scopes.names.get(name)),
            }
        }
        Some(Entity::LibraryFunction(last))
    }

    /// The instances of the templates called `name` that suit these arguments.
    pub(crate) fn instantiate(
        &mut self,
        name: Symbol,
        arguments: &[ExprId],
    ) -> Result<SmallVec<[FunctionId; 2]>> {
        let gentype = self.library().names.intern("gentype");
        let mut instances = SmallVec::new();
        for item in items(self.spell(name)).iter().filter(|item| item.generic) {
            let head = self.lex(split(item).0);
            let parameters =
                head.iter().skip_while(|token| !token.is(name)).take_while(|token| !token.is(gentype));
            let position = parameters.filter(|token| token.kind == TokenKind::Comma).count();
            let ty = arguments.get(position).map(|&argument| self.tree[argument].ty);
            let Some((scalar, _)) = ty.and_then(|ty| self.types.pointee(ty).unwrap_or(ty).number()) else {
                continue;
            };
            let instance = match self.library().instances.get(&(*item, scalar)) {
                Some(&known) => known,
                None => self.read_item(item, head, Some(Type::scalar(scalar)))?.ok_or(Reported)?,
            };
            self.library().instances.insert((*item, scalar), instance);
            instances.push(instance);
        }
        Ok(instances)
    }

    /// The meaning, in the function that is being read, of a name that depends on its type.
    pub(crate) fn instantiate_name(&mut self, generic: Generic) -> Entity {
        let parameters = self.function.map(|id| &self.types.signature(self.tree[id].signature).parameters);
        let first_float =
            parameters.into_iter().flatten().map(|parameter| parameter.ty).find(|ty| ty.has_floats());
        let library = self.library();
        let ty = library.gentype.or(first_float).unwrap_or(Type::FLOAT).unqualified();
        let bits = ty.lane_bits();
        let of = |variant| match variant {
            Variant::Same => ty,
            Variant::Signed => Type::scalar(Scalar::integer(bits, true)),
            Variant::Unsigned => Type::scalar(Scalar::integer(bits, false)),
        };
        let value = match generic {
            Generic::Type(variant) => return Entity::Typedef(of(variant)),
            Generic::Reinterpret(variant) => return Entity::Reinterpret(of(variant)),
            Generic::FractionBits => [10, 23, 52][bits as usize / 32],
            Generic::Bias => [15, 127, 1023][bits as usize / 32],
            Generic::FusedFma => library.settings.fused.iter().any(|widths| widths.contains(bits)).into(),
            Generic::IeeeDivideSqrt => library.settings.ieee_divide_sqrt.contains(bits).into(),
        };
        self.scopes.add_constant(Type::INT, value)
    }

    /// The function that a call with arguments of these types would choose, if it takes exactly those.
    fn find(&mut self, name: &str, types: &[Ty]) -> Result<Option<FunctionId>> {
        let name = self.library().names.intern(name);
        let entity @ Entity::LibraryFunction(_) = self.lookup(name) else { return Ok(None) };
        let mut arguments = SmallVec::<[ExprId; 4]>::new();
        for &ty in types {
            let ty = self.parameter_type(ty, Type::VOID, Loc::NONE)?;
            arguments.push(self.node(ExprKind::Callee(name), ty, Loc::NONE));
        }
        let Some(Callee::Function(id)) = self.choose_overload(name, entity, &arguments, Loc::NONE)?.ok()
        else {
            return Ok(None);
        };
        let parameters = &self.types.signature(self.tree[id].signature).parameters;
        let is_exact = parameters.iter().zip(arguments).all(|(parameter, argument)| {
            let given = self.tree[argument].ty;
            let pointees = self.types.pointee(parameter.ty).zip(self.types.pointee(given));
            parameter.ty.is(given) || pointees.is_some_and(|(a, b)| a.is(b))
        });
        Ok(is_exact.then_some(id))
    }
}
