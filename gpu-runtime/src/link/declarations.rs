//! Declares a program's structs and constants, and writes constant values.

use std::collections::HashMap;
use std::fmt::Write;
use std::mem::MaybeUninit;
use std::sync::Arc;

use super::names::Names;
use crate::printable::Printable;
use crate::types::Bytes;
use crate::types::{Field, Kind, Record, Scalar, Type};

/// A constant's bytes, and what its references refer to.
#[derive(Clone, Copy)]
pub(super) struct Image<'a> {
    pub bytes: &'a Bytes,
    pub targets: &'a [Vec<MaybeUninit<u8>>],
}

impl Image<'_> {
    fn from(self, offset: usize) -> Self {
        Image { bytes: &self.bytes[offset..], ..self }
    }
}

/// Their names start with a capital, and those of variables never do.
pub(super) struct Declarations {
    pub text: String,
    names: Names,
    records: HashMap<Arc<Record>, String>,
    /// By name and value.
    constants: HashMap<(&'static str, String), String>,
}

impl Declarations {
    pub fn new() -> Declarations {
        let names = Names::without(&[
            "Ahead", "At", "Batch", "Borrowed", "Caller", "Full", "InBounds", "Inner", "Outer", "Parts", "Slot",
            "Scratch", "Shared", "NULL", "NAN", "INFINITY",
        ]);
        Declarations { text: String::new(), names, records: HashMap::new(), constants: HashMap::new() }
    }

    fn unique(&mut self, name: &str) -> String {
        let capital =
            name.starts_with(|first: char| first.is_ascii_uppercase()) && !name.starts_with(super::origins::PREFIX);
        self.names.unique(&if capital { name.to_owned() } else { format!("R_{name}") })
    }

    /// The C name of a type. Mutability is dropped: rustc has checked it.
    pub fn name(&mut self, ty: &Type) -> String {
        match ty {
            Type::Scalar(scalar) => scalar.name.to_owned(),
            Type::Array(element, len) => format!("rs::Array<{}, {len}>", self.name(element)),
            Type::Slice(element) => format!("rs::Slice<{}>", self.name(element)),
            Type::Ref { to, .. } if to.is_slice() => self.name(to),
            Type::Ref { to, .. } => format!("{}*", self.name(to)),
            Type::Option(value) => format!("rs::Option<{}>", self.name(value)),
            Type::Record(_) if ty.is_unit() => "rs::Unit".to_owned(),
            Type::Record(record) => self.records.get(record).cloned().unwrap_or_else(|| self.declare(record)),
        }
    }

    fn declare(&mut self, record: &Arc<Record>) -> String {
        let mut body = String::new();
        for (padding, field) in stored_fields(record) {
            if padding > 0 {
                writeln!(body, "    u8 padding_{}[{padding}];", field.offset).unwrap();
            }
            writeln!(body, "    {} {};", self.name(&field.ty), field.name).unwrap();
        }
        let name = self.unique(record.name);
        let natural = stored_fields(record).map(|(_, field)| field.ty.align()).max().unwrap_or(1);
        let align = if record.align > natural { format!("alignas({}) ", record.align) } else { String::new() };
        writeln!(self.text, "struct {align}{name} {{\n{body}}};").unwrap();
        if record.size > 0 {
            writeln!(self.text, "static_assert(sizeof({name}) == {});", record.size).unwrap();
        }
        self.text.push('\n');
        self.records.insert(record.clone(), name.clone());
        name
    }

    /// An expression that builds a record from the text of each field.
    pub fn build(&mut self, record: &Arc<Record>, mut value: impl FnMut(&mut Self, &Field) -> String) -> String {
        let fields: Vec<_> = stored_fields(record)
            .map(|(padding, field)| format!("{}{}", if padding > 0 { "{}, " } else { "" }, value(self, field)))
            .collect();
        format!("{}{{{}}}", self.name(&Type::Record(record.clone())), fields.join(", "))
    }

    /// An expression for a constant. One that has a name, or whose address is needed, is declared.
    pub fn constant(&mut self, name: &'static str, ty: &Type, image: Image, addressed: bool) -> String {
        let (value, bytes) = (self.value(ty, image), image.bytes);
        if ty.reaches_memory() {
            return value;
        }
        let stored = addressed || matches!(ty, Type::Array(..));
        let is_constexpr = !value.contains("rs::bit_cast");
        if !stored && (name.is_empty() || !is_constexpr || ty.scalar().is_none()) {
            return value;
        }
        let c_type = self.name(ty);
        let key = (name, format!("{stored} {c_type} {value}"));
        if !self.constants.contains_key(&key) {
            let unique = self.unique(if name.is_empty() { "CONSTANT" } else { name });
            if stored {
                self.declare_table(&unique, &c_type, ty, bytes, is_constexpr.then_some(&value));
            } else {
                writeln!(self.text, "constexpr {c_type} {unique} = {value};\n").unwrap();
            }
            self.constants.insert(key.clone(), unique);
        }
        match &self.constants[&key] {
            unique if stored && !is_constexpr => format!("(*({c_type}*){unique})"),
            unique => unique.clone(),
        }
    }

    fn declare_table(&mut self, name: &str, c_type: &str, ty: &Type, bytes: &Bytes, value: Option<&String>) {
        if let Some(value) = value {
            return writeln!(self.text, "__device__ const {c_type} {name} = {value};\n").unwrap();
        }
        // An infinity or a NaN has no constant expression, so the table is written as bytes.
        let mut image = vec![0; ty.size()];
        copy_defined(ty, bytes, &mut image);
        let image: Vec<_> = image.iter().map(u8::to_string).collect();
        writeln!(self.text, "alignas({c_type}) __device__ const u8 {name}[] = {{{}}};\n", image.join(", ")).unwrap();
    }

    fn value(&mut self, ty: &Type, image: Image) -> String {
        let bytes = image.bytes;
        match ty {
            Type::Scalar(scalar) => literal(read(*scalar, bytes)),
            Type::Array(element, len) => {
                let elements: Vec<_> =
                    (0..*len).map(|index| self.value(element, image.from(index * element.size()))).collect();
                format!("{}{{{{{}}}}}", self.name(ty), elements.join(", "))
            }
            Type::Option(value) if is_some(value, bytes) => {
                format!("{}{{{}, true}}", self.name(ty), self.value(value, image))
            }
            Type::Option(_) => format!("{}{{}}", self.name(ty)),
            Type::Record(record) => self.build(record, |this, field| this.value(&field.ty, image.from(field.offset))),
            Type::Ref { to, .. } => {
                let word = |index: usize| read(Scalar::USIZE, &bytes[8 * index..]).bits as usize;
                let target = Image { bytes: &image.targets[word(0)], ..image };
                assert!(
                    to.is_slice() || !to.reaches_memory(),
                    "a constant that holds a reference to a reference cannot be used on the GPU"
                );
                match &**to {
                    Type::Slice(element) => {
                        format!("{}.slice()", self.constant("", &Type::Array(element.clone(), word(1)), target, true))
                    }
                    _ => format!("rs::borrow({})", self.constant("", to, target, true)),
                }
            }
            Type::Slice(_) => unreachable!("a constant cannot hold an `Array`"),
        }
    }
}

/// The fields that take room, each with the padding that C would not put before it by itself.
fn stored_fields(record: &Record) -> impl Iterator<Item = (usize, &Field)> {
    record.fields.iter().filter(|field| field.ty.size() > 0).scan(0_usize, |end, field| {
        let padding = if end.next_multiple_of(field.ty.align()) == field.offset { 0 } else { field.offset - *end };
        *end = field.offset + field.ty.size();
        Some((padding, field))
    })
}

fn read(ty: Scalar, bytes: &Bytes) -> Printable {
    // SAFETY: these are the bytes of a scalar, which has no padding.
    let bits = bytes[..ty.size].iter().rev().fold(0, |bits, byte| bits << 8 | u64::from(unsafe { byte.assume_init() }));
    Printable { ty, bits }
}

fn is_some(value: &Type, bytes: &Bytes) -> bool {
    read(Scalar::BOOL, &bytes[value.size().max(1)..]).bits != 0
}

/// Copies a value's bytes, but not its padding.
fn copy_defined(ty: &Type, from: &Bytes, to: &mut [u8]) {
    let mut part = |ty: &Type, offset: usize| copy_defined(ty, &from[offset..], &mut to[offset..]);
    match ty {
        Type::Scalar(scalar) => {
            to[..scalar.size].copy_from_slice(&read(*scalar, from).bits.to_le_bytes()[..scalar.size])
        }
        Type::Array(element, len) => (0..*len).for_each(|index| part(element, index * element.size())),
        Type::Record(record) => record.fields.iter().for_each(|field| part(&field.ty, field.offset)),
        Type::Option(value) if is_some(value, from) => {
            part(value, 0);
            part(&Type::BOOL, value.size().max(1));
        }
        Type::Option(_) | Type::Slice(_) | Type::Ref { .. } => {}
    }
}

/// A literal of the source, as a value of the type that rustc gave it.
pub(super) fn parse(digits: &str, ty: Scalar) -> Printable {
    let bits = match (ty.kind, ty.size) {
        (Kind::Float, 4) => digits.parse::<f32>().ok().map(|value| value.to_bits().into()),
        (Kind::Float, _) => digits.parse::<f64>().ok().map(f64::to_bits),
        _ => digits.parse::<i128>().ok().map(|value| value as u64 & u64::MAX >> (64 - 8 * ty.size)),
    };
    Printable { ty, bits: bits.expect("rustc accepted this literal") }
}

/// C text with exactly this type and value.
pub(super) fn literal(value: Printable) -> String {
    let Scalar { name, kind, size } = value.ty;
    match (kind, size) {
        (Kind::Bool, _) => format!("{value}"),
        (Kind::Float, _) => match format!("{value:?}") {
            text if text.contains(['i', 'N']) => format!("rs::bit_cast<{name}>({value:#x}ull)"),
            text => text + if size == 4 { "f" } else { "" },
        },
        (Kind::Unsigned, 4) => format!("{value}u"),
        (Kind::Unsigned, 8) => format!("{value}ull"),
        (Kind::Signed, 4 | 8) if value.bits == 1 << (8 * size - 1) => format!("{name}({value:#x}ull)"),
        (Kind::Signed, 4) => format!("{value}"),
        (Kind::Signed, 8) => format!("{value}ll"),
        _ => format!("{name}({value})"),
    }
}
