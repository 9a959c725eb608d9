//! The types that can be on the GPU, and how their values get there and back.

use crate::marshal::{Reader, Writer};
use crate::types::{Kind, Scalar, Type};

/// A type that `#[gpu]` functions can use. `#[gpu]` on a struct or enum implements it.
///
/// # Safety
///
/// Not to be implemented by hand: the hidden items must agree on one layout.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used on the GPU",
    label = "this is used in a `#[gpu]` function",
    note = "mark your own structs and enums with `#[gpu]`, and bound a type parameter by `gpu_runtime::Element`",
    note = "the elements of a slice must be `Copy`, and hold no `Option` or reference",
    note = "nothing can be allocated on the GPU: use a fixed array, or take a slice as a parameter"
)]
pub unsafe trait Gpu: Send + Sync {
    /// Whether the device has the same bytes as the host.
    #[doc(hidden)]
    const PLAIN: bool;
    #[doc(hidden)]
    const ALIGN: usize;
    #[doc(hidden)]
    const SIZE: usize;
    #[doc(hidden)]
    const SLICE: bool = false;

    #[doc(hidden)]
    fn describe() -> Type;

    /// Writes the value for a kernel that only reads through it.
    #[doc(hidden)]
    fn send(&self, writer: &mut Writer);

    /// Writes the value for a kernel that may store through it.
    #[doc(hidden)]
    fn send_mut(&mut self, writer: &mut Writer) {
        Self::send(self, writer);
    }

    /// Writes the value as a parameter of a kernel.
    #[doc(hidden)]
    fn send_argument(&mut self, writer: &mut Writer) {
        self.send_mut(writer);
    }

    /// A number's value, for estimating work. Anything else gives NaN.
    #[doc(hidden)]
    fn __magnitude(&self) -> f64 {
        f64::NAN
    }

    /// Reads a value that holds no references. The linker lets no other leave a kernel.
    #[doc(hidden)]
    fn receive(_: &mut Reader) -> Self
    where
        Self: Sized,
    {
        unreachable!("a kernel returned a reference")
    }

    /// Takes over what a kernel stored in the value. References stay as they are.
    #[doc(hidden)]
    fn update(&mut self, reader: &mut Reader);
}

/// A type that can be an element of an [`Array`](crate::Array) or of a slice on the GPU.
///
/// Numbers and `bool` are elements. So are tuples, fixed arrays and `#[gpu]` types that are `Copy` and hold only elements.
///
/// # Safety
///
/// Not to be implemented by hand: the device must have the same bytes as the host.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an element of a slice or `Array` on the GPU",
    note = "elements are numbers, `bool`, and tuples, arrays and `#[gpu]` types of them that derive `Copy`",
    note = "bound a type parameter by `gpu_runtime::Element`"
)]
pub unsafe trait Element: Gpu + Copy + 'static {}

/// An [`Element`] that [`Array::zeros`](crate::Array::zeros) can make.
///
/// # Safety
///
/// All-zero bytes must be a valid value.
#[diagnostic::on_unimplemented(
    message = "zero bytes may not be a valid `{Self}`",
    note = "use `Array::from(vec![value; n])`"
)]
pub unsafe trait Zeroable: Element {}

/// Implements [`Gpu`] for a type whose bytes the device shares.
#[doc(hidden)]
#[macro_export]
macro_rules! __plain_value {
    ($description:expr) => {
        const PLAIN: bool = true;
        const ALIGN: usize = ::core::mem::align_of::<Self>();
        const SIZE: usize = ::core::mem::size_of::<Self>();

        fn describe() -> $crate::__private::Type {
            $description
        }

        fn send(&self, writer: &mut $crate::__private::Writer) {
            writer.plain(self);
        }

        fn receive(reader: &mut $crate::__private::Reader) -> Self {
            reader.plain()
        }

        fn update(&mut self, reader: &mut $crate::__private::Reader) {
            *self = reader.plain();
        }
    };
}

/// Implements [`Gpu`] for a struct or tuple. `$build` makes one from variables named as in the brackets.
#[doc(hidden)]
#[macro_export]
macro_rules! __record_value {
    ($name:expr, $build:expr, $([$member:tt $variable:ident $c_name:expr, $ty:ty])*) => {
        const PLAIN: bool = true $(&& <$ty as $crate::Gpu>::PLAIN)*;
        const ALIGN: usize = if <Self as $crate::Gpu>::PLAIN {
            ::core::mem::align_of::<Self>()
        } else {
            // The largest of several powers of two is the top bit of their union.
            1 << (1_usize $(| <$ty as $crate::Gpu>::ALIGN)*).ilog2()
        };
        const SIZE: usize = if <Self as $crate::Gpu>::PLAIN {
            ::core::mem::size_of::<Self>()
        } else {
            let end = 0_usize;
            $(let end = end.next_multiple_of(<$ty as $crate::Gpu>::ALIGN) + <$ty as $crate::Gpu>::SIZE;)*
            end.next_multiple_of(<Self as $crate::Gpu>::ALIGN)
        };

        fn describe() -> $crate::__private::Type {
            let fields = ::std::vec![$($crate::__private::Field {
                name: $c_name,
                ty: <$ty as $crate::Gpu>::describe(),
                offset: ::core::mem::offset_of!(Self, $member),
            }),*];
            match <Self as $crate::Gpu>::PLAIN {
                true => $crate::__private::Type::plain_record::<Self>($name, fields),
                false => $crate::__private::Type::c_record($name, fields),
            }
        }

        fn send(&self, writer: &mut $crate::__private::Writer) {
            match <Self as $crate::Gpu>::PLAIN {
                true => writer.plain(self),
                false => writer.aligned::<Self>(|_writer| { $($crate::Gpu::send(&self.$member, _writer);)* }),
            }
        }

        fn send_mut(&mut self, writer: &mut $crate::__private::Writer) {
            match <Self as $crate::Gpu>::PLAIN {
                true => writer.plain(self),
                false => writer.aligned::<Self>(|_writer| { $($crate::Gpu::send_mut(&mut self.$member, _writer);)* }),
            }
        }

        fn receive(reader: &mut $crate::__private::Reader) -> Self {
            match <Self as $crate::Gpu>::PLAIN {
                true => reader.plain(),
                false => reader.aligned::<Self, _>(|_reader| {
                    $(let $variable = <$ty as $crate::Gpu>::receive(_reader);)*
                    $build
                }),
            }
        }

        fn update(&mut self, reader: &mut $crate::__private::Reader) {
            match <Self as $crate::Gpu>::PLAIN {
                true => *self = reader.plain(),
                false => reader.aligned::<Self, _>(|_reader| { $($crate::Gpu::update(&mut self.$member, _reader);)* }),
            }
        }
    };
}

macro_rules! scalars {
    ($($kind:ident: $($ty:ident $([$via:ty])?)*;)*) => {$($(
        // SAFETY: the prelude defines a type of this name with the same representation.
        #[diagnostic::do_not_recommend]
        unsafe impl Gpu for $ty {
            __plain_value!(Type::Scalar(Scalar { name: stringify!($ty), kind: Kind::$kind, size: size_of::<$ty>() }));

            fn __magnitude(&self) -> f64 {
                *self $(as $via)? as f64
            }
        }
        // SAFETY: as above.
        #[diagnostic::do_not_recommend]
        unsafe impl Element for $ty {}
        // SAFETY: zero bytes are 0, 0.0 or `false`.
        #[diagnostic::do_not_recommend]
        unsafe impl Zeroable for $ty {}
    )*)*};
}

scalars! {
    Bool: bool[u8];
    Signed: i8 i16 i32 i64 isize;
    Unsigned: u8 u16 u32 u64 usize;
    Float: f32 f64;
}

macro_rules! tuples {
    ($(($($member:tt $variable:ident $ty:ident),*))*) => {$(
        // SAFETY: the description is made from the offsets that rustc chose, or lays out the fields as they are sent.
        #[allow(clippy::unused_unit)]
        #[diagnostic::do_not_recommend]
        unsafe impl<$($ty: Gpu),*> Gpu for ($($ty,)*) {
            __record_value!("Tuple", ($($variable,)*), $([$member $variable concat!("_", $member), $ty])*);
        }
        // SAFETY: a tuple of plain types is plain.
        #[diagnostic::do_not_recommend]
        unsafe impl<$($ty: Element),*> Element for ($($ty,)*) {}
        // SAFETY: each field may be zero.
        #[diagnostic::do_not_recommend]
        unsafe impl<$($ty: Zeroable),*> Zeroable for ($($ty,)*) {}
    )*};
}

tuples! {
    ()
    (0 a A)
    (0 a A, 1 b B)
    (0 a A, 1 b B, 2 c C)
    (0 a A, 1 b B, 2 c C, 3 d D)
    (0 a A, 1 b B, 2 c C, 3 d D, 4 e E)
    (0 a A, 1 b B, 2 c C, 3 d D, 4 e E, 5 f F)
    (0 a A, 1 b B, 2 c C, 3 d D, 4 e E, 5 f F, 6 g G)
    (0 a A, 1 b B, 2 c C, 3 d D, 4 e E, 5 f F, 6 g G, 7 h H)
}

// SAFETY: elements follow each other on the device as they do here.
#[diagnostic::do_not_recommend]
unsafe impl<T: Gpu, const N: usize> Gpu for [T; N] {
    const PLAIN: bool = T::PLAIN;
    const ALIGN: usize = T::ALIGN;
    const SIZE: usize = T::SIZE * N;

    fn describe() -> Type {
        Type::Array(Box::new(T::describe()), N)
    }

    fn send(&self, writer: &mut Writer) {
        writer.aligned::<Self>(|writer| self.iter().for_each(|element| element.send(writer)));
    }

    fn send_mut(&mut self, writer: &mut Writer) {
        writer.aligned::<Self>(|writer| self.iter_mut().for_each(|element| element.send_mut(writer)));
    }

    fn receive(reader: &mut Reader) -> Self {
        reader.aligned::<Self, _>(|reader| std::array::from_fn(|_| T::receive(reader)))
    }

    fn update(&mut self, reader: &mut Reader) {
        reader.aligned::<Self, _>(|reader| self.iter_mut().for_each(|element| element.update(reader)));
    }
}

// SAFETY: an array of a plain type is plain.
#[diagnostic::do_not_recommend]
unsafe impl<T: Element, const N: usize> Element for [T; N] {}
// SAFETY: each element may be zero.
#[diagnostic::do_not_recommend]
unsafe impl<T: Zeroable, const N: usize> Zeroable for [T; N] {}

// SAFETY: sent and read as the prelude's `Option` is laid out: the value, then a flag.
#[diagnostic::do_not_recommend]
unsafe impl<T: Gpu> Gpu for Option<T> {
    const PLAIN: bool = false;
    const ALIGN: usize = T::ALIGN;
    const SIZE: usize = if T::SIZE == 0 { 2_usize.next_multiple_of(T::ALIGN) } else { T::SIZE + T::ALIGN };

    fn describe() -> Type {
        Type::Option(Box::new(T::describe()))
    }

    fn send(&self, writer: &mut Writer) {
        writer.option::<T>(self.as_ref().map(|value| |writer: &mut Writer| value.send(writer)));
    }

    fn send_mut(&mut self, writer: &mut Writer) {
        writer.option::<T>(self.as_mut().map(|value| |writer: &mut Writer| value.send_mut(writer)));
    }

    fn receive(reader: &mut Reader) -> Self {
        reader.option::<T>().map(|mut value| T::receive(&mut value))
    }

    fn update(&mut self, reader: &mut Reader) {
        match (reader.option::<T>(), self.as_mut()) {
            (Some(mut new), Some(old)) => old.update(&mut new),
            (new, _) => *self = new.map(|mut value| T::receive(&mut value)),
        }
    }
}

// SAFETY: sent as the prelude's `Slice`.
#[diagnostic::do_not_recommend]
unsafe impl<T: Element> Gpu for [T] {
    const PLAIN: bool = false;
    const ALIGN: usize = 8;
    const SIZE: usize = 16;
    const SLICE: bool = true;

    fn describe() -> Type {
        Type::Slice(Box::new(T::describe()))
    }

    fn send(&self, writer: &mut Writer) {
        writer.slice(self);
    }

    fn send_mut(&mut self, writer: &mut Writer) {
        writer.slice_mut(self);
    }

    fn update(&mut self, reader: &mut Reader) {
        reader.skip_reference(true);
    }
}

macro_rules! references {
    ($($mutable:literal: $ty:ty { $($special:tt)* })*) => {$(
        // SAFETY: sent as a slice, or as the address of a copy on the device.
        unsafe impl<T: Gpu + ?Sized> Gpu for $ty {
            const PLAIN: bool = false;
            const ALIGN: usize = 8;
            const SIZE: usize = if T::SLICE { 16 } else { 8 };

            fn describe() -> Type {
                T::describe().reference($mutable)
            }

            fn send(&self, writer: &mut Writer) {
                if T::SLICE { T::send(self, writer) } else { writer.pointer::<T>(self) }
            }

            $($special)*

            fn update(&mut self, reader: &mut Reader) {
                reader.skip_reference(T::SLICE);
            }
        }
    )*};
}

references! {
    false: &T {
        fn send_argument(&mut self, writer: &mut Writer) {
            writer.inline_if_small::<T>(self);
        }
    }
    true: &mut T {
        fn send_mut(&mut self, writer: &mut Writer) {
            if T::SLICE { T::send_mut(self, writer) } else { writer.pointer_mut::<T>(self) }
        }
    }
}
