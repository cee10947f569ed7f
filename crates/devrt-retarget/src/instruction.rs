//! Rewrites one instruction, and the operands that instructions share with declarations.

use crate::emit::Emitter;
use crate::token::{self, Kind, Statement, Token};
use crate::{Error, Vendor};

#[rustfmt::skip]
const INSTRUCTIONS: &[&str] = &[
    "ret", "br", "switch", "unreachable", "call", "phi", "select", "freeze", "alloca", "load", "store", "getelementptr",
    "add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor", "icmp",
    "fneg", "fadd", "fsub", "fmul", "fdiv", "frem", "fcmp", "extractvalue", "insertvalue",
    "trunc", "zext", "sext", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp", "ptrtoint", "inttoptr", "bitcast",
];

/// The other words that are kept. Any word in neither list is a promise to the optimiser, which is
/// safe to drop, and which an older LLVM may not know.
#[rustfmt::skip]
const WORDS: &[&str] = &[
    "void", "ptr", "half", "float", "double", "label", "x", "type", "opaque", "to",
    "true", "false", "null", "undef", "poison", "zeroinitializer",
    "align", "inbounds", "volatile", "zeroext", "signext", "fastcc",
    "eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle",
    "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "une", "uno",
];

/// These would change the meaning if they were dropped, and do not survive on a GPU if kept.
const REFUSED_WORDS: &[&str] = &["atomic", "asm", "byval", "thread_local", "splat"];

/// Calls that only inform the optimiser, in forms that differ between versions of LLVM.
pub fn is_hint(function: &str) -> bool {
    ["llvm.lifetime.", "llvm.dbg.", "llvm.experimental.noalias."]
        .iter()
        .any(|prefix| function.starts_with(prefix))
}

impl Emitter<'_> {
    pub fn instruction(&mut self, statement: &Statement) -> Result<(), Error> {
        let tokens = without_metadata(&statement.tokens);
        let (result, operation) = tokens.split_at(if statement.first().kind == Kind::Local {
            2.min(tokens.len())
        } else {
            0
        });
        let opcode = operation
            .iter()
            .find(|token| token.text != "tail")
            .ok_or(Error::Malformed(statement.line))?;
        match (opcode.text, result) {
            _ if opcode.kind == Kind::Label => self.write(opcode.text),
            ("resume", _) => self.write("unreachable"),
            ("alloca", [slot, _]) if self.target.vendor == Vendor::Amd => {
                let private = format!("%\"private.{}\"", slot.name());
                self.write(&format!("{private} ="));
                self.operands(statement, operation)?;
                self.write(&format!(
                    ", addrspace(5)\n{} = addrspacecast ptr addrspace(5) {private} to ptr",
                    slot.text
                ));
            }
            ("call", _) => {
                let callee = operation.windows(2).find(|pair| {
                    matches!(pair[0].kind, Kind::Global | Kind::Local) && pair[1].text == "("
                });
                let callee = callee.map(|pair| pair[0]);
                if callee
                    .is_some_and(|callee| callee.kind == Kind::Global && is_hint(callee.name()))
                {
                    return Ok(());
                }
                self.operands(statement, tokens)?;
                // A direct call takes these from its callee.
                if callee.is_none_or(|callee| callee.kind == Kind::Local) {
                    self.write("convergent nounwind");
                }
            }
            (known, _) if INSTRUCTIONS.contains(&known) => self.operands(statement, tokens)?,
            (unknown, _) => return Err(statement.unknown(unknown)),
        }
        self.end_line();
        Ok(())
    }

    /// Writes `tokens`, a part of `statement`, without the words that are not known.
    pub fn operands(&mut self, statement: &Statement, mut tokens: &[Token]) -> Result<(), Error> {
        // On other instructions, these promises are too new for LLVM 19.
        let is_arithmetic = tokens
            .get(2)
            .is_some_and(|opcode| matches!(opcode.text, "add" | "sub" | "mul" | "shl"));
        while let [token, rest @ ..] = tokens {
            tokens = rest;
            match token.kind {
                Kind::AttributeGroup => {}
                Kind::Global => self.reference(token.name()),
                Kind::Word if REFUSED_WORDS.contains(&token.text) => {
                    return Err(statement.unknown(token.text));
                }
                Kind::Word if matches!(token.text, "nsw" | "nuw") && is_arithmetic => {
                    self.write(token.text)
                }
                Kind::Word if !is_known(*token) => tokens = &rest[token::group_length(rest)..],
                _ => self.write(token.text),
            }
        }
        Ok(())
    }
}

fn is_known(word: Token) -> bool {
    word.is_integer_type() || WORDS.contains(&word.text) || INSTRUCTIONS.contains(&word.text)
}

/// Attachments come last, after a comma.
fn without_metadata<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let start = tokens
        .windows(2)
        .position(|pair| pair[0].text == "," && pair[1].kind == Kind::Metadata);
    &tokens[..start.unwrap_or(tokens.len())]
}
