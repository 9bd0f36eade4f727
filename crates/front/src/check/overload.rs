//! Chooses among a name's overloads, as clang does for `overloadable`.
//!
//! Each candidate gets a cost for each argument. The winner is no dearer than any other in every argument,
//! and cheaper in one. The candidates are the program's functions of that name, and the few builtins that the
//! catalogue offers for these arguments.

use super::convert::{PointerFit, promoted};
use crate::parse::{Parser, Reported, Result};
use crate::predeclared::extension_of;
use crate::scope::Entity;
use crate::tree::{Callee, ExprId, FunctionId};
use crate::types::{Kind, Type};
use smallvec::SmallVec;
use spiracl_builtins::{Family, Overload, Space, Ty};
use spiracl_options::Extension;
use spiracl_preprocessor::Symbol;
use spiracl_source::{Diagnostic, Loc};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Cost {
    Exact,
    AddsQualifiers,
    ToGeneric,
    Promotion,
    Conversion,
    QualifiedConversion,
    Splat,
    PromotedSplat,
    ConvertedSplat,
    DropsQualifiers,
    OtherPointee,
    Impossible,
}

pub struct Candidate {
    callee: Callee,
    costs: SmallVec<[Cost; 8]>,
}

type Candidates = SmallVec<[Candidate; 4]>;

impl Candidate {
    fn is_viable(&self) -> bool {
        !self.costs.contains(&Cost::Impossible)
    }

    fn beats(&self, other: &Candidate) -> bool {
        // A program's own function takes the place of a builtin that is as good.
        let replaces = matches!((self.callee, other.callee), (Callee::Function(_), Callee::Builtin(_)));
        self.costs.iter().zip(&other.costs).all(|(own, other)| own <= other)
            && (self.costs != other.costs || replaces)
    }
}

fn arithmetic_cost(from: Type, to: Type) -> Cost {
    match (from, to) {
        _ if from == to => Cost::Exact,
        (Type::FLOAT, Type::DOUBLE) | (Type::HALF, Type::FLOAT) => Cost::Promotion,
        _ if promoted(from) == to => Cost::Promotion,
        _ => Cost::Conversion,
    }
}

impl Parser<'_, '_> {
    pub(super) fn resolve(
        &mut self,
        name: Symbol,
        entity: Entity,
        arguments: &[ExprId],
        loc: Loc,
    ) -> Result<Callee> {
        self.choose_overload(name, entity, arguments, loc)?.map_err(|viable| match viable[..] {
            [] => self.no_match(name, entity, arguments, loc),
            _ => self.ambiguous(name, &viable, arguments, loc),
        })
    }

    /// The last of an entity's functions, and its builtins.
    fn overloads_of(&self, entity: Entity) -> (Option<FunctionId>, Option<Family>) {
        match entity {
            Entity::Function(last) => (Some(last), self.tree[last].family),
            Entity::LibraryFunction(last) => (last, None),
            Entity::Builtin(family) => (None, Some(family)),
            _ => (None, None),
        }
    }

    /// The best overload, or else all that are viable.
    pub(crate) fn choose_overload(
        &mut self,
        name: Symbol,
        entity: Entity,
        arguments: &[ExprId],
        loc: Loc,
    ) -> Result<std::result::Result<Callee, Vec<Candidate>>> {
        let (last, family) = self.overloads_of(entity);
        let given: SmallVec<[Ty; 8]> =
            arguments.iter().map(|&id| self.types.catalogue_type(self.tree[id].ty)).collect();
        let offered = family.map(|family| family.candidates(&given)).unwrap_or_default();
        if let (None, Some(&first)) = (last, offered.first())
            && first.params().eq(given.iter().copied())
            && self.unavailable(first).is_none()
        {
            return Ok(Ok(Callee::Builtin(first)));
        }

        let mut candidates = Candidates::new();
        // A declaration with `...` can only be a repeat of `printf`'s.
        let is_repeat =
            |id: &FunctionId| family.is_some() && self.types.signature(self.tree[*id].signature).variadic;
        let functions: SmallVec<[FunctionId; 4]> = self.siblings(last).filter(|id| !is_repeat(id)).collect();
        self.add_viable(functions.into_iter().map(Callee::Function), arguments, &mut candidates, loc)?;
        self.add_viable(offered.into_iter().map(Callee::Builtin), arguments, &mut candidates, loc)?;
        if candidates.is_empty() {
            // The catalogue goes by what pointers point to, but a pointer to another type only draws a
            // warning.
            let all = family.map(Family::overloads).unwrap_or_default();
            self.add_viable(all.into_iter().map(Callee::Builtin), arguments, &mut candidates, loc)?;
        }
        let is_exact = |candidate: &Candidate| candidate.costs.iter().all(|&cost| cost == Cost::Exact);
        if matches!(entity, Entity::LibraryFunction(_)) && !candidates.iter().any(is_exact) {
            let instances = self.instantiate(name, arguments)?;
            self.add_viable(instances.into_iter().map(Callee::Function), arguments, &mut candidates, loc)?;
        }
        Ok(self.best(&candidates).ok_or_else(|| candidates.into_vec()))
    }

    fn add_viable(
        &mut self,
        callees: impl Iterator<Item = Callee>,
        arguments: &[ExprId],
        into: &mut Candidates,
        loc: Loc,
    ) -> Result {
        for callee in callees {
            if !matches!(callee, Callee::Builtin(overload) if self.unavailable(overload).is_some()) {
                into.extend(self.candidate(callee, arguments, loc)?.filter(Candidate::is_viable));
            }
        }
        Ok(())
    }

    pub(crate) fn siblings(&self, last: Option<FunctionId>) -> impl Iterator<Item = FunctionId> {
        std::iter::successors(last, |&id| self.tree[id].sibling)
    }

    fn best(&self, candidates: &[Candidate]) -> Option<Callee> {
        if self.in_library() {
            // Earlier arguments decide, so that a template can mix its own type with `float` literals.
            return candidates.iter().min_by_key(|candidate| &candidate.costs).map(|best| best.callee);
        }
        let best = candidates.iter().reduce(|best, other| if other.beats(best) { other } else { best })?;
        candidates.iter().all(|other| other.callee == best.callee || best.beats(other)).then_some(best.callee)
    }

    /// Gives nothing if the number of arguments is wrong.
    fn candidate(&mut self, callee: Callee, arguments: &[ExprId], loc: Loc) -> Result<Option<Candidate>> {
        let mut costs = SmallVec::new();
        match callee {
            Callee::Function(id) => {
                let parameters = &self.types.signature(self.tree[id].signature).parameters;
                if parameters.len() != arguments.len() {
                    return Ok(None);
                }
                costs.extend(
                    arguments.iter().zip(parameters).map(|(&argument, to)| self.cost(argument, to.ty)),
                );
            }
            Callee::Builtin(overload) => {
                let signature = overload.signature();
                if signature.params.len() != arguments.len()
                    && !(signature.variadic && signature.params.len() < arguments.len())
                {
                    return Ok(None);
                }
                for (&argument, wanted) in arguments.iter().zip(signature.params) {
                    let wanted = self.parameter_type(wanted, self.value_type(argument), loc)?;
                    costs.push(self.cost(argument, wanted));
                }
            }
        }
        Ok(Some(Candidate { callee, costs }))
    }

    fn cost(&self, argument: ExprId, to: Type) -> Cost {
        let (from, to) = (self.value_type(argument), to.unqualified());
        match (self.types.kind(from), self.types.kind(to)) {
            _ if from == to => Cost::Exact,
            (_, Kind::Number(_, 2..)) if from.is_arithmetic() => match arithmetic_cost(from, to.lane()) {
                Cost::Exact => Cost::Splat,
                Cost::Promotion => Cost::PromotedSplat,
                _ => Cost::ConvertedSplat,
            },
            (_, Kind::Number(..) | Kind::Bool) if from.is_arithmetic() => arithmetic_cost(from, to),
            (_, Kind::Pointer(_) | Kind::Event) if self.is_null(argument) => Cost::Conversion,
            (_, Kind::Sampler) if from.is_integer() => Cost::Conversion,
            (Kind::Pointer(_), Kind::Bool) => Cost::Conversion,
            (Kind::Pointer(from), Kind::Pointer(to)) => match self.pointer_fit(from, to) {
                PointerFit::Exact => Cost::Exact,
                PointerFit::AddsQualifiers => Cost::AddsQualifiers,
                PointerFit::ToGeneric => Cost::ToGeneric,
                PointerFit::ThroughVoid => Cost::Conversion,
                PointerFit::ThroughQualifiedVoid => Cost::QualifiedConversion,
                PointerFit::DropsQualifiers => Cost::DropsQualifiers,
                PointerFit::OtherPointee => Cost::OtherPointee,
                PointerFit::OtherSpace => Cost::Impossible,
            },
            _ => Cost::Impossible,
        }
    }

    /// Why the program may not call a builtin, if it may not.
    pub(super) fn unavailable(&self, overload: Overload) -> Option<String> {
        let requirement = overload.requirement();
        self.dialect.lack(requirement.since.into(), requirement.extension).or_else(|| {
            overload.params().chain([overload.result()]).find_map(|ty| {
                let needed = match ty {
                    Ty::Number(scalar, _) => extension_of(scalar),
                    Ty::Pointer(pointer) if pointer.space == Space::Generic => {
                        Some(Extension::GenericAddressSpace)
                    }
                    Ty::Image(_) => Some(Extension::Images),
                    _ => None,
                };
                self.dialect.lack(100, Some(needed?))
            })
        })
    }

    fn show_call(&self, name: Symbol, arguments: &[ExprId]) -> String {
        let types = self.types.show_list(arguments.iter().map(|&id| self.tree[id].ty), self.input.names());
        format!("{}({types})", self.spell(name))
    }

    fn with_candidates(
        &self,
        mut diagnostic: Diagnostic,
        callees: impl Iterator<Item = Callee>,
    ) -> Diagnostic {
        for callee in callees.take(4) {
            diagnostic = match callee {
                Callee::Builtin(overload) => {
                    diagnostic.with_note(Loc::NONE, format!("candidate: {overload}"))
                }
                Callee::Function(id) => {
                    let function = &self.tree[id];
                    let types = self
                        .types
                        .signature(function.signature)
                        .parameters
                        .iter()
                        .map(|parameter| parameter.ty);
                    let types = self.types.show_list(types, self.input.names());
                    diagnostic
                        .with_note(function.loc, format!("candidate: {}({types})", self.spell(function.name)))
                }
            };
        }
        diagnostic
    }

    #[cold]
    fn ambiguous(
        &mut self,
        name: Symbol,
        candidates: &[Candidate],
        arguments: &[ExprId],
        loc: Loc,
    ) -> Reported {
        let message = format!("the call '{}' is ambiguous", self.show_call(name, arguments));
        let diagnostic = Diagnostic::error(loc, message).with_help(match (self.spell(name), arguments) {
            ("abs", &[value]) if self.tree[value].ty.has_floats() => "'abs' is for integers: use 'fabs'",
            _ => "cast the arguments to the types of one overload",
        });
        let unbeaten =
            candidates.iter().filter(|candidate| !candidates.iter().any(|other| other.beats(candidate)));
        self.report(self.with_candidates(diagnostic, unbeaten.map(|candidate| candidate.callee)))
    }

    #[cold]
    fn no_match(&mut self, name: Symbol, entity: Entity, arguments: &[ExprId], loc: Loc) -> Reported {
        let (last, family) = self.overloads_of(entity);
        let builtins = family.map(Family::overloads).unwrap_or_default();
        let callees: Vec<_> = self
            .siblings(last)
            .map(Callee::Function)
            .chain(builtins.into_iter().map(Callee::Builtin))
            .collect();
        let mut scored = Vec::new();
        for callee in callees {
            let Ok(candidate) = self.candidate(callee, arguments, loc) else { return Reported };
            let lack = if let Callee::Builtin(overload) = callee { self.unavailable(overload) } else { None };
            let distance = candidate.map(|candidate| {
                candidate.costs.iter().map(|&cost| (cost as u32).pow(2)).sum::<u32>()
                    + if candidate.is_viable() { 0 } else { 1000 }
            });
            scored.push((distance.unwrap_or(u32::MAX), lack, callee));
        }
        scored.sort_by_key(|&(distance, ..)| distance);
        let call = self.show_call(name, arguments);
        let none_available = scored.iter().all(|(_, lack, _)| lack.is_some());
        let diagnostic = match scored.first() {
            Some((_, Some(lack), _)) if none_available => {
                Diagnostic::error(loc, format!("'{}' {lack}", self.spell(name)))
            }
            Some((..1000, Some(lack), _)) => Diagnostic::error(loc, format!("'{call}' {lack}")),
            _ => {
                let nearest = scored.iter().filter(|(_, lack, _)| lack.is_none()).map(|&(.., callee)| callee);
                self.with_candidates(
                    Diagnostic::error(loc, format!("no overload matches the call '{call}'")),
                    nearest,
                )
            }
        };
        self.report(diagnostic)
    }
}
