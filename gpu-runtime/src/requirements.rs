//! The bounds that the macro holds expressions to. Each trait words the error of a type that lacks it.

use std::any::type_name;

use crate::holes::{Called, Changes, Hole, Measures, Reads};
use crate::number::{Accumulates, Integer, Number};
use crate::operator::Operand;
use crate::reduce::{Primitive, Reduce, Tallied};

pub fn require_integer<T: Integer>(_: Hole<T>) {}

pub fn require_number<T: Number>(_: Hole<T>) {}

pub fn require_primitive<T: Primitive>(_: Hole<T>) {}

pub fn require_printable<T: Shown>(_: Hole<T>) {}

#[diagnostic::on_unimplemented(
    message = "on the GPU, a message can show only numbers and `bool`, not `{Self}`",
    note = "show each field by itself"
)]
pub trait Shown {}

#[diagnostic::do_not_recommend]
impl<T: Operand> Shown for T {}

pub fn require_built_in<T: BuiltIn>(_: Hole<T>) {}

#[diagnostic::on_unimplemented(
    message = "in an index, a reduction or an atomic statement, an operator must be Rust's own, and not that of `{Self}`",
    label = "this must be a number",
    note = "write the step as a method, or name a reduction of your own with `#[parallel(reduce(..))]`"
)]
pub trait BuiltIn {}

#[diagnostic::do_not_recommend]
impl<T: Tallied> BuiltIn for T {}

pub fn require_order_free<T: Accumulates>(_: Hole<T>) {}

pub fn require_reduce<Op, T: Reduce<Op>>(_: Hole<Op>, _: Hole<T>) {}

/// Each thread has its own copy of an array of floats that a loop accumulates into.
pub fn require_tally<Op, A: Reduce<Op>, T: Tallied>(_: Hole<Op>, _: Hole<A>, _: Hole<T>) {
    const {
        assert!(
            !T::FLOAT || size_of::<A>() <= 256 * size_of::<T>(),
            "a `#[parallel]` loop can accumulate into at most 256 floats of a local array; mark the statement `#[atomic]`"
        );
    }
}

pub fn require_slice<T: SliceLike + ?Sized>(_: Hole<T>) {}

#[diagnostic::on_unimplemented(
    message = "on the GPU, this must be a slice or an array, not `{Self}`",
    note = "in place of a `Vec`, take a slice as a parameter, or an `Array` as a field",
    note = "write a range or an iterator's methods where they are used, and take an `Option` apart with `match`"
)]
pub trait SliceLike {}

impl<T> SliceLike for [T] {}
impl<T> SliceLike for crate::Array<T> {}
impl<T, const N: usize> SliceLike for [T; N] {}
#[diagnostic::do_not_recommend]
impl<T: SliceLike + ?Sized> SliceLike for &T {}
#[diagnostic::do_not_recommend]
impl<T: SliceLike + ?Sized> SliceLike for &mut T {}

pub fn require_reference<T: Reference>(_: Hole<T>) {}

#[diagnostic::on_unimplemented(
    message = "the GPU cannot use the `Deref` impl of `{Self}`",
    note = "name the field that it leads to"
)]
pub trait Reference {}

#[diagnostic::do_not_recommend]
impl<T: ?Sized> Reference for &T {}
#[diagnostic::do_not_recommend]
impl<T: ?Sized> Reference for &mut T {}
#[diagnostic::do_not_recommend]
impl<T> Reference for crate::Array<T> {}

pub fn require_shared<T>(_: Hole<T>)
where
    (): OnlyRead<T>,
{
}

/// A use of something that all iterations share. Were `T` to implement it, rustc would replace the advice by "add `&`".
#[diagnostic::on_unimplemented(
    message = "iterations of this `#[parallel]` loop can race: this call may change something that others use too",
    label = "it is borrowed as `&mut` here",
    note = "lend each iteration only its own part, as in `f(&mut a[i * n..(i + 1) * n])` or `a[i].step()`; declare it inside the loop; or remove `#[parallel]`"
)]
pub trait OnlyRead<T> {}

#[diagnostic::do_not_recommend]
impl<T: ?Sized> OnlyRead<&T> for () {}
#[diagnostic::do_not_recommend]
impl<R, D> OnlyRead<Called<R, D, Reads>> for () {}
#[diagnostic::do_not_recommend]
impl<R, D> OnlyRead<Called<R, D, Measures>> for () {}

pub fn require_length<R, D, M: Length>(_: Hole<Called<R, D, M>>) {}

#[diagnostic::on_unimplemented(message = "on the GPU, this must be the slice's own method: give yours another name")]
pub trait Length {}

#[diagnostic::do_not_recommend]
impl Length for Measures {}

/// The GPU evaluates the right side of `+=` and its kin first. Rust does so only if it knows both sides to be primitive.
pub fn require_right_first<Left: KnownPrimitive, Right: KnownPrimitive>(_: Hole<Left>, _: Hole<Right>) {}

/// The same, if a call on one side changes its receiver or an argument.
pub fn require_right_first_if_changed<Left, Right, Call: InAnyOrder<Left, Right>>(
    _: Hole<Left>,
    _: Hole<Right>,
    _: Hole<Call>,
) {
}

#[diagnostic::on_unimplemented(
    message = "one side of this assignment changes what the other uses, and their order depends on their types",
    note = "evaluate one of them first, with `let`"
)]
pub trait KnownPrimitive {}

pub trait InAnyOrder<Left, Right> {}

impl<Left, Right, R, D> InAnyOrder<Left, Right> for Called<R, D, Reads> {}
impl<Left, Right, R, D> InAnyOrder<Left, Right> for Called<R, D, Measures> {}
impl<Left: KnownPrimitive, Right: KnownPrimitive, R, D> InAnyOrder<Left, Right> for Called<R, D, Changes> {}

macro_rules! known_primitives {
    ($($ty:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl KnownPrimitive for $ty {}
    )*};
}

known_primitives!(bool f32 f64 i8 i16 i32 i64 isize u8 u16 u32 u64 usize);

/// Checks that `Sibling` belongs to `Function`. Rust looks the two up separately, so an unmarked function can hide a marked
/// one and leave its sibling in sight. Their types cannot be written, but their paths can be compared.
pub fn require_marked<Function, Sibling>(_: Hole<Function>, _: Hole<Sibling>) {
    let (function, sibling) = (type_name::<Function>(), type_name::<Sibling>());
    let suffix = ["::__gpu", "__with_gpu_attribute"].into_iter().filter_map(|suffix| sibling.rfind(suffix)).max();
    let owner = &sibling[..suffix.unwrap_or_default()];
    let is_marked = if owner.ends_with("::__Callee") || owner.contains(" as gpu_runtime::") {
        is_built_in(function)
    } else {
        function.strip_prefix(owner).is_some_and(|generics| generics.is_empty() || generics.starts_with('<'))
    };
    assert!(is_marked, "`{function}` is called on the GPU, but is not marked `#[gpu]`: add that to its definition");
}

/// Whether a function, or the trait that declares it, is from a crate whose functions the runtime has siblings for.
fn is_built_in(path: &str) -> bool {
    let owner = path.strip_prefix('<').and_then(|qualified| qualified.split_once(" as ")).map_or(path, |(_, of)| of);
    matches!(owner.split("::").next(), Some("core" | "std" | "num_complex" | "gpu_runtime"))
}
