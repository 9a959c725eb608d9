//! The compiler behind `gpu_runtime::gpu`. Use it through that crate.
//!
//! A function goes through these stages, each a module that works on `proc_macro2`:
//!
//! 1. `syntax` numbers its expressions and expands the standard macros.
//! 2. `lower` turns it into the `ir`, and refuses what the GPU cannot do.
//! 3. `analysis` proves its parallel loops free of races, or refuses them, and finds reductions and hoistable checks.
//! 4. `cuda` emits its CUDA C, with holes for types, and `host` the Rust that fills them, launches it, or runs it on the CPU.

mod analysis;
mod builtins;
mod cuda;
mod errors;
mod host;
mod ir;
mod items;
mod lower;
mod names;
mod syntax;

use proc_macro::TokenStream;

/// Makes a `fn`, `impl`, `trait`, `struct` or field-less `enum` usable on the GPU.
///
/// Inside a function, `#[parallel]` on a `for` loop lets its iterations run at the same time, and `#[atomic]` on a
/// statement lets several of them update one place. A call from the host that reaches a parallel loop is one kernel.
/// A loop that could race does not compile.
///
/// A free function also takes its name in the type namespace, so it cannot share a scope with a module of that name.
#[proc_macro_attribute]
pub fn gpu(options: TokenStream, item: TokenStream) -> TokenStream {
    items::expand(options.into(), item.into()).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn builtin_siblings(_: TokenStream) -> TokenStream {
    builtins::siblings().into()
}

#[doc(hidden)]
#[proc_macro]
pub fn real_trait(head: TokenStream) -> TokenStream {
    builtins::real_trait(head.into()).into()
}
