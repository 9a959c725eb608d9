//! Emits the version of a body that runs on all cores.
//!
//! It is the user's own code. Each parallel loop becomes a closure that is `Fn + Sync`, in which the accesses that the
//! analysis has proved, and only those, reach their memory through a raw pointer.

mod audit;
mod header;
mod invariants;
mod reductions;

use std::collections::{HashMap, HashSet};

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::Expr;

use self::header::{type_hole, typed_nodes};
use self::reductions::Reductions;
use crate::analysis::{Container, Gathering, LoopPlan, Plan, Role, UseKind};
use crate::ir::update::{Operator, Update};
use crate::ir::{self, Function, StmtKind};
use crate::names::{hidden, runtime};
use crate::syntax::{NodeId, Rewrite, Tree, first_span, peel, quoted};

/// The fewest short iterations that are worth a chunk of their own.
const CHEAP_GRAIN: usize = 2048;

/// The same, if each chunk must pass on what it has gathered.
const GATHERING_GRAIN: usize = 1 << 16;

pub fn body(function: &Function, plan: &Plan, tree: &Tree) -> TokenStream {
    let all = ir::statements(&function.body);
    let updates = all
        .iter()
        .rev()
        .filter_map(|statement| statement.update.as_deref())
        .map(|update| (update.node, update))
        .collect();
    let is_long = |statement: &&ir::Stmt| {
        matches!(statement.kind, StmtKind::For(_) | StmtKind::Loop(..)) || statement.effectful_call().is_some()
    };
    let parallel = all.iter().filter_map(|statement| statement.as_parallel());
    let cheap = parallel
        .filter(|(counted, _)| !ir::statements(&counted.body).iter().any(is_long))
        .map(|(_, parallel)| parallel.node)
        .collect();
    let typed = typed_nodes(plan);
    let (runtime, holes) = (runtime(), typed.iter().map(|&node| type_hole(node)));
    let body = Cpu {
        tree,
        plan,
        customs: &function.customs,
        updates,
        cheap,
        loops: all
            .iter()
            .filter_map(|statement| statement.as_parallel())
            .map(|(counted, parallel)| (parallel.node, counted))
            .collect(),
        typed: typed.iter().copied().collect(),
        changes: HashMap::new(),
        aliases: HashSet::new(),
        depth: 0,
        names: 0,
    }
    .rewritten_body();
    quote!({ #(let #holes = #runtime::hole();)* #body })
}

pub fn operator_hole(operator: Operator) -> TokenStream {
    let (runtime, tag) = (runtime(), format_ident!("{operator:?}"));
    quote!(#runtime::hole::<#runtime::reduce::#tag>())
}

/// What a loop does to a node inside it.
#[derive(Clone)]
enum Change {
    /// A place that is reached through a raw pointer, which may be written or not.
    Unchecked { mutable: bool },
    /// The first index into a shared container.
    Index(Ident),
    /// All of a shared value, or an accumulator.
    Whole(Ident),
    /// A name for the same slice, or for its length.
    Alias(Ident),
    /// `-` becomes `+`, and `&&` becomes `&`.
    Flip,
    /// A call of `swap` on a shared container.
    Swap,
    /// An update that other iterations may make too, and the target of its gathering if it has one.
    Atomic(Option<Ident>),
    /// An access that this auditor is told of, and whether it writes.
    Audited(Ident, bool),
    /// The same, for a call of `swap`.
    AuditedSwap(Ident),
    /// An update of a reduction, which sets this flag.
    Flag(Ident),
}

struct Cpu<'a> {
    tree: &'a Tree<'a>,
    plan: &'a Plan,
    customs: &'a [ir::Custom],
    updates: HashMap<NodeId, &'a Update>,
    loops: HashMap<NodeId, &'a ir::For>,
    /// Loops whose iterations are short.
    cheap: HashSet<NodeId>,
    /// Nodes whose type a check needs.
    typed: HashSet<NodeId>,
    /// Those of the enclosing loops, innermost change first.
    changes: HashMap<NodeId, Vec<Change>>,
    aliases: HashSet<String>,
    depth: usize,
    names: usize,
}

impl<'a> Rewrite<'a> for Cpu<'a> {
    fn tree(&self) -> &'a Tree<'a> {
        self.tree
    }

    fn replace(&mut self, node: NodeId) -> Option<Expr> {
        if let Expr::ForLoop(written) = self.tree.node(node)
            && let Some(plan) = self.plan.get(&node)
        {
            return Some(Expr::Verbatim(self.parallel_loop(node, written, plan)));
        }
        let (changes, runtime) = (self.changes.get(&node).cloned().unwrap_or_default(), runtime());
        let mut expr = self.with_parts_rewritten(node);
        for change in changes {
            expr = self.changed(node, expr, change);
        }
        if self.typed.contains(&node) {
            let hole = type_hole(node);
            expr = Expr::Verbatim(quote!(#runtime::tap(#hole, #expr)));
        }
        Some(expr)
    }
}

impl<'a> Cpu<'a> {
    fn name(&mut self, purpose: &str) -> Ident {
        self.names += 1;
        hidden(format_args!("{purpose}_{}", self.names))
    }

    /// A variable's own name, with another hygiene, if that is free. The borrow checker's messages show it.
    fn alias_for(&mut self, place: &Expr) -> Ident {
        let variable = if let Expr::Path(path) = place { path.path.get_ident() } else { None };
        match variable.filter(|&name| {
            name != "self" && !name.to_string().starts_with('_') && self.aliases.insert(name.to_string())
        }) {
            Some(variable) => {
                let mut alias = variable.clone();
                alias.set_span(proc_macro2::Span::mixed_site());
                alias
            }
            None => self.name("shared"),
        }
    }

    fn change(&mut self, node: NodeId, change: Change) {
        self.changes.entry(node).or_default().push(change);
    }

    fn changed(&mut self, node: NodeId, expr: Expr, change: Change) -> Expr {
        let span = first_span(self.tree.node(node));
        let described = matches!(change, Change::Audited(..) | Change::AuditedSwap(_))
            .then(|| format!("`{}` on line {}", quoted(self.tree.node(node)), span.start().line));
        Expr::Verbatim(match (change, expr) {
            (Change::Unchecked { mutable: true }, place) => quote!((*unsafe { &mut #place })),
            (Change::Unchecked { mutable: false }, place) => quote!((*unsafe { &#place })),
            (Change::Index(shared), Expr::Index(syn::ExprIndex { index, .. })) => {
                let method = Ident::new(if let Expr::Range(_) = peel(&index) { "range" } else { "at" }, span);
                quote_spanned!(span=> (*#shared.#method(#index)))
            }
            (Change::Whole(shared), _) => quote!((*unsafe { &mut *#shared.start() })),
            (Change::Swap, call) => quote!(unsafe { #call }),
            (Change::Audited(auditor, true), place) => quote!((*#auditor.write(#described, &mut #place))),
            (Change::Audited(auditor, false), place) => quote!((*#auditor.read(#described, &#place))),
            (Change::AuditedSwap(auditor), Expr::MethodCall(syn::ExprMethodCall { receiver, args, .. })) => {
                quote!(#auditor.swap(#described, #receiver, #args))
            }
            (Change::Alias(mut alias), _) => {
                alias.set_span(alias.span().located_at(span));
                alias.into_token_stream()
            }
            (Change::Flip, Expr::Binary(mut binary)) => {
                binary.op = match binary.op {
                    syn::BinOp::Sub(_) => syn::parse_quote_spanned!(span=> +),
                    syn::BinOp::SubAssign(_) => syn::parse_quote_spanned!(span=> +=),
                    syn::BinOp::And(_) => syn::parse_quote_spanned!(span=> &),
                    syn::BinOp::Or(_) => syn::parse_quote_spanned!(span=> |),
                    other => other,
                };
                return Expr::Binary(binary);
            }
            (Change::Flag(flag), update) => quote!({ unsafe { *#flag.start() = true }; #update }),
            (Change::Atomic(target), _) => self.atomic(self.updates[&node], target),
            (_, expr) => return expr,
        })
    }

    fn atomic(&mut self, update: &Update, target: Option<Ident>) -> TokenStream {
        let (runtime, old, value) = (runtime(), hidden("old"), hidden("value"));
        let span = first_span(self.tree.node(update.place_nodes[0]));
        // The pointer is made without a reference, since other threads are using the place.
        let outer = self.changes.get(&update.place_nodes[0]).cloned().unwrap_or_default();
        let mut place = self.with_parts_rewritten(update.place_nodes[0]);
        for change in outer {
            place = match change {
                Change::Unchecked { .. } | Change::Atomic(_) => place,
                Change::Whole(shared) => Expr::Verbatim(quote!((*#shared.start()))),
                change => self.changed(update.place_nodes[0], place, change),
            };
        }
        let new = match update.operator {
            Operator::Sum => quote_spanned!(span=> #old + #value),
            Operator::Difference => quote_spanned!(span=> #old - #value),
            Operator::Product => quote_spanned!(span=> #old * #value),
            Operator::Quotient => quote_spanned!(span=> #old / #value),
            Operator::ShiftLeft => quote_spanned!(span=> #old << #value),
            Operator::ShiftRight => quote_spanned!(span=> #old >> #value),
            Operator::And => quote!(#old & #value),
            Operator::Or => quote!(#old | #value),
            Operator::Xor => quote!(#old ^ #value),
            Operator::Replace => quote!(#value),
            Operator::Load => quote!(#old),
            operator => {
                let operator = operator_hole(operator);
                quote!(#runtime::reduce::combine(#operator, #old, #value))
            }
        };
        let operand = update.value.node.map_or(quote!(()), |node| self.rewritten(node).into_token_stream());
        let step = quote!({ let #value = #operand; unsafe { #runtime::atomically(&raw mut #place, |#old| #new) } });
        match update.atomic.as_ref().and_then(|atomic| atomic.capture.as_ref()) {
            Some((ir::Expr { node: Some(target), .. }, is_after)) => {
                let (target, which) = (self.rewritten(*target), syn::Index::from(usize::from(*is_after)));
                quote!({ #target = #step.#which; })
            }
            Some(_) => quote!((#step.0)),
            None if let Some(target) = target => {
                quote!({ let #value = #operand; unsafe { #target.update(&raw mut #place, |#old| #new) }; })
            }
            None if update.operator == Operator::Replace => {
                quote!({ let #value = #operand; unsafe { #runtime::store(&raw mut #place, #value) }; })
            }
            None => quote!({ #step; }),
        }
    }

    fn parallel_loop(&mut self, node: NodeId, written: &'a syn::ExprForLoop, plan: &'a LoopPlan) -> TokenStream {
        let (runtime, chunk, position) = (runtime(), hidden("chunk"), hidden("position"));
        let (items, count, outer) = (self.name("items"), self.name("count"), self.changes.clone());
        let (header, checks) = (self.items(&written.expr), self.checks(plan, &count));
        let has_threads = self.depth == 0;

        // Everything that is named before the loop is rewritten before the loop's own changes are made.
        let places: Vec<_> = plan.reductions.iter().map(|reduction| self.rewritten(reduction.nodes[0])).collect();
        let containers: Vec<_> = plan.containers.iter().map(|container| self.rewritten(container.node)).collect();
        let mut setup = Vec::new();
        let (mut names, mut entering, mut leaving, mut targets) = (Vec::new(), Vec::new(), Vec::new(), HashMap::new());
        let copies = if has_threads { self.copy_invariants(node) } else { Vec::new() };
        for (container, place) in plan.containers.iter().zip(containers) {
            let Some((name, statement)) = self.share(container, &place, has_threads) else { continue };
            let is_its = |gathering: &&Gathering| {
                has_threads && container.uses.iter().any(|used| gathering.slice.node == Some(used.container))
            };
            if let Some(Gathering { operator, updates, .. }) = plan.gatherings.iter().find(is_its) {
                let (gathering, target, operator) =
                    (self.name("gathering"), self.name("target"), operator_hole(*operator));
                entering.push(quote! {
                    let mut #gathering = #runtime::Gathering::new(#operator, #name, &#chunk, #count);
                    let #target = #gathering.target();
                    let #name = #target.elements;
                });
                leaving.push(quote!(unsafe { #gathering.finish() };));
                targets.extend(updates.iter().map(|&update| (update, target.clone())));
            }
            names.push(name);
            setup.push(statement);
        }
        let audit = self.audit(node, plan);
        let reductions = if has_threads { self.accumulate(plan, &places) } else { Reductions::default() };
        for (update, role) in &plan.roles {
            match (role, self.updates[update].operator_node) {
                (Role::Atomic, _) if has_threads => self.change(*update, Change::Atomic(targets.remove(update))),
                (Role::Reduce(_), Some(operator))
                    if has_threads || self.updates[update].operator != Operator::Difference =>
                {
                    self.changes.entry(operator).or_default().insert(0, Change::Flip);
                }
                _ => {}
            }
        }

        self.depth += 1;
        let Expr::ForLoop(syn::ExprForLoop { label, pat, body, .. }) = self.with_parts_rewritten(node) else {
            unreachable!("it is a `for` loop")
        };
        self.depth -= 1;
        self.changes = outer;

        let Reductions { before, start, results, combined, after } = reductions;
        let (left, right, totals, local) = (hidden("left"), hidden("right"), hidden("totals"), self.name("items"));
        let [opened, entered, closed] =
            audit.map_or_else(Default::default, |audit| audit.code(written, &local, &position));
        let closure = quote!(|#chunk| {
            #(let #names = #names;)*
            let #local = unsafe { #runtime::items::Items::local_copy(&#items) };
            #(#copies)*
            #(#entering)*
            #(#start)*
            #label for #position in #chunk {
                #entered
                let #pat = unsafe { #runtime::items::Items::get(&*#local, #position) };
                #body
            }
            #(#leaving)*
            (#(#results,)*)
        });
        let pace = hidden("pace");
        let grain = match self.cheap.contains(&node) {
            true if plan.gatherings.is_empty() => CHEAP_GRAIN,
            true => GATHERING_GRAIN,
            false => 1,
        };
        let run = match has_threads {
            true => quote!({
                let #pace = { static PACE: #runtime::Pace = #runtime::Pace::new(); &PACE };
                #runtime::run(#count, #grain, #pace, #closure, |#left, #right| (#(#combined,)*))
            }),
            false => quote!(#runtime::run_nested(#count, #closure)),
        };
        quote!({
            let #items = #header;
            let #count = #runtime::items::Items::count(&#items);
            #checks
            #(#before)*
            #(#setup)*
            #opened
            let #totals = #run;
            #closed
            #(#after)*
        })
    }

    /// Gives the loop's body its way to a container, if it needs one: a name, and the statement that declares it.
    fn share(&mut self, container: &Container, place: &Expr, has_threads: bool) -> Option<(Ident, TokenStream)> {
        let runtime = runtime();
        // With threads a reduction goes to an accumulator. Without, it is one more write.
        let is_write = |kind| kind == UseKind::Write || kind == UseKind::Reduce && !has_threads;
        let uses: Vec<_> = container.uses.iter().filter(|used| used.kind != UseKind::Reduce || !has_threads).collect();
        let is_shared_already = uses.iter().any(|used| {
            self.changes.get(&used.node).is_some_and(|changes| {
                changes.iter().any(|change| !matches!(change, Change::Alias(_))) || used.kind == UseKind::Write
            })
        });
        if is_shared_already {
            return None;
        }
        let name = self.alias_for(place);
        if !uses.iter().any(|used| is_write(used.kind)) {
            // An `Array` checks where its elements are each time that it is indexed, and see `copy_invariants`.
            let is_worth_a_slice = has_threads && uses.iter().any(|used| used.index.is_some());
            let indexed = uses.iter().filter(|used| is_worth_a_slice && used.index.is_some());
            indexed.for_each(|used| self.change(used.container, Change::Alias(name.clone())));
            return is_worth_a_slice.then(|| (name.clone(), quote!(let #name = &(#place)[..];)));
        }
        for used in uses {
            match used.index {
                Some(index) => {
                    self.change(index, Change::Index(name.clone()));
                    self.change(used.node, Change::Unchecked { mutable: is_write(used.kind) });
                }
                None if container.is_indexed => {
                    self.change(used.node, Change::Alias(name.clone()));
                    // The receiver of a method comes just after the call.
                    if used.kind == UseKind::Write {
                        self.change(used.node - 1, Change::Swap);
                    }
                }
                None => self.change(used.node, Change::Whole(name.clone())),
            }
        }
        let shared = if container.is_indexed { quote!(new(&mut (#place)[..])) } else { quote!(one(&mut #place)) };
        Some((name.clone(), quote!(let #name = #runtime::Shared::#shared;)))
    }
}
