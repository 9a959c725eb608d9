//! Builds a stretch of a template: CUDA C, and pieces that the linker completes.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

#[derive(Clone)]
enum Part {
    Text(String),
    /// An expression of the runtime's type `Piece`.
    Piece(TokenStream),
}

#[derive(Clone, Default)]
pub struct Code(Vec<Part>);

impl Code {
    pub fn text(&mut self, text: impl AsRef<str>) -> &mut Code {
        match self.0.last_mut() {
            Some(Part::Text(last)) => *last += text.as_ref(),
            _ => self.0.push(Part::Text(text.as_ref().to_owned())),
        }
        self
    }

    pub fn line(&mut self, text: impl AsRef<str>) -> &mut Code {
        self.text(text).text("\n")
    }

    pub fn piece(&mut self, piece: TokenStream) -> &mut Code {
        self.0.push(Part::Piece(piece));
        self
    }

    /// What follows comes from this line of the Rust source.
    pub fn at_line(&mut self, line: u32) -> &mut Code {
        self.piece(quote!(P::Line(#line)))
    }

    /// `expr` is of the runtime's type `Expr`.
    pub fn expr(&mut self, expr: TokenStream) -> &mut Code {
        self.piece(quote!(P::Expr(#expr)))
    }

    pub fn append(&mut self, other: Code) -> &mut Code {
        for part in other.0 {
            match part {
                Part::Text(text) => self.text(text),
                Part::Piece(piece) => self.piece(piece),
            };
        }
        self
    }

    /// `then` if any of the runtime's `Fact`s holds, else `otherwise`.
    pub fn when(facts: TokenStream, then: Code, otherwise: Code) -> Code {
        Code(vec![Part::Piece(quote!(P::When(&[#facts], #then, #otherwise)))])
    }
}

impl ToTokens for Code {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let parts = self.0.iter().map(|part| match part {
            Part::Text(text) => quote!(P::Text(#text)),
            Part::Piece(piece) => piece.clone(),
        });
        tokens.extend(quote!(&[#(#parts),*]));
    }
}

pub fn optional(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or_else(|| quote!(::core::option::Option::None), |value| quote!(::core::option::Option::Some(#value)))
}
