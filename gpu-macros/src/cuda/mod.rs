//! Emits a function's CUDA C, as a template for the runtime's linker.
//!
//! Each body is emitted twice: as one thread runs it, with its parallel loops as plain ones, and as a team runs it.

mod batch;
mod code;
mod dealing;
mod expression;
mod held;
mod jumps;
mod parallel;
mod reads;
mod reductions;
mod serial;
mod statement;
mod summary;
mod team;
mod transfers;
mod updates;

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};

use proc_macro2::TokenStream;
use quote::quote;

use self::code::optional;
use crate::analysis::facts::Facts;
use crate::analysis::footprint::Paging;
use crate::analysis::guarded::guarded_sites;
use crate::analysis::homes::{Sharing, shared_candidates};
use crate::analysis::{LoopPlan, Plan};
use crate::ir::effects::{How, Write, writes};
use crate::ir::holes::Holes;
use crate::ir::{self, Function, LabelId, Site, SiteId, VarId, Variable};
use crate::names::{Namer, c_name, runtime};
use crate::syntax::options::FunctionOptions;
use crate::syntax::{NodeId, Tree};

struct Emitter<'a> {
    facts: &'a Facts<'a>,
    plan: &'a Plan,
    paging: &'a Paging,
    tree: &'a Tree<'a>,
    holes: &'a mut Holes,
    /// The function's own, then those that are added here.
    variables: Vec<Variable>,
    sites: Vec<Site>,
    names: Namer,
    /// Variables that a team may have to keep in shared memory.
    candidates: HashMap<VarId, Sharing>,
    /// The enclosing loops whose iterations really run together, outermost first.
    active: Vec<Active<'a>>,
    /// The enclosing loops and labelled blocks, innermost last.
    jumps: Vec<Jump>,
    /// Places that stand for an accumulator in the statement being emitted.
    replaced: HashMap<NodeId, VarId>,
    /// The operator that is turned from `-` to `+`, or from `&&` to `&`, in the statement being emitted.
    flipped: Option<NodeId>,
    /// Indices that an enclosing test has shown to be in bounds.
    unchecked: HashSet<SiteId>,
    /// Remainders that it has shown to need no division, but at most this many subtractions.
    rings: HashMap<SiteId, u64>,
    /// The indices that have been emitted with their checks, outside such a copy as follows.
    checked: RefCell<BTreeSet<NodeId>>,
    /// Inside the copy of a loop that keeps its checks, which is not worth speeding up.
    in_checked_copy: bool,
    /// Elements that may have been loaded early, by the address of their expression, and the arrays that hold them.
    early: HashMap<*const ir::Expr, VarId>,
    /// The same for elements that may be held in a variable.
    held: HashMap<*const ir::Expr, VarId>,
    /// Those arrays and variables for every loop so far, by their suffix and the first use of their element.
    stand_ins: HashMap<(&'static str, *const ir::Expr), VarId>,
    /// Variables that the linker declares before the statements being emitted.
    declared_outside: HashSet<VarId>,
}

/// A parallel loop, or a collapsed nest of them.
struct Active<'a> {
    plans: Vec<&'a LoopPlan>,
    /// Variables from here on are declared inside it.
    first_inside: VarId,
    counters: Vec<VarId>,
    /// For each reduction of the first plan.
    accumulators: Vec<Accumulator>,
    /// The name of each of its gatherings.
    gatherings: Vec<String>,
}

#[derive(Clone)]
struct Accumulator {
    variable: VarId,
    /// Says that it was updated, if its place may not exist otherwise.
    flag: Option<VarId>,
    /// The prelude's operator.
    operator: ir::Expr,
}

struct Jump {
    label: LabelId,
    is_loop: bool,
    /// The C labels that have been asked for.
    after: Option<String>,
    next: Option<String>,
}

/// An expression of the runtime's type `&'static Template`.
pub fn template(
    function: &Function,
    holes: &mut Holes,
    facts: &Facts,
    plan: &Plan,
    tree: &Tree,
    FunctionOptions { fast_math, is_never_inlined }: FunctionOptions,
) -> TokenStream {
    let prints =
        ir::statements(&function.body).iter().any(|statement| matches!(statement.kind, ir::StmtKind::Print(..)));
    let (active, jumps, replaced, flipped, in_checked_copy, early, declared_outside) = Default::default();
    let (variables, sites, names) = (function.variables.clone(), function.sites.clone(), function.names.clone());
    let candidates = shared_candidates(&variables, &function.body, plan);
    let mut emitter = Emitter {
        facts,
        plan,
        paging: &Paging::new(facts, function),
        checked: RefCell::default(),
        tree,
        holes,
        variables,
        sites,
        names,
        candidates,
        active,
        jumps,
        replaced,
        flipped,
        unchecked: guarded_sites(&function.body),
        rings: HashMap::new(),
        in_checked_copy,
        early,
        held: HashMap::new(),
        stand_ins: HashMap::new(),
        declared_outside,
    };

    let alone = emitter.alone(&function.body);
    let has_loops = ir::has_parallel_loop(&function.body);
    let together = if has_loops || !ir::calls(&function.body).is_empty() {
        emitter.together(&function.body, true)
    } else {
        Default::default()
    };

    let transfers = emitter.transfers(function);
    let vouches = ir::statements(&function.body)
        .iter()
        .filter_map(|statement| statement.as_parallel())
        .any(|(_, parallel)| parallel.options.independent);
    let replaces = |write: &Write| !matches!(write.how, How::Received(_)) && write.may_change_root(&function.variables);
    let replaced: HashSet<_> = writes(&function.body).into_iter().filter(replaces).map(|write| write.root).collect();
    let variables = emitter.variables.iter().enumerate().map(|(variable, Variable { c_name, ty, mutable, .. })| {
        let (ty, mutable) = (optional(*ty), *mutable && replaced.contains(&variable));
        quote!(Variable { name: #c_name, ty: #ty, is_mutable: #mutable })
    });
    let sites = emitter.sites.iter().map(|Site { span, message }| {
        let (line, column, message) =
            (span.start().line as u32, span.start().column as u32 + 1, optional(message.as_ref()));
        quote!(Site { line: #line, column: #column, message: #message })
    });
    let (runtime, name, c_name) = (runtime(), function.name.to_string(), c_name(&function.name));
    let (file, line, result) = (function.name.span().file(), function.name.span().start().line as u32, function.result);
    let parameters = function.variables[..function.parameters]
        .iter()
        .map(|variable| variable.ident.as_ref().map_or_else(|| variable.c_name.clone(), ToString::to_string));
    quote!({
        use #runtime::template::{Expr as E, Piece as P, *};
        use ::core::option::Option::{None, Some};
        static TEMPLATE: Template = Template {
            name: #name,
            c_name: #c_name,
            file: #file,
            line: #line,
            checks_overflow: ::core::cfg!(debug_assertions),
            variables: &[#(#variables),*],
            parameters: &[#(#parameters),*],
            result: #result,
            sites: &[#(#sites),*],
            fast_math: #fast_math,
            is_never_inlined: #is_never_inlined,
            has_loops: #has_loops,
            prints: #prints,
            vouches: #vouches,
            transfers: #transfers,
            alone: #alone,
            together: #together,
        };
        &TEMPLATE
    })
}

impl Emitter<'_> {
    /// A variable for copies of an element. Each copy of a loop uses the same one.
    fn stand_in(&mut self, element: &ir::Expr, suffix: &'static str) -> VarId {
        let name = match &element.operands[0].kind {
            ir::Kind::Field(name) => name.clone(),
            _ => self.variables[element.root().expect("an element is of a variable")].c_name.clone(),
        };
        let known = self.stand_ins.get(&(suffix, std::ptr::from_ref(element))).copied();
        let variable = known.unwrap_or_else(|| self.new_variable(&format!("{name}_{suffix}")));
        self.stand_ins.insert((suffix, element), variable);
        variable
    }

    fn new_variable(&mut self, name: &str) -> VarId {
        self.variables.push(Variable::temporary(self.names.unique(name), true));
        self.variables.len() - 1
    }
}
