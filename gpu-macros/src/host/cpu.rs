//! Emits the version of a body that runs on all cores.
//!
//! It is the user's own code. Each parallel loop becomes a closure that is `Fn + Sync`, in which the accesses that the
//! analysis has proved, and only those, reach their memory through a raw pointer.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::Expr;

use crate::analysis::condition::{Condition, Word};
use crate::analysis::form::Atom;
use crate::analysis::{Collision, Container, Gathering, LoopPlan, Plan, Role, UseKind};
use crate::ir::effects::{How, field_path, paths_overlap, writes};
use crate::ir::update::{Operator, Update};
use crate::ir::{self, Function, Kind, StmtKind};
use crate::names::{hidden, runtime};
use crate::syntax::{NodeId, Rewrite, Tree, first_span, peel};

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
    let words = plan
        .values()
        .flat_map(|parallel| &parallel.checks)
        .flat_map(|check| [check.distinct.words(), check.exact.words()].concat());
    let typed: std::collections::BTreeSet<_> =
        words.filter_map(|word| if let Word::Type(node) = word { Some(node) } else { None }).collect();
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

/// The variables, and fields of them, that a loop does not change and that arithmetic in it takes by value. They are `Copy`.
fn invariant_operands(counted: &ir::For) -> Vec<&ir::Expr> {
    let (all, written) = (ir::statements(&counted.body), writes(&counted.body));
    let takes_values = |part: &&ir::Expr| match part.kind {
        Kind::Binary(operation) => {
            matches!(operation.symbol, "+" | "-" | "*" | "/" | "%" | "<<" | ">>" | "&" | "|" | "^")
        }
        _ => matches!(part.kind, Kind::Cast { .. }),
    };
    let is_invariant = |operand: &&ir::Expr| {
        let (fields, is_indexed) = field_path(operand);
        let changes =
            written.iter().filter(|write| !matches!(write.how, How::Passed) && Some(write.root) == operand.root());
        let mut paths = changes.map(|write| field_path(write.place).0);
        !is_indexed
            && operand.root().is_some_and(|root| root < counted.counter)
            && !paths.any(|path| paths_overlap(&path, &fields))
    };
    let parts = all.into_iter().flat_map(ir::Stmt::expressions).flat_map(ir::Expr::parts);
    parts.filter(takes_values).flat_map(|part| &part.operands).filter(is_invariant).collect()
}

fn type_hole(node: NodeId) -> Ident {
    hidden(format_args!("type_{node}"))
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

    fn change(&mut self, node: NodeId, change: Change) {
        self.changes.entry(node).or_default().push(change);
    }

    fn changed(&mut self, node: NodeId, expr: Expr, change: Change) -> Expr {
        let span = first_span(self.tree.node(node));
        Expr::Verbatim(match (change, expr) {
            (Change::Unchecked { mutable: true }, place) => quote!((*unsafe { &mut #place })),
            (Change::Unchecked { mutable: false }, place) => quote!((*unsafe { &#place })),
            (Change::Index(shared), Expr::Index(syn::ExprIndex { index, .. })) => {
                let method = Ident::new(if let Expr::Range(_) = peel(&index) { "range" } else { "at" }, span);
                quote_spanned!(span=> (*#shared.#method(#index)))
            }
            (Change::Whole(shared), _) => quote!((*unsafe { &mut *#shared.start() })),
            (Change::Swap, call) => quote!(unsafe { #call }),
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
            let is_its = |gathering: &&Gathering| has_threads && gathering.slice.node == Some(container.node);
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
        let closure = quote!(|#chunk| {
            #(let #names = #names;)*
            let #local = unsafe { #runtime::items::Items::local_copy(&#items) };
            #(#copies)*
            #(#entering)*
            #(#start)*
            #label for #position in #chunk {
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
            let #totals = #run;
            #(#after)*
        })
    }

    /// Gives each chunk its own copy of the numbers that the loop computes with. Otherwise any store through a raw pointer
    /// might change them, and the loop could not be vectorised.
    fn copy_invariants(&mut self, node: NodeId) -> Vec<TokenStream> {
        let mut copies: Vec<(&ir::Expr, Ident)> = Vec::new();
        let mut statements = Vec::new();
        for operand in invariant_operands(self.loops[&node]) {
            let Some(used) =
                operand.node.filter(|&used| self.tree.is_in_body(node, used) && !self.changes.contains_key(&used))
            else {
                continue;
            };
            let known = copies.iter().find(|(known, _)| known.same_as(operand)).map(|(_, name)| name.clone());
            let name = known.unwrap_or_else(|| {
                let (name, value) = (self.name("copy"), self.with_parts_rewritten(used));
                statements.push(quote!(let #name = #value;));
                copies.push((operand, name.clone()));
                name
            });
            self.change(used, Change::Alias(name));
        }
        statements
    }

    /// The loop's header as the runtime's `Items`.
    fn items(&mut self, header: &'a Expr) -> TokenStream {
        let runtime = runtime();
        let mut rewritten = |expr: &'a Expr| self.rewritten(self.tree.id(expr));
        match peel(header) {
            Expr::Range(_) => rewritten(peel(header)).into_token_stream(),
            Expr::MethodCall(call) if crate::syntax::is_iterator(header) => {
                let (method, name) = (&call.method, call.method.to_string());
                match &*name {
                    "into_iter" => self.items(&call.receiver),
                    "iter" | "iter_mut" => {
                        let elements = rewritten(peel(header));
                        quote!(#runtime::items::Elements::items(#elements))
                    }
                    _ if name.starts_with("chunks") || name == "windows" => {
                        let (slice, sizes) =
                            (rewritten(&call.receiver), call.args.iter().map(rewritten).collect::<Vec<_>>());
                        let mutability = name.ends_with("_mut").then(|| quote!(mut));
                        quote!(#runtime::items::#method(&#mutability (#slice)[..], #(#sizes),*))
                    }
                    _ => {
                        let inner = self.items(&call.receiver);
                        let arguments = call.args.iter().map(|argument| {
                            if name == "zip" {
                                self.items(argument)
                            } else {
                                self.rewritten(self.tree.id(argument)).into_token_stream()
                            }
                        });
                        quote!(#runtime::items::Items::#method(#inner, #(#arguments),*))
                    }
                }
            }
            other => {
                let elements = rewritten(other);
                quote!(#runtime::items::Elements::items(::core::iter::IntoIterator::into_iter(#elements)))
            }
        }
    }

    fn checks(&mut self, plan: &LoopPlan, count: &Ident) -> TokenStream {
        let runtime = runtime();
        let checks = plan.checks.iter().map(|check| {
            let holds =
                Condition::any([check.trivial.clone(), Condition::all([check.distinct.clone(), check.exact.clone()])]);
            // Words are not whole token trees, so they are joined as text, with a name for each that is not text already.
            let (mut text, mut names) = (String::new(), Vec::new());
            for word in holds.words() {
                let value = match word {
                    Word::Text(word) => {
                        text += &word;
                        continue;
                    }
                    Word::Type(node) => type_hole(node).into_token_stream(),
                    Word::Number(number) => quote!(#runtime::exact(&(#number as i64))),
                    Word::Atom(atom) => {
                        let value = self.atom(&plan.atoms[atom], count);
                        quote!(#runtime::exact(&(#value)))
                    }
                };
                let name = format_ident!("__word_{}", names.len());
                text += &format!("{name}()");
                names.push(quote!(let #name = || #value;));
            }
            let (holds, message): (TokenStream, _) =
                (text.parse().expect("a condition is an expression"), &check.message);
            let found = check.collision.as_ref().map_or(quote!(""), |Collision { atoms, search }| {
                let values = atoms.iter().map(|&atom| self.atom(&plan.atoms[atom], count));
                quote!((#search)(&[#(#runtime::wide(&(#values))),*]))
            });
            let panic =
                quote_spanned!(first_span(self.tree.node(check.node))=> ::core::panic!("{}{}", #message, #found));
            quote!({ #(#names)* if !(#holds) { #panic } })
        });
        checks.collect()
    }

    fn atom(&mut self, atom: &Atom, count: &Ident) -> TokenStream {
        match atom {
            Atom::Count => count.into_token_stream(),
            Atom::Value(ir::Expr { node: Some(node), .. }) => self.rewritten(*node).into_token_stream(),
            Atom::Value(length) => {
                let slice = self.rewritten(length.operands[0].node.expect("an atom is in the user's terms"));
                quote!((#slice).len())
            }
        }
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
        let name = self.name("shared");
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

    /// Gives each chunk of the loop its own accumulators.
    fn accumulate(&mut self, plan: &LoopPlan, places: &[Expr]) -> Reductions {
        let (runtime, left, right, totals) = (runtime(), hidden("left"), hidden("right"), hidden("totals"));
        let mut code = Reductions::default();
        for (reduction, place) in plan.reductions.iter().zip(places) {
            let (total, pointer, slot) =
                (self.name("total"), self.name("accumulator"), syn::Index::from(code.results.len()));
            let (identity, combine, apply) = match reduction.operator {
                Operator::Custom(index) => {
                    let custom = &self.customs[index].name;
                    (
                        quote!(#custom.identity),
                        quote!((#custom.combine)(#left.#slot, #right.#slot)),
                        quote!(#place = (#custom.combine)(#place, #totals.#slot);),
                    )
                }
                builtin => {
                    let (operator, ty) = (operator_hole(builtin), self.name("type"));
                    code.before.push(quote!(let #ty = #runtime::hole(); if false { #runtime::diverge(); #runtime::tap_place(#ty, &#place); }));
                    (
                        quote!(#runtime::reduce::identity(#operator, #ty)),
                        quote!(#runtime::reduce::combine(#operator, #left.#slot, #right.#slot)),
                        quote!(#runtime::reduce::apply(#operator, &mut #place, #totals.#slot);),
                    )
                }
            };
            code.start.push(quote!(let mut #total = #identity; let #pointer = #runtime::Shared::one(&mut #total);));
            code.results.push(total);
            code.combined.push(combine);
            reduction.nodes.iter().for_each(|&node| self.change(node, Change::Whole(pointer.clone())));
            if !reduction.may_not_exist() {
                code.after.push(apply);
                continue;
            }
            let (updated, flag, slot) = (self.name("updated"), self.name("flag"), syn::Index::from(code.results.len()));
            code.start.push(quote!(let mut #updated = false; let #flag = #runtime::Shared::one(&mut #updated);));
            code.results.push(updated);
            code.combined.push(quote!(#left.#slot | #right.#slot));
            reduction.updates.iter().for_each(|update| self.change(update.node, Change::Flag(flag.clone())));
            code.after.push(quote!(if #totals.#slot { #apply }));
        }
        code
    }
}

/// The parts of a loop that its reductions add.
#[derive(Default)]
struct Reductions {
    before: Vec<TokenStream>,
    /// At the start of each chunk.
    start: Vec<TokenStream>,
    /// What each chunk returns.
    results: Vec<Ident>,
    /// For each result, how two chunks' are joined.
    combined: Vec<TokenStream>,
    after: Vec<TokenStream>,
}
