//! Fills the holes of a function's template, and those of its callees, to give one CUDA C program.
//!
//! The macro has decided all that can be decided from one function's source. What is left needs types or the call
//! graph: the spelling of each operator, which team runs which code, and where a team's variables live.

mod batch;
mod calls;
mod comparisons;
mod dealing;
mod declarations;
mod expression;
mod function;
mod held;
mod loops;
mod memory;
mod names;
mod operators;
mod origins;
pub(crate) mod prelude;
mod sharing;

use std::collections::HashMap;
use std::fmt::Write;
use std::rc::Rc;

use self::declarations::Declarations;
use self::function::{Function, Signature};
use self::memory::Memory;
pub(crate) use self::memory::room_for_arrays;
use self::names::Names;
use self::origins::Origins;
use crate::device::Limits;
use crate::device::report::{Contents, KERNEL_PREFIX, MOST_LINES};
use crate::fault::LinkedSite;
use crate::holes::{Callee, DEEPEST_CALL, Description, Filling};
use crate::marshal::LARGEST_INLINE;
use crate::template::Template;
use crate::types::{Field, Type};

/// The most bytes of arguments that every GPU takes.
const LARGEST_ARGUMENTS: usize = 4096;

/// A kernel with more source than this takes seconds to compile.
const LARGE_SOURCE: usize = 60_000;

/// A kernel's source, and what is needed to launch it.
pub(crate) struct Program {
    pub source: String,
    pub explanation: String,
    pub kernel_name: String,
    pub sites: Vec<LinkedSite>,
    pub threads: u32,
    pub most_blocks: u32,
    pub shared_bytes: usize,
    pub arguments_size: usize,
    pub report: Contents,
    /// Whether blocks may wait for each other.
    pub cooperative: bool,
    /// The most threads that share one iteration of a grid-wide loop.
    pub threads_per_iteration: u32,
    /// The lengths of its own outer loops do not show how many blocks it can use.
    pub has_unknown_work: bool,
    pub multiprocessors: u32,
    pub fills_slices: bool,
}

/// Who runs a stretch of code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Team {
    Thread,
    Lanes,
    Warp,
    Block,
    Grid,
}

impl Team {
    /// The name of its variable in generated code.
    fn name(self) -> &'static str {
        ["thread", "lanes", "warp", "block", "grid"][self as usize]
    }
}

/// What the grid as a whole has been seen to do.
#[derive(Default)]
struct GridUse {
    /// Things that may leave a barrier pending, or wait at one.
    steps: usize,
    /// The first step is a loop that no parallel work follows.
    single_loop: bool,
    widest_member: Option<Team>,
    has_unknown_work: bool,
    fills_slices: bool,
}

struct Linker {
    declarations: Declarations,
    memory: Memory,
    descriptions: HashMap<usize, Rc<Description>>,
    signatures: HashMap<(usize, Team), Rc<Signature>>,
    function_names: Names,
    /// The function that compares each type.
    comparisons: HashMap<Type, String>,
    /// Callees come before their callers.
    functions: String,
    sites: Vec<LinkedSite>,
    notes: Vec<String>,
    grid: GridUse,
    prints: bool,
    /// Leaves out the copies of loops that gain only a little.
    is_thrifty: bool,
    /// Some loop is bound by loads that its threads share. More warps hide those better than more registers do.
    lives_on_cache: bool,
    /// How many there are so far.
    origins: usize,
    depth: u32,
}

/// # Panics
/// If the function does something that only its types show the GPU cannot do.
pub(crate) fn link(entry: Callee, limits: Limits) -> Program {
    let (threads, mut is_thrifty) = (limits.threads_per_block.min(512), false);
    let mut program = link_for(entry, limits, threads, is_thrifty);
    if program.source.len() > LARGE_SOURCE {
        is_thrifty = true;
        program = link_for(entry, limits, threads, is_thrifty);
    }
    // A block that leaves no shared memory for another should bring all the threads that it can.
    match program.shared_bytes > limits.shared_bytes / 2 {
        true => link_for(entry, limits, limits.threads_per_block, is_thrifty),
        false => program,
    }
}

fn link_for(entry: Callee, limits: Limits, threads: u32, is_thrifty: bool) -> Program {
    let most_blocks = limits.multiprocessors * (limits.threads_per_multiprocessor / threads);
    let mut linker = Linker {
        declarations: Declarations::new(),
        memory: Memory::new(limits.shared_bytes, threads, most_blocks),
        descriptions: HashMap::new(),
        signatures: HashMap::new(),
        comparisons: HashMap::new(),
        function_names: Names::without(&["shared", "scratch"]),
        functions: String::new(),
        sites: Vec::new(),
        notes: Vec::new(),
        grid: GridUse::default(),
        prints: false,
        is_thrifty,
        lives_on_cache: false,
        origins: 0,
        depth: 0,
    };
    let signature = linker.function(entry, Team::Grid);
    let kernel_name = linker.function_names.unique(&format!("{KERNEL_PREFIX}{}", signature.name));
    let (kernel, arguments_size) = linker.kernel(&kernel_name, &signature);
    let memory = linker.memory.declare(&mut linker.declarations);
    let Linker { declarations, functions, grid, notes, .. } = &linker;
    let report = Contents { result_size: signature.result.size().max(1), prints: linker.prints };
    let lines = match report.prints {
        true => {
            format!("#define GPU_LOOPS_LINES {MOST_LINES}\n#define GPU_LOOPS_LINES_START {}\n", report.lines_start())
        }
        false => String::new(),
    };
    let source = format!(
        "#define GPU_LOOPS_THREADS {threads}\n#define GPU_LOOPS_BLOCKS {most_blocks}\n{lines}#include \"gpu_loops.cuh\"\n\n\
         namespace app {{\n\n{}{memory}{functions}{kernel}\n}}  // namespace app\n",
        declarations.text
    );
    let (cooperative, shared_bytes) = (!grid.single_loop, linker.memory.shared_bytes());
    let barriers = if cooperative { "with grid barriers where one step needs another" } else { "with no grid barrier" };
    let mut explanation = format!(
        "{}: one kernel {barriers}; a block has {threads} threads and {shared_bytes} bytes of shared memory\n",
        signature.name
    );
    notes.iter().for_each(|note| writeln!(explanation, "  {note}").unwrap());
    Program {
        source,
        explanation,
        kernel_name,
        threads,
        most_blocks,
        shared_bytes,
        arguments_size,
        report,
        cooperative,
        threads_per_iteration: match grid.widest_member {
            Some(Team::Block) => threads,
            Some(Team::Warp | Team::Lanes) => 32,
            _ => 1,
        },
        has_unknown_work: grid.has_unknown_work,
        multiprocessors: limits.multiprocessors,
        fills_slices: grid.fills_slices,
        sites: linker.sites,
    }
}

impl Linker {
    fn describe(&mut self, callee: Callee) -> Rc<Description> {
        self.descriptions.entry(callee.key()).or_insert_with(|| Rc::new(callee.describe())).clone()
    }

    fn new_origin(&mut self) -> Origins {
        self.origins += 1;
        Origins::numbered(self.origins - 1)
    }

    /// Whether it, or anything that it calls, passes `test`.
    fn reaches(&mut self, callee: Callee, test: fn(&Template) -> bool, depth: u32) -> bool {
        let Description::User(template, fillings) = &*self.describe(callee) else { return false };
        let mut callees = fillings
            .iter()
            .filter_map(|filling| if let Filling::Call(callee, _) = filling { Some(*callee) } else { None });
        test(template) || depth > DEEPEST_CALL || callees.any(|callee| self.reaches(callee, test, depth + 1))
    }

    /// Adds a function, as `team` runs it, unless it is there.
    fn function(&mut self, callee: Callee, team: Team) -> Rc<Signature> {
        if let Some(signature) = self.signatures.get(&(callee.key(), team)) {
            return signature.clone();
        }
        let Description::User(template, fillings) = &*self.describe(callee) else {
            unreachable!("builtins are in the prelude")
        };
        assert!(
            self.depth < DEEPEST_CALL,
            "`{}` is recursive, which the GPU cannot be: use a loop, with a fixed array as its stack\n  at {}:{}",
            template.name,
            template.file,
            template.line
        );
        self.depth += 1;
        let signature = Rc::new(Function::new(self, template, fillings, team).define());
        self.depth -= 1;
        self.signatures.insert((callee.key(), team), signature.clone());
        signature
    }

    /// The kernel that calls the entry function, and the size of its parameter.
    fn kernel(&mut self, kernel_name: &str, entry: &Signature) -> (String, usize) {
        let name = &entry.name;
        assert!(
            !entry.result.reaches_memory(),
            "`{name}` cannot return a reference or an `Array` from the GPU: return an index, or fill a `&mut` slice"
        );
        let (mut fields, mut arguments) = (Vec::new(), String::new());
        for &(parameter, ref ty) in &entry.parameters {
            let inline = match ty {
                Type::Ref { to, mutable: false } if !to.is_slice() && to.size() <= LARGEST_INLINE => Some(&**to),
                _ => None,
            };
            let sent = inline.unwrap_or(ty);
            let value = if sent.size() == 0 {
                format!("{}{{}}", self.declarations.name(sent))
            } else {
                format!("arguments.{parameter}")
            };
            write!(arguments, ", {}", if inline.is_some() { format!("rs::borrow({value})") } else { value }).unwrap();
            fields.push(Field { name: parameter, ty: sent.clone(), offset: 0 });
        }
        let record = Type::c_record("Arguments", fields);
        assert!(
            record.size() <= LARGEST_ARGUMENTS,
            "the arguments of `{name}` take over {LARGEST_ARGUMENTS} bytes: pass the large ones by reference"
        );
        for (_, ty) in entry.parameters.iter().filter(|(_, ty)| ty.reaches_memory()) {
            let origin = if ty.can_store() { self.new_origin() } else { Origins::default() };
            write!(arguments, ", {}", origin.text(|_| unreachable!("it has no parameters"))).unwrap();
        }
        let call = format!("app::{name}(grid{arguments})");
        let finish = if entry.result.is_unit() {
            format!("{call};\n    grid.finish(rs::Unit{{}});")
        } else {
            format!("grid.finish({call});")
        };
        let fewest_blocks = if self.lives_on_cache && self.memory.has_room_for_two_blocks() { ", 2" } else { "" };
        let kernel = format!(
            "extern \"C\" __global__ void __launch_bounds__(GPU_LOOPS_THREADS{fewest_blocks}) {kernel_name}(const __grid_constant__ {} arguments) {{\n    \
             rs::Grid grid;\n    {finish}\n}}\n",
            self.declarations.name(&record)
        );
        (kernel, record.size().max(1))
    }
}
