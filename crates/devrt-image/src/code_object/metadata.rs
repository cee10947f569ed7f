//! The note in which the compiler describes each kernel.

use object::LittleEndian as LE;
use object::read::elf::{FileHeader, SectionHeader};
use serde::Deserialize;

use super::{Error, header};

const NT_AMDGPU_METADATA: u32 = 32;
/// Far more than any version of the note has, and far less than the stack holds.
const NESTING: usize = 32;

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Metadata {
    /// Such as `amdgcn-amd-amdhsa--gfx90a:xnack+`.
    #[serde(rename = "amdhsa.target")]
    pub target: String,
    #[serde(rename = "amdhsa.kernels")]
    pub kernels: Vec<KernelMetadata>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct KernelMetadata {
    #[serde(rename = ".name")]
    pub name: String,
    /// That of its descriptor: `NAME.kd`.
    #[serde(rename = ".symbol")]
    pub symbol: String,
    /// The hidden ones come last.
    #[serde(rename = ".args")]
    pub arguments: Vec<Argument>,
    #[serde(rename = ".kernarg_segment_size")]
    pub argument_bytes: u32,
    #[serde(rename = ".kernarg_segment_align")]
    pub argument_align: u32,
    #[serde(rename = ".group_segment_fixed_size")]
    pub shared_bytes: u32,
    /// For each lane.
    #[serde(rename = ".private_segment_fixed_size")]
    pub stack_bytes: u32,
    /// It may need more than `stack_bytes`.
    #[serde(rename = ".uses_dynamic_stack")]
    pub has_dynamic_stack: bool,
    #[serde(rename = ".sgpr_count")]
    pub scalar_registers: u32,
    /// Accumulators included.
    #[serde(rename = ".vgpr_count")]
    pub vector_registers: u32,
    #[serde(rename = ".agpr_count")]
    pub accumulators: u32,
    #[serde(rename = ".wavefront_size")]
    pub lanes: u32,
    #[serde(rename = ".max_flat_workgroup_size")]
    pub max_threads: Option<u32>,
    #[serde(rename = ".reqd_workgroup_size")]
    pub required_threads: Option<[u32; 3]>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Argument {
    #[serde(rename = ".offset")]
    pub offset: u32,
    #[serde(rename = ".size")]
    pub size: u32,
    /// Such as `by_value`, `global_buffer` or `hidden_block_count_x`.
    #[serde(rename = ".value_kind")]
    pub kind: String,
}

impl Argument {
    /// The host library fills it in, and the source does not name it.
    pub fn is_hidden(&self) -> bool {
        self.kind.starts_with("hidden_")
    }
}

impl Metadata {
    /// Reads an image of any version, linked or not. It is empty if there is no note.
    pub fn read(image: &[u8]) -> Result<Self, Error> {
        // Sections share no bytes of the file, so together they are no longer than it.
        let mut unread = image.len() as u64;
        for section in header(image)?.sections(LE, image)?.iter() {
            let Some(notes) = section.notes(LE, image)? else {
                continue;
            };
            let Some(rest) = unread.checked_sub(section.sh_size(LE)) else {
                break;
            };
            unread = rest;
            for note in notes {
                let note = note?;
                if note.n_type(LE) == NT_AMDGPU_METADATA {
                    return Self::parse(note.desc());
                }
            }
        }
        Ok(Self::default())
    }

    fn parse(note: &[u8]) -> Result<Self, Error> {
        let mut reader = rmp_serde::Deserializer::from_read_ref(note);
        reader.set_max_depth(NESTING);
        Self::deserialize(&mut reader)
            .map_err(|error| Error(format!("its metadata is damaged: {error}")))
    }
}
