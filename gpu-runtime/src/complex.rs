//! `num_complex::Complex` on the GPU. Its operators and methods are written again here, in the same order of
//! operations, because the GPU can run only what is marked. The tests hold each against the original.

#![expect(dead_code, reason = "the host runs the originals")]

use num_complex::Complex;

use crate::holes::{Called, Callee, Describe, Reads, hole};
use crate::operator::{Operator, operators};
use crate::reduce::{Difference, Reduce, Sum, Tallied};
use crate::taps::any;
use crate::value::{Element, Gpu, Zeroable};
use crate::{Real, RealOrComplex, gpu};

// SAFETY: the description is made from the offsets that rustc chose.
#[diagnostic::do_not_recommend]
unsafe impl<T: Gpu> Gpu for Complex<T> {
    crate::__record_value!("Complex", Complex { re, im }, [re re "re", T][im im "im", T]);
}
// SAFETY: a pair of plain values is plain.
#[diagnostic::do_not_recommend]
unsafe impl<T: Element> Element for Complex<T> {}
// SAFETY: each part may be zero.
#[diagnostic::do_not_recommend]
unsafe impl<T: Zeroable> Zeroable for Complex<T> {}

impl<T: Real> Operator<operators::Equal, Self> for Complex<T> {}

impl RealOrComplex for Complex<f32> {}
impl RealOrComplex for Complex<f64> {}

#[diagnostic::do_not_recommend]
impl<T: Real> Tallied for Complex<T> {
    const FLOAT: bool = true;
}

/// Sums are taken part by part.
macro_rules! reductions {
    ($($op:ident)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Real> Reduce<$op> for Complex<T> {
            const IDENTITY: Self = Complex::new(<T as Reduce<$op>>::IDENTITY, <T as Reduce<$op>>::IDENTITY);

            #[inline]
            fn combine(self, other: Self) -> Self {
                Complex::new(Reduce::<$op>::combine(self.re, other.re), Reduce::<$op>::combine(self.im, other.im))
            }

            #[inline]
            fn apply(self, total: Self) -> Self {
                Complex::new(Reduce::<$op>::apply(self.re, total.re), Reduce::<$op>::apply(self.im, total.im))
            }
        }
    )*};
}

reductions!(Sum Difference);

/// The callee of a call that is never made.
fn callee_of<R, D: Describe, M>(_: impl FnOnce() -> Called<R, D, M>) -> Option<Callee> {
    Some(Callee::of::<D>())
}

/// Each row is an operator, the types that have it, and a function that does it.
macro_rules! operators {
    ($($op:ident for $($ty:ident)|*: fn $name:ident($($operand:ident: $operand_type:ty),*) -> $result:ty $body:block)*) => {$(
        #[gpu]
        fn $name<T: Real>($($operand: $operand_type),*) -> $result $body

        operators!(@ $op $name ($($operand)*) $($ty)*);
    )*};
    (@ $op:ident $name:ident $operands:tt Complex) => { operators!(@impl [T: Real] T, $op $name $operands Complex<T>, Complex<T>); };
    (@ $op:ident $name:ident $operands:tt Right) => { operators!(@impl [T: Real] T, $op $name $operands Complex<T>, T); };
    (@ $op:ident $name:ident $operands:tt Left) => {
        operators!(@impl [] f32, $op $name $operands f32, Complex<f32>);
        operators!(@impl [] f64, $op $name $operands f64, Complex<f64>);
    };
    (@impl [$($generics:tt)*] $real:ty, $op:ident $name:ident ($($operand:ident)*) $left:ty, $right:ty) => {
        impl<$($generics)*> Operator<operators::$op, $right> for $left {
            fn callee() -> Option<Callee> {
                callee_of(|| { $(let $operand = any(hole());)* $name::__gpu::<$real>($($operand),*) })
            }
        }
    };
}

operators! {
    Neg for Complex: fn neg(a: Complex<T>) -> Complex<T> { new(-a.re, -a.im) }
    Add for Complex: fn add(a: Complex<T>, b: Complex<T>) -> Complex<T> { new(a.re + b.re, a.im + b.im) }
    Sub for Complex: fn sub(a: Complex<T>, b: Complex<T>) -> Complex<T> { new(a.re - b.re, a.im - b.im) }
    Mul for Complex: fn mul(a: Complex<T>, b: Complex<T>) -> Complex<T> { new(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re) }
    Div for Complex: fn div(a: Complex<T>, b: Complex<T>) -> Complex<T> {
        unscale(&new(a.re * b.re + a.im * b.im, a.im * b.re - a.re * b.im), norm_sqr(&b))
    }
    Add for Right: fn add_real(a: Complex<T>, b: T) -> Complex<T> { new(a.re + b, a.im) }
    Sub for Right: fn sub_real(a: Complex<T>, b: T) -> Complex<T> { new(a.re - b, a.im) }
    Mul for Right: fn mul_real(a: Complex<T>, b: T) -> Complex<T> { scale(&a, b) }
    Div for Right: fn div_real(a: Complex<T>, b: T) -> Complex<T> { unscale(&a, b) }
    Add for Left: fn real_add(a: T, b: Complex<T>) -> Complex<T> { new(a + b.re, b.im) }
    Sub for Left: fn real_sub(a: T, b: Complex<T>) -> Complex<T> { new(a - b.re, T::ZERO - b.im) }
    Mul for Left: fn real_mul(a: T, b: Complex<T>) -> Complex<T> { scale(&b, a) }
    Div for Left: fn real_div(a: T, b: Complex<T>) -> Complex<T> { new(a * b.re / norm_sqr(&b), T::ZERO - a * b.im / norm_sqr(&b)) }
    AddAssign for Complex: fn add_assign(a: &mut Complex<T>, b: Complex<T>) -> () { *a = add(*a, b) }
    SubAssign for Complex: fn sub_assign(a: &mut Complex<T>, b: Complex<T>) -> () { *a = sub(*a, b) }
    MulAssign for Complex: fn mul_assign(a: &mut Complex<T>, b: Complex<T>) -> () { *a = mul(*a, b) }
    DivAssign for Complex: fn div_assign(a: &mut Complex<T>, b: Complex<T>) -> () { *a = div(*a, b) }
    AddAssign for Right: fn add_assign_real(a: &mut Complex<T>, b: T) -> () { a.re += b }
    SubAssign for Right: fn sub_assign_real(a: &mut Complex<T>, b: T) -> () { a.re -= b }
    MulAssign for Right: fn mul_assign_real(a: &mut Complex<T>, b: T) -> () { *a = scale(a, b) }
    DivAssign for Right: fn div_assign_real(a: &mut Complex<T>, b: T) -> () { *a = unscale(a, b) }
}

/// Each row is a method's sibling, and a function that does what the method does.
macro_rules! methods {
    ($($sibling:ident($($receiver:tt)*): fn $name:ident($($z:ident: $z_type:ty)? $(; $argument:ident)*) -> $result:ty $body:block)*) => {
        $(
            #[gpu]
            fn $name<T: Real>($($z: $z_type,)? $($argument: T),*) -> $result $body
        )*

        #[allow(non_snake_case, unused_variables)]
        pub trait ComplexSiblings<T: Real>: Sized {
            $(fn $sibling($($receiver)* $($argument: T),*) -> Called<$result, impl Describe, Reads> {
                $(let $z = any(hole());)?
                $name::__gpu::<T>($($z,)? $($argument),*)
            })*
        }
    };
}

impl<T: Real> ComplexSiblings<T> for Complex<T> {}

methods! {
    new__with_gpu_attribute(): fn new(; re; im) -> Complex<T> { Complex { re, im } }
    i__with_gpu_attribute(): fn i() -> Complex<T> { new(T::ZERO, T::ONE) }
    from_polar__with_gpu_attribute(): fn from_polar(; r; theta) -> Complex<T> { new(r * theta.cos(), r * theta.sin()) }
    cis__with_gpu_attribute(): fn cis(; phase) -> Complex<T> { new(phase.cos(), phase.sin()) }
    conj__with_gpu_attribute(&self,): fn conj(z: &Complex<T>) -> Complex<T> { new(z.re, -z.im) }
    inv__with_gpu_attribute(&self,): fn inv(z: &Complex<T>) -> Complex<T> { unscale(&conj(z), norm_sqr(z)) }
    scale__with_gpu_attribute(&self,): fn scale(z: &Complex<T>; by) -> Complex<T> { new(z.re * by, z.im * by) }
    unscale__with_gpu_attribute(&self,): fn unscale(z: &Complex<T>; by) -> Complex<T> { new(z.re / by, z.im / by) }
    norm_sqr__with_gpu_attribute(&self,): fn norm_sqr(z: &Complex<T>) -> T { z.re * z.re + z.im * z.im }
    norm__with_gpu_attribute(self,): fn norm(z: Complex<T>) -> T { z.re.hypot(z.im) }
    arg__with_gpu_attribute(self,): fn arg(z: Complex<T>) -> T { z.im.atan2(z.re) }
}
