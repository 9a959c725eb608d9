//! Says who implements an operator: the prelude, or a `#[gpu]` impl.

use crate::holes::{Callee, Filling, Hole};

/// A primitive value, or a reference to one: what the built-in operators take.
#[doc(hidden)]
pub trait Operand {}

impl Operand for bool {}
impl<T: Operand> Operand for &T {}
impl<T: Operand> Operand for &mut T {}

/// The operator `Op` of `Self` and `Rhs`. `#[gpu]` on an operator's impl implements it.
#[diagnostic::on_unimplemented(
    message = "this operator cannot be used on `{Self}` on the GPU",
    label = "its `impl` is not marked `#[gpu]`",
    note = "for `==` on a struct, derive `PartialEq`; for a type parameter, name the operator's trait in its bounds, or `gpu_runtime::Real`"
)]
pub trait Operator<Op, Rhs: ?Sized> {
    /// The user's impl, if it is one.
    fn callee() -> Option<Callee> {
        None
    }
}

impl Filling {
    pub fn of_operator<Op, L: Operator<Op, R>, R>(_: Hole<Op>, _: Hole<L>, _: Hole<R>) -> Filling {
        Filling::Operator(L::callee())
    }
}

/// The first parameter of [`Operator`].
pub mod operators {
    macro_rules! tags {
        ($($name:ident)*) => { $(pub enum $name {})* };
    }
    tags!(Add Sub Mul Div Rem BitAnd BitOr BitXor Shl Shr Neg Not Equal Order);
    tags!(AddAssign SubAssign MulAssign DivAssign RemAssign BitAndAssign BitOrAssign BitXorAssign ShlAssign ShrAssign);
}

#[diagnostic::do_not_recommend]
impl<Op, L: Operand, R: Operand> Operator<Op, R> for L {}

/// Types that compare part by part, as the linker has them do.
macro_rules! compounds {
    ($([$($part:ident)* $(; $len:ident)?] $ty:ty,)*) => {$(
        compounds!(@ Equal [$($part)* $(; $len)?] $ty);
        compounds!(@ Order [$($part)* $(; $len)?] $ty);
        compounds!(@ Equal [$($part)* $(; $len)?] &$ty);
        compounds!(@ Order [$($part)* $(; $len)?] &$ty);
    )*};
    (@ $op:ident [$($part:ident)* $(; $len:ident)?] $ty:ty) => {
        #[diagnostic::do_not_recommend]
        impl<$($part: Operator<operators::$op, $part>),* $(, const $len: usize)?> Operator<operators::$op, Self> for $ty {
            fn callee() -> Option<Callee> {
                $($part::callee();)*
                None
            }
        }
    };
}

compounds! {
    [A] Option<A>,
    [A; N] [A; N],
    [A] (A,),
    [A B] (A, B),
    [A B C] (A, B, C),
    [A B C D] (A, B, C, D),
    [A B C D E] (A, B, C, D, E),
    [A B C D E F] (A, B, C, D, E, F),
    [A B C D E F G] (A, B, C, D, E, F, G),
    [A B C D E F G H] (A, B, C, D, E, F, G, H),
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
