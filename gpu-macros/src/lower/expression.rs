//! Lowers expressions for their values. Whatever has an effect is emitted as a statement, in Rust's order.

use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Lit, UnOp};

use super::scope::{Named, look_up};
use super::target::Destination;
use super::{Lowering, NO_ALLOCATION};
use crate::ir::holes::Filling;
use crate::ir::{Block, Expr, Kind, Operation, StmtKind, VarId};
use crate::names::{ascii, c_member};
use crate::syntax::{BinaryOperator, operator, peel, peel_type};

impl<'a> Lowering<'a> {
    pub fn value(&mut self, expr: &'a syn::Expr) -> Expr {
        let expr = peel(expr);
        Expr { node: Some(self.tree.id(expr)), ..self.unplaced_value(expr) }
    }

    fn unplaced_value(&mut self, expr: &'a syn::Expr) -> Expr {
        match expr {
            syn::Expr::Lit(literal) => self.literal(expr, &literal.lit, ""),
            syn::Expr::Path(_) => self.path(expr),
            syn::Expr::Const(_) => self.constant(expr),
            syn::Expr::Macro(call) if call.mac.path.segments.last().is_some_and(|name| name.ident == "cfg") => {
                self.constant(expr)
            }
            syn::Expr::Field(field) => Expr::new(Kind::Field(c_member(&field.member)), [self.value(&field.base)]),
            syn::Expr::Index(index) => self.index(index),
            syn::Expr::Reference(reference) => self.borrow(&reference.expr, reference.mutability.is_some()),
            syn::Expr::Unary(unary) => self.unary(expr, unary),
            syn::Expr::Binary(binary) if !operator(&binary.op).assigns => self.binary(binary),
            syn::Expr::Cast(cast) if self.is_constant(&cast.expr) => self.constant(expr),
            syn::Expr::Cast(cast) => {
                let (operand, written) = (self.value(&cast.expr), peel_type(&cast.ty).to_token_stream().to_string());
                Expr::new(Kind::Cast { to: self.type_of(expr), written }, [operand])
            }
            syn::Expr::Tuple(tuple) if tuple.elems.is_empty() => Expr::leaf(Kind::Unit),
            syn::Expr::Array(_) if self.is_constant(expr) => self.constant(expr),
            syn::Expr::Tuple(syn::ExprTuple { elems, .. }) | syn::Expr::Array(syn::ExprArray { elems, .. }) => {
                self.build(expr, elems)
            }
            syn::Expr::Repeat(repeat) => Expr::new(Kind::Repeat(self.type_of(expr)), [self.value(&repeat.expr)]),
            syn::Expr::Struct(literal) => {
                let fields = literal.fields.iter().map(|field| (c_member(&field.member), &field.expr));
                let (names, values): (Vec<_>, Vec<_>) =
                    fields.chain(literal.rest.as_deref().map(|base| (String::new(), base))).unzip();
                Expr::new(Kind::Build(self.type_of(expr), names), self.operands(values))
            }
            syn::Expr::Call(call) if crate::syntax::message_arguments(expr).is_none() => self.path_call(expr, call),
            syn::Expr::MethodCall(call) => self.method_call(expr, call),
            syn::Expr::If(_) | syn::Expr::Match(_) | syn::Expr::Block(_) | syn::Expr::Loop(_) => {
                let result = self.result_of(expr);
                self.evaluate(expr, Destination::Variable(result));
                Expr::var(result)
            }
            syn::Expr::Try(attempt) => self.unwrap_or_return(expr, &attempt.expr),
            syn::Expr::Assign(_)
            | syn::Expr::Binary(_)
            | syn::Expr::While(_)
            | syn::Expr::ForLoop(_)
            | syn::Expr::Call(_) => {
                self.evaluate(expr, Destination::Discard);
                Expr::leaf(Kind::Unit)
            }
            _ => self.refuse(expr, why_not(expr)),
        }
    }

    /// Declares a variable for the value of `expr`.
    pub fn result_of(&mut self, expr: &'a syn::Expr) -> VarId {
        let (result, witness) = (self.variable("value", false), self.witness_of(expr));
        self.set_type(result, witness);
        self.emit(StmtKind::Let(result, None));
        result
    }

    pub fn literal(&mut self, expr: &'a syn::Expr, literal: &Lit, sign: &str) -> Expr {
        let digits =
            match literal {
                Lit::Bool(value) => return Expr::leaf(Kind::Bool(value.value)),
                // The analysis takes what has no point for an integer.
                Lit::Int(value) if value.suffix().starts_with('f') => format!("{}.0", value.base10_digits()),
                Lit::Int(value) => value.base10_digits().to_owned(),
                Lit::Float(value) => value.base10_digits().to_owned(),
                Lit::Byte(value) => value.value().to_string(),
                _ => return self.refuse(
                    expr,
                    "the GPU has no strings or characters, except in the message of a panic; use bytes, such as `b'a'`",
                ),
            };
        Expr::leaf(Kind::Literal(format!("{sign}{digits}"), self.type_of(expr)))
    }

    fn path(&mut self, expr: &'a syn::Expr) -> Expr {
        let variable = match look_up(&self.scope, expr) {
            Some(&Named::Variable(variable)) => variable,
            Some(Named::Closure(..)) => return self.refuse(
                expr,
                "on the GPU, a closure can only be called: for a value that has behaviour, implement a `#[gpu]` trait",
            ),
            None => return self.constant(expr),
        };
        if self.witnesses[variable].is_none() {
            let witness = self.witness_of(expr);
            self.set_type(variable, witness);
        }
        self.captured(expr, variable)
    }

    /// Whether Rust can evaluate it outside the function.
    pub fn is_constant(&self, expr: &syn::Expr) -> bool {
        match peel(expr) {
            syn::Expr::Lit(literal) => {
                matches!(literal.lit, Lit::Int(_) | Lit::Float(_) | Lit::Bool(_) | Lit::Byte(_) | Lit::Char(_))
            }
            path @ syn::Expr::Path(_) => look_up(&self.scope, path).is_none(),
            syn::Expr::Unary(unary) => {
                matches!(unary.op, UnOp::Neg(_) | UnOp::Not(_)) && matches!(peel(&unary.expr), syn::Expr::Lit(_))
            }
            syn::Expr::Cast(cast) => self.is_constant(&cast.expr),
            syn::Expr::Tuple(syn::ExprTuple { elems, .. }) | syn::Expr::Array(syn::ExprArray { elems, .. }) => {
                elems.iter().all(|element| self.is_constant(element))
            }
            _ => false,
        }
    }

    pub fn constant(&mut self, expr: &'a syn::Expr) -> Expr {
        let name = match expr {
            syn::Expr::Path(path) if path.qself.is_none() => path.path.get_ident().map(ascii),
            _ => None,
        };
        let (node, source) = (self.tree.id(expr), expr.to_token_stream().to_string());
        let witness = self.holes.type_of(node, expr.span(), false);
        Expr::leaf(Kind::Constant {
            source,
            name: name.unwrap_or_default(),
            hole: self.holes.fill(Filling::Constant(witness, expr.clone().into())),
        })
    }

    pub fn build(&mut self, expr: &'a syn::Expr, fields: impl IntoIterator<Item = &'a syn::Expr>) -> Expr {
        let values = self.operands(fields);
        Expr::new(Kind::Build(self.type_of(expr), (0..values.len()).map(|index| format!("_{index}")).collect()), values)
    }

    fn unary(&mut self, expr: &'a syn::Expr, unary: &'a syn::ExprUnary) -> Expr {
        let (symbol, tag) = match (&unary.op, peel(&unary.expr)) {
            (UnOp::Deref(_), operand) => {
                let (reference, witness) = (self.value(operand), self.witness_of(operand));
                self.holes.require("require_reference", witness);
                return Expr::new(Kind::Deref, [reference]);
            }
            (UnOp::Neg(_), syn::Expr::Lit(literal)) => return self.literal(expr, &literal.lit, "-"),
            (UnOp::Neg(_), _) => ("-", "Neg"),
            _ => ("!", "Not"),
        };
        let operand = self.value(&unary.expr);
        Expr::new(Kind::Unary(self.operation(symbol, tag, &unary.expr, &unary.expr, expr.span())), [operand])
    }

    pub fn operation(
        &mut self,
        symbol: &'static str,
        tag: &'static str,
        left: &syn::Expr,
        right: &syn::Expr,
        span: proc_macro2::Span,
    ) -> Operation {
        let filling = Filling::Operator(tag, self.witness_of(left), self.witness_of(right));
        Operation { symbol, hole: Some(self.holes.fill(filling)), site: self.site(span) }
    }

    fn binary(&mut self, binary: &'a syn::ExprBinary) -> Expr {
        let BinaryOperator { symbol, tag, .. } = operator(&binary.op);
        if !tag.is_empty() {
            let operands = self.operands([&*binary.left, &*binary.right]);
            return Expr::new(
                Kind::Binary(self.operation(symbol, tag, &binary.left, &binary.right, binary.span())),
                operands,
            );
        }
        let left = self.value(&binary.left);
        let (mut steps, right) = self.collect(|this| this.value(&binary.right));
        if steps.is_empty() || self.is_reducing(binary, &left) {
            self.block.append(&mut steps);
            return Expr::new(Kind::Test(symbol), [left, right]);
        }
        let holds = self.variable("holds", true);
        self.emit(StmtKind::Let(holds, Some(left)));
        steps.push(crate::ir::Stmt::new(StmtKind::Assign(Expr::var(holds), right), self.line));
        let undecided = if symbol == "&&" { Expr::var(holds) } else { Expr::new(Kind::Not, [Expr::var(holds)]) };
        self.emit(StmtKind::If(undecided, steps, Block::new()));
        Expr::var(holds)
    }

    /// Lowers expressions from left to right. A value is saved if a later one has statements that might change it.
    pub fn operands(&mut self, exprs: impl IntoIterator<Item = &'a syn::Expr>) -> Vec<Expr> {
        let lowered: Vec<_> = exprs.into_iter().map(|expr| self.collect(|this| this.value(expr))).collect();
        self.sequence(lowered)
    }

    pub fn sequence(&mut self, lowered: Vec<(Block, Expr)>) -> Vec<Expr> {
        let last_with_steps = lowered.iter().rposition(|(steps, _)| !steps.is_empty()).unwrap_or(0);
        let mut changed: Vec<_> = lowered
            .iter()
            .map(|(steps, _)| crate::ir::effects::writes(steps).iter().map(|write| write.root).collect::<Vec<_>>())
            .collect();
        let mut values = Vec::new();
        for (position, (mut steps, value)) in lowered.into_iter().enumerate() {
            self.block.append(&mut steps);
            changed[position].clear();
            let may_change = value.variables().any(|variable| changed.iter().flatten().any(|&root| root == variable));
            values.push(match value.kind {
                _ if position >= last_with_steps || self.is_being_updated(&value) && !may_change => value,
                Kind::Ref { .. } => {
                    Expr { operands: vec![self.with_stable_indices(value.operands[0].clone())], ..value }
                }
                _ => self.stabilise(value, "operand"),
            });
        }
        values
    }
}

fn why_not(expr: &syn::Expr) -> String {
    let reason = match expr {
        syn::Expr::Macro(call) => {
            match call.mac.path.segments.last().map_or_default(|name| name.ident.to_string()).as_str() {
                "vec" | "format" => NO_ALLOCATION,
                "eprint" | "eprintln" | "dbg" => "the GPU can print only with `println!` and `print!`",
                _ => {
                    "a `#[gpu]` function cannot see inside this macro: write out what it expands to, or call a `#[gpu]` function"
                }
            }
        }
        syn::Expr::Closure(_) => {
            "on the GPU, a closure can only be named by `let`, or given to an iterator or to an array's `map`: elsewhere, implement a `#[gpu]` trait"
        }
        syn::Expr::Range(_) => {
            "on the GPU, a range can only be iterated over or used as an index: keep its ends in two variables"
        }
        syn::Expr::Unsafe(_) | syn::Expr::RawAddr(_) => "a `#[gpu]` function cannot hold unsafe code or raw pointers",

        syn::Expr::Async(_) | syn::Expr::Await(_) => "a `#[gpu]` function cannot be asynchronous",
        syn::Expr::Break(_) | syn::Expr::Continue(_) | syn::Expr::Return(_) => {
            "this never gives a value: make it a statement of its own"
        }
        _ => "this kind of expression cannot be used on the GPU",
    };
    reason.to_owned()
}
