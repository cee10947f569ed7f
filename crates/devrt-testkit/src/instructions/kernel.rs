//! Wraps cases in a kernel. Each thread has a row of 64-bit slots: its result, then its arguments.
//! The arguments come from memory so that no compiler can fold the instruction under test.

use devrt_ptx::Type;

use super::value::Value;
use super::{Case, Shape, case::Callee};

/// What a result slot holds until its thread has run.
const UNWRITTEN: u64 = 0xA5A5_A5A5_A5A5_A5A5;

/// Cases without a shape are dealt round one full warp and one partial one.
const THREADS: u32 = 45;

/// Leaves the thread's number within the grid in `%thread`.
const THREAD_NUMBER: &str = "
    .reg .b32 %thread, %size, %index;
    mov.u32 %thread, %ctaid.z;
    mov.u32 %size, %nctaid.y; mov.u32 %index, %ctaid.y; mad.lo.u32 %thread, %thread, %size, %index;
    mov.u32 %size, %nctaid.x; mov.u32 %index, %ctaid.x; mad.lo.u32 %thread, %thread, %size, %index;
    mov.u32 %size, %ntid.z; mov.u32 %index, %tid.z; mad.lo.u32 %thread, %thread, %size, %index;
    mov.u32 %size, %ntid.y; mov.u32 %index, %tid.y; mad.lo.u32 %thread, %thread, %size, %index;
    mov.u32 %size, %ntid.x; mov.u32 %index, %tid.x; mad.lo.u32 %thread, %thread, %size, %index;";

/// Cases that share a launch. There is at least one.
pub struct Kernel {
    pub cases: Vec<Case>,
}

impl Kernel {
    pub fn can_take(&self, case: &Case) -> bool {
        let first = &self.cases[0];
        first.shape.or(case.shape).is_none()
            && first.callee == case.callee
            && slot_types(first).eq(slot_types(case))
            && self.cases.len() < THREADS as usize
    }

    pub fn name(&self) -> String {
        format!("run_line_{}", self.cases[0].line)
    }

    pub fn shape(&self) -> Shape {
        self.cases[0].shape.unwrap_or(Shape::one_block(THREADS))
    }

    pub fn slots(&self) -> Vec<u64> {
        let rows = self.cases.iter().cycle().take(self.shape().threads());
        rows.flat_map(|case| {
            [UNWRITTEN]
                .into_iter()
                .chain(case.arguments.iter().map(|value| value.bits))
        })
        .collect()
    }

    /// For each case that went wrong, what its first wrong thread gave.
    pub fn complaints(&self, slots: &[u64]) -> Vec<(&Case, String)> {
        let results = slots
            .iter()
            .step_by(slot_types(&self.cases[0]).count())
            .enumerate();
        let complaint = |first_thread: usize, case: &Case| {
            let mut own = results.clone().skip(first_thread).step_by(self.cases.len());
            own.find_map(|(thread, &bits)| {
                let got = Value::new(case.result_type, bits);
                match case.expected[thread % case.expected.len()] {
                    None if bits == UNWRITTEN => None,
                    None => Some(format!("thread {thread} gave {got} but should have exited")),
                    Some(_) if bits == UNWRITTEN => Some(format!("thread {thread} gave nothing")),
                    Some(wanted) if wanted.accepts(bits, case.tolerance) => None,
                    Some(wanted) => Some(format!("thread {thread} gave {got}, not {wanted}")),
                }
            })
        };
        let cases = self.cases.iter().enumerate();
        cases
            .filter_map(|(index, case)| Some((case, complaint(index, case)?)))
            .collect()
    }

    pub fn ptx(&self) -> String {
        let case = &self.cases[0];
        let types: Vec<_> = slot_types(case).map(register_type).collect();
        let slots = || types.iter().enumerate();
        let declarations: String = slots()
            .map(|(n, ty)| format!(".reg .{ty} %v{n}; "))
            .collect();
        let loads: String = slots().skip(1).map(|(n, ty)| load(n, ty)).collect();
        let store = match types[0] {
            "pred" => "selp.b32 %index, 1, 0, %v0; st.global.b32 [%row], %index;".to_owned(),
            ty => format!("st.global.{ty} [%row], %v0;"),
        };
        format!(
            "
.visible .entry {name}(.param .u64 slots)
{{{THREAD_NUMBER}
    .reg .b64 %row; {declarations}
    ld.param.u64 %row, [slots];
    cvta.to.global.u64 %row, %row;
    mad.wide.u32 %row, %thread, {row_bytes}, %row;
    {loads}
    {operation}
    {store}
    ret;
}}
",
            name = self.name(),
            row_bytes = 8 * types.len(),
            operation = operation(&case.callee, &types),
        )
    }
}

fn slot_types(case: &Case) -> impl Iterator<Item = Type> {
    [case.result_type]
        .into_iter()
        .chain(case.arguments.iter().map(|value| value.ty))
}

/// An untyped register suits any instruction of its size.
fn register_type(ty: Type) -> &'static str {
    match (ty, ty.size()) {
        (Type::Pred, _) => "pred",
        (_, 1) => "b8",
        (_, 2) => "b16",
        (_, 4) => "b32",
        _ => "b64",
    }
}

fn load(slot: usize, ty: &str) -> String {
    let offset = 8 * slot;
    match ty {
        "pred" => {
            format!("ld.global.b32 %index, [%row+{offset}]; setp.ne.b32 %v{slot}, %index, 0; ")
        }
        _ => format!("ld.global.{ty} %v{slot}, [%row+{offset}]; "),
    }
}

fn operation(callee: &Callee, types: &[&str]) -> String {
    let list = |prefix: &str, first: usize| {
        let names: Vec<_> = (first..types.len())
            .map(|n| format!("{prefix}{n}"))
            .collect();
        names.join(", ")
    };
    match callee {
        Callee::Instruction(mnemonic)
            if mnemonic.starts_with("atom.") || mnemonic.starts_with("red.") =>
        {
            atomic(mnemonic, types[0], &list("%v", 2))
        }
        Callee::Instruction(mnemonic) => format!("{mnemonic} {};", list("%v", 0)),
        Callee::Function {
            name,
            takes_registers: true,
        } => {
            format!("call (%v0), {name}, ({});", list("%v", 1))
        }
        Callee::Function {
            name,
            takes_registers: false,
        } => {
            let slots = || types.iter().enumerate();
            let declarations: String = slots()
                .map(|(n, ty)| format!(".param .{ty} p{n}; "))
                .collect();
            let stores: String = slots()
                .skip(1)
                .map(|(n, ty)| format!("st.param.{ty} [p{n}], %v{n}; "))
                .collect();
            let (arguments, result) = (list("p", 1), types[0]);
            format!(
                "{{ {declarations}{stores}call (p0), {name}, ({arguments}); ld.param.{result} %v0, [p0]; }}"
            )
        }
    }
}

/// Applies an atomic to a cell of the thread's own that holds the first argument. The result is
/// the cell's new value; there is none if an `atom` did not return the old one.
fn atomic(mnemonic: &str, ty: &str, operands: &str) -> String {
    let (space, address) = if mnemonic.contains(".shared") {
        (
            ".shared",
            "mov.u64 %cell, cells; mad.wide.u32 %cell, %thread, 8, %cell;",
        )
    } else if mnemonic.contains(".global") {
        (".global", "add.u64 %cell, %row, 8;")
    } else {
        ("", "add.u64 %cell, %row, 8; cvta.global.u64 %cell, %cell;")
    };
    let update = if mnemonic.starts_with("atom.") {
        format!("{mnemonic} %v0, [%cell], {operands}; setp.ne.{ty} %wrong, %v0, %v1; @%wrong ret;")
    } else {
        format!("{mnemonic} [%cell], {operands};")
    };
    format!(
        ".shared .b64 cells[{THREADS}]; .reg .b64 %cell; .reg .pred %wrong; {address}
    st{space}.{ty} [%cell], %v1; {update} ld{space}.{ty} %v0, [%cell];"
    )
}
