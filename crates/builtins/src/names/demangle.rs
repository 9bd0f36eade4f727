//! Reads mangled names in every spelling that is in use.
//!
//! Tools disagree on which components `S_`, `S0_`... count, and a name does not say who wrote it. So it is
//! read in each dialect, clang's first. The reading that declares a builtin wins, or else the first
//! that makes sense. Qualifiers may come in any order.

use super::vocabulary::{CODES, is_word_character, type_named};
use super::{MAX_DEPTH, MAX_PARTS, NameError, Prototype, Qualifiers, Scheme, Target, Type};
use crate::Space;

/// Which components are numbered, besides vectors, pointers and users' types.
#[derive(Clone, Copy)]
struct Dialect {
    /// Pointees whose qualifiers take no letters.
    bare_pointees: bool,
    qualified_pointees: bool,
    /// Images, samplers and the other `ocl_` types.
    opaque_types: bool,
}

const DIALECTS: [Dialect; 4] = [
    Dialect { bare_pointees: true, qualified_pointees: true, opaque_types: true },
    Dialect { bare_pointees: false, qualified_pointees: true, opaque_types: true },
    Dialect { bare_pointees: false, qualified_pointees: true, opaque_types: false },
    Dialect { bare_pointees: false, qualified_pointees: false, opaque_types: false },
];

enum Component {
    Type(Type),
    Pointee(Qualifiers, Type),
    /// The function type of a block, which nothing else can refer to.
    Function,
}

struct Reader<'a> {
    text: &'a str,
    position: usize,
    target: Target,
    dialect: Dialect,
    components: Vec<Component>,
    parts: usize,
}

impl Prototype {
    /// Reads a whole mangled name.
    pub fn demangle(text: &str, scheme: Scheme) -> Result<Prototype, NameError> {
        let read = |dialect| {
            Reader { text, position: 0, target: scheme.target, dialect, components: Vec::new(), parts: 0 }
                .prototype()
        };
        let as_clang = read(DIALECTS[0]);
        let mut others: Vec<_> = DIALECTS[1..].iter().filter_map(|&dialect| read(dialect).ok()).collect();
        others.retain(|other| Ok(other) != as_clang.as_ref());
        if others.is_empty() || as_clang.as_ref().is_ok_and(|prototype| prototype.overload().is_some()) {
            return as_clang;
        }
        match others.iter().position(|other| other.overload().is_some()) {
            Some(builtin) => Ok(others.swap_remove(builtin)),
            None => as_clang.or_else(|_| Ok(others.swap_remove(0))),
        }
    }
}

/// Replaces each mangled name in `text` with its prototype, and leaves all else as it is.
pub fn demangle_within(text: &[u8], scheme: Scheme) -> Vec<u8> {
    let mut rewritten = Vec::with_capacity(text.len());
    for run in text.chunk_by(|&a, &b| is_word_character(a.into()) == is_word_character(b.into())) {
        let word = str::from_utf8(run).ok().filter(|word| word.starts_with("_Z"));
        match word.and_then(|word| Prototype::demangle(word, scheme).ok()) {
            Some(prototype) => rewritten.extend(prototype.to_string().bytes()),
            None => rewritten.extend(run),
        }
    }
    rewritten
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let found = self.rest().starts_with(prefix);
        self.position += if found { prefix.len() } else { 0 };
        found
    }

    fn expect(&mut self, prefix: &str) -> Result<(), NameError> {
        if self.eat(prefix) {
            Ok(())
        } else {
            Err(NameError::at(self.position, format!("expected `{prefix}`")))
        }
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let taken = &rest[..rest.find(|c| !wanted(c)).unwrap_or(rest.len())];
        self.position += taken.len();
        taken
    }

    fn name(&mut self) -> Result<&'a str, NameError> {
        let start = self.position;
        let length = self.take_while(|c| c.is_ascii_digit()).parse().ok().filter(|&length| length > 0);
        let length: usize = length.ok_or_else(|| NameError::at(start, "expected the length of a name"))?;
        let name = self.rest().get(..length).filter(|name| name.chars().all(is_word_character));
        let name =
            name.ok_or_else(|| NameError::at(start, format!("no name of {length} characters follows")))?;
        self.position += length;
        Ok(name)
    }

    fn prototype(mut self) -> Result<Prototype, NameError> {
        self.expect("_Z")?;
        let name = self.name()?.into();
        let params = self.params(0)?;
        match self.rest() {
            "" => Ok(Prototype { name, params }),
            _ => Err(NameError::at(self.position, "expected the end of the name")),
        }
    }

    fn params(&mut self, depth: usize) -> Result<Vec<Type>, NameError> {
        let mut params = Vec::new();
        if self.eat("v") {
            return Ok(params);
        }
        loop {
            if self.eat("z") {
                params.push(Type::Ellipsis);
                return Ok(params);
            }
            let start = self.position;
            match self.ty(depth)? {
                Type::Void => return Err(NameError::at(start, "a parameter cannot be `void`")),
                param => params.push(param),
            }
            if self.rest().is_empty() || self.rest().starts_with('E') {
                return Ok(params);
            }
        }
    }

    fn spend(&mut self, parts: usize, depth: usize) -> Result<(), NameError> {
        self.parts += parts;
        match self.parts > MAX_PARTS || depth > MAX_DEPTH {
            true => Err(NameError::at(self.position, "the name is too complex")),
            false => Ok(()),
        }
    }

    /// The component that an `S..._` at the cursor stands for.
    fn substitution(&mut self) -> Result<&Component, NameError> {
        let start = self.position;
        self.expect("S")?;
        let index = match self.take_while(|c| c.is_ascii_digit() || c.is_ascii_uppercase()) {
            "" => Some(0),
            digits => usize::from_str_radix(digits, 36).ok().and_then(|number| number.checked_add(1)),
        };
        self.expect("_")?;
        let component = index.and_then(|index| self.components.get(index));
        component.ok_or_else(|| NameError::at(start, "this substitution refers to nothing before it"))
    }

    fn ty(&mut self, depth: usize) -> Result<Type, NameError> {
        self.spend(1, depth)?;
        let start = self.position;
        if let Some((ty, _)) = CODES.into_iter().find(|(ty, code)| *ty != Type::Ellipsis && self.eat(code)) {
            return Ok(ty);
        }
        if self.rest().starts_with('S') {
            let Component::Type(ty) = self.substitution()? else {
                return Err(NameError::at(start, "this substitution is no whole type"));
            };
            let ty = ty.clone();
            return self.spend(ty.parts(), depth).map(|()| ty);
        }
        let ty = if self.eat("Dv") {
            self.vector(depth)?
        } else if self.eat("P") {
            let (qualifiers, pointee) = self.pointee(depth + 1)?;
            Type::Pointer(qualifiers, pointee.into())
        } else if self.eat("U7_Atomic") {
            Type::Atomic(self.ty(depth + 1)?.into())
        } else if self.eat("U13block_pointer") {
            self.block(depth + 1)?
        } else if self.rest().starts_with(|c: char| c.is_ascii_digit()) {
            let name = self.name()?;
            if name.starts_with("ocl_") && !self.dialect.opaque_types {
                return Ok(type_named(name));
            }
            type_named(name)
        } else {
            return Err(NameError::at(start, "expected a type"));
        };
        self.components.push(Component::Type(ty.clone()));
        Ok(ty)
    }

    fn vector(&mut self, depth: usize) -> Result<Type, NameError> {
        let start = self.position;
        let lanes = crate::types::lanes_named(self.take_while(|c| c.is_ascii_digit()));
        self.expect("_")?;
        match (lanes, self.ty(depth + 1)?) {
            (Some(lanes @ 2..), Type::Number(scalar, 1)) => Ok(Type::Number(scalar, lanes)),
            _ => Err(NameError::at(start, "a vector has 2, 3, 4, 8 or 16 numbers")),
        }
    }

    fn block(&mut self, depth: usize) -> Result<Type, NameError> {
        self.qualifiers()?;
        self.expect("F")?;
        let block = Type::Block { result: self.ty(depth)?.into(), params: self.params(depth)? };
        self.expect("E")?;
        self.components.push(Component::Function);
        self.components.extend(self.dialect.bare_pointees.then_some(Component::Function));
        Ok(block)
    }

    fn pointee(&mut self, depth: usize) -> Result<(Qualifiers, Type), NameError> {
        let start = self.position;
        if let Ok(Component::Pointee(qualifiers, ty)) = self.substitution() {
            let pointee = (*qualifiers, ty.clone());
            return self.spend(pointee.1.parts(), depth).map(|()| pointee);
        }
        self.position = start;
        let qualifiers = self.qualifiers()?;
        let counts =
            if self.position == start { self.dialect.bare_pointees } else { self.dialect.qualified_pointees };
        let ty = self.ty(depth)?;
        self.components.extend(counts.then(|| Component::Pointee(qualifiers, ty.clone())));
        Ok((qualifiers, ty))
    }

    fn qualifiers(&mut self) -> Result<Qualifiers, NameError> {
        let mut qualifiers = Qualifiers::of(self.target.space(0).unwrap_or(Space::Private));
        loop {
            let is_type =
                ["U7_Atomic", "U13block_pointer"].iter().any(|prefix| self.rest().starts_with(prefix));
            if self.eat("K") {
                qualifiers.is_const = true;
            } else if self.eat("V") {
                qualifiers.is_volatile = true;
            } else if self.eat("r") {
                qualifiers.is_restrict = true;
            } else if !is_type && self.eat("U") {
                qualifiers.space = self.address_space()?;
            } else {
                return Ok(qualifiers);
            }
        }
    }

    /// `AS1`, or `CLglobal` as clang writes it for targets with one address space.
    fn address_space(&mut self) -> Result<Space, NameError> {
        let (start, name) = (self.position, self.name()?);
        let numbered = name.strip_prefix("AS").and_then(|number| self.target.space(number.parse().ok()?));
        let named = || Space::ALL.into_iter().find(|space| name.strip_prefix("CL") == Some(space.name()));
        numbered
            .or_else(named)
            .ok_or_else(|| NameError::at(start, format!("`{name}` is no address space of this target")))
    }
}
