//! Random expressions that never panic. In a template, `{}` is an operand of the expression's own type, `{?}` one of
//! any type, `{?number}` one of any but `bool`, `{=}` one of the type that is compared, `{u32}` one of that type, and `{T}`
//! the name of its type.

use crate::generator::{Generator, TYPES, Type};

const ANY: &[&str] = &[
    "if {bool} { {} } else { {} }",
    "match {u8} { 0..=9 => {}, step if step % 2 == 0 => {}, _ => {} }",
    "{ let held = {}; if {bool} { held } else { {} } }",
    "({}, {?}).0",
    "[{}, {}][{usize} % 2]",
    "{bool}.then_some({}).unwrap_or({})",
    "'found: { for step in 0..{u8} % 4 { if step == {u8} % 3 { break 'found {}; } } {} }",
    "{ let (mut held, mut step) = ({}, {u8} % 3); while step > 0 { step -= 1; held = if {bool} { continue } else { {} }; } held }",
];

const INTEGER: &[&str] = &[
    "({} & 15) + ({} & 31) - ({} & 7).min(0)",
    "({} & 7) * ({} & 7)",
    "{} / ({} & 63 | 1)",
    "{} % ({} & 63 | 1)",
    "{} / 7 ^ {} % 10",
    "{} & {}",
    "{} | !{}",
    "{} << ({u8} & 7)",
    "{} >> ({i64} & 7)",
    "{} << 3 >> 1",
    "{ let mut held = {}; held ^= {}; held >>= 1; held &= {}; held |= 2; held /= 3; held %= 101; held <<= 1; held }",
    "{?number} as {T}",
    "{?number} as {T} ^ {?number} as {T} ^ {?number} as {T} ^ {?number} as {T}",
    "{bool} as {T}",
    "{}.wrapping_add({}).wrapping_sub({})",
    "{}.wrapping_mul({}).wrapping_neg()",
    "{}.wrapping_div({} | 1).wrapping_rem({} | 1)",
    "{}.wrapping_shl({u32}).wrapping_shr({u32})",
    "{}.wrapping_pow({u32} % 70)",
    "{}.saturating_add({}).saturating_sub({})",
    "{}.saturating_mul({}).saturating_div({} | 1)",
    "{}.saturating_pow({u32} % 9)",
    "{}.checked_add({}).unwrap_or({}).checked_sub({}).unwrap_or(1)",
    "{}.checked_mul({}).unwrap_or({}).checked_div({}).unwrap_or(2)",
    "{}.checked_rem({}).unwrap_or({}).checked_neg().unwrap_or(3)",
    "{}.checked_div_euclid({}).unwrap_or({}).checked_rem_euclid({}).unwrap_or(4)",
    "{}.checked_pow({u32} % 9).unwrap_or(5).checked_shl({u32} % 70).unwrap_or(6)",
    "{}.div_euclid({} & 63 | 1).rem_euclid({} & 63 | 1)",
    "{}.min({}).max({})",
    "{}.clamp(3, 99)",
    "({} & 3).pow({u32} % 5)",
    "{}.rotate_left({u32}).swap_bytes()",
    "{}.rotate_right({u32}).reverse_bits()",
    "({}.count_ones() + {}.count_zeros() + {}.leading_ones()) as {T}",
    "({}.leading_zeros() + {}.trailing_zeros() + {}.trailing_ones()) as {T}",
    "({}.max(1).ilog2() + {}.max(1).ilog10()) as {T}",
    "{}.isolate_highest_one() ^ {}.isolate_lowest_one()",
    "({}.highest_one().unwrap_or(70) + {}.lowest_one().unwrap_or(9)) as {T}",
    "{}.unbounded_shl({u32} % 70) ^ {}.unbounded_shr({u32} % 70)",
    "{}.max(0).isqrt()",
    "{}.abs_diff({}) as {T}",
];

const SIGNED: &[&str] = &[
    "-({} >> 1)",
    "({} >> 1).abs() ^ {}.signum()",
    "{}.wrapping_abs() ^ {}.saturating_neg() ^ {}.saturating_abs()",
    "{}.checked_abs().unwrap_or({}.unsigned_abs() as {T})",
    "({}.is_negative() as {T}) - ({}.is_positive() as {T})",
];

const UNSIGNED: &[&str] = &[
    "{}.div_ceil({} | 1)",
    "({} >> 1).next_power_of_two() ^ ({} >> 1).next_multiple_of({} & 63 | 1)",
    "({}.is_power_of_two() as {T}) + ({}.is_multiple_of({} & 3) as {T})",
    "{}.wrapping_add_signed({i8} as _).saturating_add_signed(-3).checked_add_signed(-70).unwrap_or(7)",
    "({}.bit_width() as {T}) ^ ({}.cast_signed() >> 1).cast_unsigned()",
    "{T}::from({u8})",
];

/// These overflow.
const WRAPPING: &[&str] = &[
    "{} + {}",
    "{} - {}",
    "{} * {}",
    "{} << {u32}",
    "{} >> {i16}",
    "{ let mut held = {}; held += {}; held *= {}; held -= 77; held }",
];

/// Adding 0.0 hides the sign of a zero, which `min` and `max` leave open.
const FLOAT: &[&str] = &[
    "{} + {}",
    "{} - {} * {}",
    "{} * {} + {}",
    "{} / {}",
    "{} % {}",
    "-{}",
    "{ let mut held = {}; held += {}; held *= 0.1; held -= {}; held /= {}; held }",
    "{?number} as {T}",
    "{T}::from({i16})",
    "{}.abs().sqrt()",
    "{}.min({}) + 0.0",
    "{}.max({}) + 0.0",
    "{}.mul_add({}, {})",
    "{}.floor() - {}.ceil()",
    "{}.round() + {}.round_ties_even()",
    "{}.trunc() + {}.fract()",
    "{}.recip() * {}.signum()",
    "{}.clamp(-7.5, 100.0)",
    "{}.rem_euclid({}) + {}.div_euclid({})",
    "{}.to_degrees() + {}.to_radians()",
];

const BOOL: &[&str] = &[
    "{} && {}",
    "{} || !{}",
    "{} & {} | {} ^ {}",
    "{=} < {=}",
    "{=} <= {=}",
    "{=} > {=}",
    "{=} >= {=}",
    "{=} == {=}",
    "{=} != {=}",
    "({=}, {u8} % 3) < ({=}, 1)",
    "{f32}.is_nan() || {f64}.is_infinite()",
    "{f64}.is_finite() && {f32}.is_normal()",
    "{f32}.is_subnormal() ^ {f64}.is_subnormal()",
    "matches!({i8}, -5..=5 | 100)",
];

impl Generator {
    pub fn expression(&mut self, ty: Type, depth: usize) -> String {
        if depth == 0 || self.below(6) == 0 {
            return self.leaf(ty);
        }
        let wrapping = if self.wraps { WRAPPING } else { &[] };
        let own = match &ty[..1] {
            "i" => [INTEGER, SIGNED, wrapping].concat(),
            "u" => [INTEGER, UNSIGNED, wrapping].concat(),
            "f" => FLOAT.to_vec(),
            _ => BOOL.to_vec(),
        };
        let template = if self.below(6) == 0 { self.choose(ty, ANY) } else { self.choose(ty, &own) };
        let compared = self.any_type();
        let text = self.expand(template, |this, name| {
            let operand = match name {
                "T" => return Some(ty.to_owned()),
                "" => ty,
                "=" => compared,
                "?" => this.any_type(),
                "?number" => this.choose(ty, &TYPES[..TYPES.len() - 1]),
                _ => TYPES.iter().find(|&&known| known == name)?,
            };
            Some(this.expression(operand, depth - 1))
        });
        format!("({text})")
    }

    fn leaf(&mut self, ty: Type) -> String {
        let which = self.below(self.readable.len());
        match (self.readable[which].clone(), ty) {
            (_, "bool") if self.below(12) == 0 => self.choose(ty, &["true", "false"]).to_owned(),
            (_, "f32" | "f64") if self.below(6) == 0 => {
                format!("({}_{ty})", self.choose(ty, &["0.1", "-3.0", "1e-40", "16777217.0", "2.5e30"]))
            }
            _ if ty != "bool" && self.below(8) == 0 => {
                self.choose(ty, &["#::MIN", "#::MAX", "(0#)", "(1#)", "(127#)"]).replace('#', ty)
            }
            ((value, own), _) if own == ty => format!("({value})"),
            ((value, _), "bool") => format!("({value} as i64 % 3 == 0)"),
            ((value, "bool"), _) => format!("({value} as u8 as {ty})"),
            ((value, _), _) => format!("({value} as {ty})"),
        }
    }
}
