//! `GPU_LOOPS_CHECK`: makes each call as written too, from the same data, and compares what the two leave.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use super::difference::{Sides, first_difference};
use crate::backend::{Backend, Choice, Target};
use crate::cpu::audit;
use crate::error::notify;
use crate::holes::{Callee, Description, Feature, Filling};
use crate::marshal::{Block, Memory, Region, Writer};
use crate::types::Type;

/// Says something of a function, unless something has been said of it.
fn say_once(function: Callee, text: impl std::fmt::Display) {
    static SAID: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());
    if SAID.lock().unwrap_or_else(PoisonError::into_inner).insert(function.key()) {
        let (template, _) = function.describe().parts();
        notify(format_args!("check: `{}` ({}:{}) {text}", template.name, template.file, template.line));
    }
}

fn result_type(description: &Description) -> &Type {
    let (template, fillings) = description.parts();
    let Filling::Type(ty) = &fillings[template.result] else { unreachable!("the hole of a type") };
    ty
}

/// Whether a call can be made twice. If not, says so.
pub(crate) fn can_check(function: Callee, owns_arguments: bool) -> bool {
    let can = !owns_arguments && !result_type(&function.describe()).reaches_memory();
    if !can {
        say_once(function, "is not checked, because it takes an `Array` by value or returns a reference");
    }
    can
}

/// `sent` gives the arguments as they now are. The other two make the call, and give its result.
///
/// # Safety
/// Each writer's borrows must be live until the next of these is called.
pub(crate) unsafe fn compare(
    function: Callee,
    backend: Backend,
    sent: &dyn Fn() -> Writer,
    on_host: &dyn Fn() -> Writer,
    on_target: &mut dyn FnMut() -> Writer,
) {
    if sent().regions.iter().any(|region| matches!(region.memory, Memory::Device(_))) {
        say_once(function, "is not checked, because it was given a `CudaSlice`");
        return drop(on_target());
    }
    // SAFETY: as the caller promises.
    let (before, take) = unsafe { (Snapshot::take(sent()), || Snapshot::take(sent())) };
    let from_start = |backend, call: &dyn Fn() -> Writer| {
        let _choice = Choice::new(Target::Backend(backend));
        let after = (call().block, take());
        // SAFETY: as the caller promises.
        unsafe { before.restore(sent()) };
        after
    };
    if function.reaches(Feature::Vouches) {
        from_start(Backend::Cpu, &|| audit::auditing(on_host));
    }
    let (expected_result, expected) = from_start(Backend::Serial, on_host);
    let (result, found) = (on_target().block, take());

    let (description, regions) = (function.describe(), [&found.regions[..], &expected.regions]);
    let arguments = Type::c_record("Arguments", description.arguments().collect());
    let in_arguments = arguments.fields().iter().zip(description.parameters()).find_map(|(field, (name, _))| {
        let sides = Sides { blocks: [&found.arguments, &expected.arguments], regions };
        Some((format!("`{name}"), first_difference(&field.ty, sides, field.offset)?))
    });
    let in_result = || {
        let sides = Sides { blocks: [&result, &expected_result], regions };
        Some(("its `result".to_owned(), first_difference(result_type(&description), sides, 0)?))
    };
    if let Some((name, difference)) = in_arguments.or_else(in_result) {
        let [found, expected] = &difference.values;
        say_once(
            function,
            format_args!(
                "differs: {name}{}` is {found} on the {backend} back end, and {expected} as written. That is to be expected \
                 only if it depends on the order of `#[atomic]` statements, or magnifies the rounding of a reduction.",
                difference.path
            ),
        );
    }
}

/// A copy of all that a call can change.
struct Snapshot {
    arguments: Block,
    /// Empty, for one that cannot change.
    regions: Vec<Block>,
}

impl Snapshot {
    /// # Safety
    /// The writer's borrows must be live.
    unsafe fn take(writer: Writer) -> Snapshot {
        let copy = |region: Region| match (region.is_mutable.then(|| region.on_host()), region.memory) {
            // SAFETY: as the caller promises.
            (Some(Some(start)), _) => Block::plain(unsafe { std::slice::from_raw_parts(start.cast(), region.len) }),
            (Some(_), Memory::Value(block, _)) => block,
            _ => Block::default(),
        };
        Snapshot { arguments: writer.block, regions: writer.regions.into_iter().map(copy).collect() }
    }

    /// # Safety
    /// The writer's borrows must be live, and of the same types as those that this was taken from.
    unsafe fn restore(&self, writer: Writer) {
        let is_alike = |(region, saved): (&Region, &Block)| !region.is_mutable || region.len == saved.bytes.len();
        assert!(
            writer.regions.len() == self.regions.len() && writer.regions.iter().zip(&self.regions).all(is_alike),
            "GPU_LOOPS_CHECK cannot repeat a call that replaces an `Array` or a reference, which the GPU cannot do either"
        );
        for (region, saved) in writer.regions.iter().zip(&self.regions).filter(|(region, _)| region.is_mutable) {
            match (region.on_host(), &region.memory) {
                // SAFETY: it is borrowed mutably, and the bytes were its own.
                (Some(start), _) => unsafe { start.copy_from_nonoverlapping(saved.bytes.as_ptr().cast(), region.len) },
                // SAFETY: as above.
                (_, Memory::Value(_, Some(original))) => unsafe { original.update(&saved.bytes) },
                _ => {}
            }
        }
    }
}
