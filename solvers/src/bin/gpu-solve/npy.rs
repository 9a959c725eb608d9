//! NumPy's `.npy` files.

use std::fs::File;
use std::io::{self, BufReader, BufWriter};
use std::path::Path;

use anyhow::{Context, bail, ensure};
use gpu_runtime::{Array, Backend, Number, Zeroable, gpu, with_backend};
use gpu_solvers::Complex;
use npyz::half::f16;
use npyz::{DType, Deserialize, NpyFile, Order, TypeChar, WriteOptions, WriterBuilder};

/// A number that a file can hold.
#[gpu]
pub trait Value: Number {
    /// Whether it is an integer.
    const IS_WHOLE: bool;

    /// The nearest `f64`.
    fn real(self) -> f64;

    /// What an integer has above its lowest 32 bits, and those.
    fn halves(self) -> (i64, u64);
}

macro_rules! values {
    ($($wide:ident: $($ty:ident)*;)*) => {$($(
        #[gpu]
        #[allow(clippy::unnecessary_cast)]
        impl Value for $ty {
            const IS_WHOLE: bool = 0.5 as $ty == 0 as $ty;

            #[inline]
            fn real(self) -> f64 {
                self as f64
            }

            #[inline]
            fn halves(self) -> (i64, u64) {
                ((self as $wide >> 32) as i64, self as $wide as u32 as u64)
            }
        }
    )*)*};
}

values! { i64: i8 i16 i32 i64 f32 f64; u64: u8 u16 u32 u64; }

/// Does something with the elements of a file, whichever type they have. They are in row-major order.
pub trait Visitor {
    type Output;

    fn real<T: Value>(self, shape: &[usize], values: Array<T>) -> anyhow::Result<Self::Output>;
    fn complex(self, shape: &[usize], values: Array<Complex<f64>>) -> anyhow::Result<Self::Output>;
}

/// `bool` is read as `u8`, `f16` as `f32`, and every complex type as one of `f64`.
pub fn read<V: Visitor>(path: &Path, visitor: V) -> anyhow::Result<V::Output> {
    let opened = File::open(path).with_context(|| path.display().to_string())?;
    let reader = Reader::new(opened).with_context(|| path.display().to_string())?;
    let (shape, dtype) = (reader.shape.clone(), reader.file.dtype());
    let kind = if let DType::Plain(plain) = &dtype { Some((plain.type_char(), plain.size_field())) } else { None };
    macro_rules! visit {
        ($method:ident, $convert:expr) => {
            visitor.$method(&shape, reader.values($convert).with_context(|| path.display().to_string())?)
        };
    }
    match kind {
        Some((TypeChar::Bool, 1)) => visit!(real, |flag: bool| u8::from(flag)),
        Some((TypeChar::Int, 1)) => visit!(real, |value: i8| value),
        Some((TypeChar::Int, 2)) => visit!(real, |value: i16| value),
        Some((TypeChar::Int, 4)) => visit!(real, |value: i32| value),
        Some((TypeChar::Int, 8)) => visit!(real, |value: i64| value),
        Some((TypeChar::Uint, 1)) => visit!(real, |value: u8| value),
        Some((TypeChar::Uint, 2)) => visit!(real, |value: u16| value),
        Some((TypeChar::Uint, 4)) => visit!(real, |value: u32| value),
        Some((TypeChar::Uint, 8)) => visit!(real, |value: u64| value),
        Some((TypeChar::Float, 2)) => visit!(real, f16::to_f32),
        Some((TypeChar::Float, 4)) => visit!(real, |value: f32| value),
        Some((TypeChar::Float, 8)) => visit!(real, |value: f64| value),
        Some((TypeChar::Complex, 8)) => visit!(complex, |z: Complex<f32>| Complex::new(z.re.into(), z.im.into())),
        Some((TypeChar::Complex, 16)) => visit!(complex, |z: Complex<f64>| z),
        _ => bail!(
            "{}: its dtype is {}, but must be bool, or an integer, float or complex type with parts of up to 64 bits",
            path.display(),
            dtype.descr()
        ),
    }
}

struct Reader {
    file: NpyFile<BufReader<File>>,
    shape: Vec<usize>,
    /// Of the whole file, unless it is a pipe.
    bytes: Option<u64>,
}

impl Reader {
    fn new(opened: File) -> anyhow::Result<Reader> {
        let bytes = Some(opened.metadata()?).filter(|metadata| metadata.is_file()).map(|metadata| metadata.len());
        let file = NpyFile::new(BufReader::with_capacity(1 << 16, opened))
            .context("it is not a .npy file, as `numpy.save` writes")?;
        Ok(Reader { shape: file.shape().iter().map(|&len| len as usize).collect(), file, bytes })
    }

    fn values<F: Deserialize, T: Zeroable>(self, convert: fn(F) -> T) -> anyhow::Result<Array<T>> {
        let Reader { file, shape, bytes } = self;
        let len = shape.iter().copied().fold(1, usize::saturating_mul);
        let cut_short = || format!("the file is cut short: its header promises a shape of {shape:?}");
        ensure!(bytes.is_none_or(|bytes| len.saturating_mul(size_of::<F>()) as u64 <= bytes), cut_short());
        // It need not fit on the GPU.
        let mut array = with_backend(Backend::Cpu, || Array::try_zeros(len))?;
        let (values, mut places) = (array.as_mut_slice(), Places::new(&shape, file.order()));
        for value in file.data()? {
            values[places.next()] = match value {
                Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => bail!(cut_short()),
                value => convert(value?),
            };
        }
        Ok(array)
    }
}

/// The row-major index of each element of a file in turn.
struct Places {
    /// The length, stride and current index of each axis, from the one that the file steps first.
    axes: Vec<(usize, usize, usize)>,
    place: usize,
}

impl Places {
    fn new(shape: &[usize], order: Order) -> Places {
        let axis = |axis: usize| (shape[axis], shape[axis + 1..].iter().copied().fold(1, usize::saturating_mul), 0);
        let axes = if order == Order::C { vec![(usize::MAX, 1, 0)] } else { (0..shape.len()).map(axis).collect() };
        Places { axes, place: 0 }
    }

    #[inline]
    fn next(&mut self) -> usize {
        let place = self.place;
        for (len, stride, index) in &mut self.axes {
            (*index, self.place) = (*index + 1, self.place + *stride);
            if index < len {
                break;
            }
            (*index, self.place) = (0, self.place - *len * *stride);
        }
        place
    }
}

/// The index along each axis of an element in row-major order.
pub fn position(shape: &[usize], element: usize) -> Vec<usize> {
    (0..shape.len()).map(|axis| element / shape[axis + 1..].iter().product::<usize>() % shape[axis]).collect()
}

pub fn write(file: &mut File, shape: &[usize], values: &[f64]) -> io::Result<()> {
    let shape: Vec<_> = shape.iter().map(|&len| len as u64).collect();
    let mut writer = WriteOptions::new().default_dtype().shape(&shape).writer(BufWriter::new(file)).begin_nd()?;
    writer.extend(values.iter().copied())?;
    writer.finish()
}
