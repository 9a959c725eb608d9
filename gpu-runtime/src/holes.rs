//! How rustc fills a template's holes.
//!
//! Beside each function the macro puts a copy of its body that can never run, with the expressions of interest
//! wrapped in the *taps* below. Inference gives each [`Hole`] a type, and traits turn that into a [`Filling`].
//! Unreachable code is type-checked but not borrow-checked, so taps may move and borrow as they like.

use std::marker::PhantomData;
use std::mem::MaybeUninit;

use crate::cpu::reduce::{Primitive, Reduce};
use crate::marshal::Writer;
use crate::number::{Accumulates, Integer, Number, Operand};
use crate::template::Template;
use crate::types::Type;
use crate::value::Gpu;

/// Stands for the type `T`, which inference supplies.
pub struct Hole<T: ?Sized>(PhantomData<fn(*const T) -> *const T>);

impl<T: ?Sized> Clone for Hole<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Hole<T> {}

#[inline(always)]
pub const fn hole<T: ?Sized>() -> Hole<T> {
    Hole(PhantomData)
}

/// The hole of a value's type.
#[inline(always)]
pub const fn hole_of<T>(_: &T) -> Hole<T> {
    hole()
}

/// What one instantiation of a function puts in a hole.
pub enum Filling {
    Type(Type),
    Constant(Type, Vec<MaybeUninit<u8>>),
    /// A callee, and the type that it returns.
    Call(Callee, Type),
    /// An operator's impl, if it is the user's.
    Operator(Option<Callee>),
}

/// One instantiation of a function.
pub enum Description {
    User(&'static Template, Vec<Filling>),
    Builtin(Builtin),
}

/// A method of the standard library that the prelude implements.
#[derive(Clone, Copy)]
pub struct Builtin {
    pub name: &'static str,
    pub kind: BuiltinKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum BuiltinKind {
    Total,
    /// Takes a site to report a panic at.
    Panics,
    /// Takes a site if overflow is checked.
    Overflows,
    /// Converts its argument to the result type.
    Converts,
    /// Takes a site, and the type of the tuple that it returns.
    Splits,
    /// Takes a team and a site.
    Bulk,
}

/// A closure, made by the macro, that says whether a function reaches parallel work, and describes it if asked.
///
/// Its first argument is the depth of the call, which ends the search in a recursive function.
pub trait Describe: Copy + Fn(u32, Option<&mut Option<Description>>) -> bool {}

impl<F: Copy + Fn(u32, Option<&mut Option<Description>>) -> bool> Describe for F {}

/// Deeper calls than this are taken for recursion.
pub(crate) const DEEPEST_CALL: u32 = 100;

/// A call, as its result type and its callee.
pub struct Called<R, D>(PhantomData<fn() -> (R, D)>);

pub fn called<R, D: Copy + Fn(u32, Option<&mut Option<Description>>) -> bool>(_: D) -> Called<R, D> {
    Called(PhantomData)
}

/// The only value of a closure's type.
#[inline(always)]
fn conjure<D: Describe>() -> D {
    const { assert!(size_of::<D>() == 0) };
    // SAFETY: `D` is a closure of the macro's that captures only holes, so it has no bytes and no invariant.
    unsafe { std::mem::zeroed() }
}

/// A [`Describe`] with its type erased. Its address identifies an instantiation.
#[derive(Clone, Copy)]
pub struct Callee(fn(Option<&mut Option<Description>>) -> bool);

impl Callee {
    pub fn of<D: Describe>() -> Callee {
        Callee(|description| conjure::<D>()(0, description))
    }

    pub fn of_called<R, D: Describe>(_: Called<R, D>) -> Callee {
        Callee::of::<D>()
    }

    /// Two instantiations share a key only if their code is the same. One may have several keys.
    pub(crate) fn key(self) -> usize {
        self.0 as usize
    }

    pub(crate) fn is_parallel(self) -> bool {
        self.0(None)
    }

    pub(crate) fn describe(self) -> Description {
        let mut description = None;
        self.0(Some(&mut description));
        description.expect("every callee describes itself")
    }
}

/// Folds to a constant in optimised builds, so that a plain helper pays nothing for the question.
#[inline(always)]
pub fn is_parallel<R, D: Describe>(_: Hole<Called<R, D>>, depth: u32) -> bool {
    depth > DEEPEST_CALL || conjure::<D>()(depth + 1, None)
}

/// Keeps the making of a description out of the callers that only ask [`is_parallel`].
#[inline(always)]
pub fn answer(wanted: Option<&mut Option<Description>>, describe: impl FnOnce() -> Description) {
    #[cold]
    #[inline(never)]
    fn out_of_line(describe: impl FnOnce() -> Description) -> Description {
        describe()
    }
    if let Some(description) = wanted {
        *description = Some(out_of_line(describe));
    }
}

/// Says who implements the operator `Op` of `Self` and `Rhs`. `#[gpu]` on an operator impl implements it.
#[diagnostic::on_unimplemented(
    message = "this operator on `{Self}` cannot be used on the GPU",
    note = "mark the operator's `impl` with `#[gpu]`, or bound a type parameter by `gpu_runtime::Number` or `gpu_runtime::Real`"
)]
pub trait Operator<Op, Rhs: ?Sized> {
    fn callee() -> Option<Callee>;
}

impl<Op, L: Operand, R: Operand> Operator<Op, R> for L {
    fn callee() -> Option<Callee> {
        None
    }
}

/// The GPU compares enums by their discriminants, as a derived comparison does. This checks that the enum's own does too.
pub fn compare_discriminants<T, R: PartialEq>(
    variants: &[(T, i128)],
    own: fn(&T, &T) -> R,
    derived: fn(&i128, &i128) -> R,
) -> Option<Callee> {
    let agrees = variants.iter().all(|(a, i)| variants.iter().all(|(b, j)| own(a, b) == derived(i, j)));
    assert!(
        agrees,
        "`{}` has a comparison of its own, which the GPU cannot use: derive it",
        std::any::type_name::<T>()
    );
    None
}

/// The first parameter of [`Operator`].
pub mod operators {
    macro_rules! tags {
        ($($name:ident)*) => { $(pub enum $name {})* };
    }
    tags!(Add Sub Mul Div Rem BitAnd BitOr BitXor Shl Shr Neg Not Equal Order);
    tags!(AddAssign SubAssign MulAssign DivAssign RemAssign BitAndAssign BitOrAssign BitXorAssign ShlAssign ShrAssign);
}

impl Filling {
    pub fn of_type<T: Gpu + ?Sized>(_: Hole<T>) -> Filling {
        Filling::Type(T::describe())
    }

    pub fn of_constant<T: Gpu>(_: Hole<T>, value: T) -> Filling {
        let mut writer = Writer::new(None);
        value.send(&mut writer);
        Filling::Constant(T::describe(), writer.bytes)
    }

    pub fn of_call<R: Gpu, D: Describe>(_: Hole<Called<R, D>>) -> Filling {
        Filling::Call(Callee::of::<D>(), R::describe())
    }

    pub fn of_operator<Op, L: Operator<Op, R>, R>(_: Hole<Op>, _: Hole<L>, _: Hole<R>) -> Filling {
        Filling::Operator(L::callee())
    }
}

/// Makes the code after it unreachable.
pub fn diverge() -> ! {
    unreachable!("the copy of a function that only rustc reads was run")
}

/// A value of the type in a hole.
pub fn any<T>(_: Hole<T>) -> T {
    diverge()
}

#[inline(always)]
pub fn tap<T>(_: Hole<T>, value: T) -> T {
    value
}

#[allow(clippy::mut_from_ref)]
pub fn tap_place<T: ?Sized>(_: Hole<T>, _: &T) -> &mut T {
    diverge()
}

pub fn tap_call<R, D>(_: Hole<Called<R, D>>, _: Called<R, D>) -> R {
    diverge()
}

/// Two functions have the same type only if they are the same function.
pub fn same_function<F>(_: &F, _: &F) -> F {
    diverge()
}

pub fn require_integer<T: Integer>(_: Hole<T>) {}

pub fn require_number<T: Number>(_: Hole<T>) {}

pub fn require_primitive<T: Primitive>(_: Hole<T>) {}

pub fn require_reduce<Op, T: Reduce<Op>>(_: Hole<Op>, _: Hole<T>) {}

pub fn require_slice<T: SliceLike + ?Sized>(_: Hole<T>) {}

/// Each thread has its own copy of an array of floats that a loop accumulates into.
pub fn require_tally<Op, A: Reduce<Op>, T: Primitive>(_: Hole<Op>, _: Hole<A>, _: Hole<T>) {
    const {
        assert!(
            !T::FLOAT || size_of::<A>() <= 256 * size_of::<T>(),
            "a `#[parallel]` loop can accumulate into at most 256 floats of a local array; mark the statement `#[atomic]`"
        );
    }
}

#[diagnostic::on_unimplemented(
    message = "a `#[gpu]` function cannot iterate over `{Self}`",
    note = "it can iterate over ranges, slices and arrays; write a range and its adaptors in the loop's header"
)]
pub trait SliceLike {}

impl<T> SliceLike for [T] {}
impl<T> SliceLike for crate::Array<T> {}
impl<T, const N: usize> SliceLike for [T; N] {}
impl<T: SliceLike + ?Sized> SliceLike for &T {}
impl<T: SliceLike + ?Sized> SliceLike for &mut T {}

pub fn require_order_free<T: Accumulates>(_: Hole<T>) {}

/// Stands in for the companion of a function that lacks `#[gpu]`.
#[diagnostic::on_unimplemented(
    message = "this function is called on the GPU, but is not marked `#[gpu]`",
    label = "add `#[gpu]` to its definition",
    note = "if it is another crate's, write a `#[gpu]` function of your own that does the same"
)]
pub trait Marked {}

/// What the stand-in returns, so that the missing attribute causes no further errors.
pub fn unmarked<R>() -> Called<R, impl Describe> {
    called(|_, _| false)
}
