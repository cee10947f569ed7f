//! What the reader finds in images that clang builds.

use std::process::Command;

use devrt_amdgcn::Architecture;
use devrt_image::code_object::{self, CodeObject, SymbolKind, Value};
use devrt_testkit::command::finish;
use devrt_testkit::disassembly::check_code_object;

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/decoder/kernel.c");

pub fn build(processor: &str, flags: &[&str]) -> Vec<u8> {
    let output = tempfile::NamedTempFile::new().unwrap();
    let mut clang = Command::new("clang-22");
    clang.args(["--target=amdgcn-amd-amdhsa", "-nogpulib", "-nostdlib"]);
    clang.args([
        "-fvisibility=protected",
        "-ffunction-sections",
        "-Wl,--gc-sections",
    ]);
    clang.arg(format!("-mcpu={processor}")).args(flags);
    finish(clang.args([SOURCE, "-o"]).arg(output.path())).succeeded();
    std::fs::read(output.path()).unwrap()
}

#[test]
fn compiled_code_decodes_as_llvm_prints_it() {
    for architecture in Architecture::ALL {
        let image = build(architecture.name(), &["-O2"]);
        assert!(check_code_object(&image).unwrap() > 50);
    }
}

#[test]
fn a_kernel_has_its_descriptor_and_metadata() {
    for (target, version, lanes) in [("gfx90a:xnack+", 5, 64), ("gfx1100", 6, 32)] {
        let image = build(
            target,
            &["-O2", &format!("-mcode-object-version={version}")],
        );
        assert_eq!(code_object::length(&image[..64]), Ok(image.len() as u64));
        let object = CodeObject::parse(&image).unwrap();
        assert_eq!(
            (&*object.target.to_string(), object.version),
            (target, version)
        );
        let [kernel] = &object.kernels[..] else {
            panic!("not one kernel")
        };
        let (descriptor, metadata) = (kernel.descriptor, &kernel.metadata);
        assert_eq!(kernel.entry, object.symbol("kernel").unwrap().address);
        assert_eq!((descriptor.lanes, metadata.lanes), (lanes, lanes));
        assert_eq!((descriptor.shared_bytes, metadata.shared_bytes), (256, 256));
        assert_eq!(descriptor.argument_bytes, metadata.argument_bytes);
        assert!(descriptor.registers.arguments && descriptor.float_mode.ieee);
        assert_eq!(descriptor.float_mode.subnormals_16_64, 3);
        let named = metadata.arguments.iter().filter(|it| !it.is_hidden());
        let places: Vec<_> = named.map(|it| (it.offset, it.size)).collect();
        assert_eq!(places, [(0, 8), (8, 4)]);
    }
}

#[test]
fn variables_have_their_bytes_and_pointers() {
    let image = build("gfx942", &["-O2"]);
    let object = CodeObject::parse(&image).unwrap();
    let [table, third, zeros, called] =
        ["table", "third", "zeros", "called"].map(|name| object.symbol(name).unwrap());
    let numbers = [1, 2, 3, 4].map(i32::to_le_bytes).concat();
    assert_eq!(object.bytes(table.addresses()), Some(&numbers[..]));
    assert_eq!((zeros.size, object.bytes(zeros.addresses())), (400, None));
    assert_eq!(
        (called.kind, called.is_public),
        (SymbolKind::Function, false)
    );
    let pointers: Vec<_> = object
        .relocations
        .iter()
        .map(|it| (it.address, it.value))
        .collect();
    assert_eq!(
        pointers,
        [(third.address, Value::Address(table.address + 8))]
    );
}

#[test]
fn unusable_images_are_refused_with_the_reason() {
    let refusal = |image: &[u8]| CodeObject::parse(image).err().unwrap().to_string();
    assert!(refusal(b"text").contains("not a 64-bit ELF file"));
    assert!(refusal(&build("gfx90a", &["-c", "-w", "-O1"])).contains("has not been linked"));
    let old = build("gfx90a", &["-O1", "-mcode-object-version=4"]);
    assert!(refusal(&old).contains("-mcode-object-version=5"));
}

#[test]
fn each_address_has_the_lines_that_llvm_finds() {
    for flags in [
        ["-O2", "-gline-tables-only"],
        ["-O2", "-gdwarf-4"],
        ["-O0", "-g"],
    ] {
        let image = build("gfx90a", &flags);
        let file = tempfile::NamedTempFile::new().unwrap();
        // LLVM itself is misled by the lines of a dropped function.
        let plain = build("gfx90a", &[flags[0], flags[1], "-DNOTHING_TO_DROP"]);
        std::fs::write(&file, plain).unwrap();
        let object = CodeObject::parse(&image).unwrap();
        let addresses = object.symbol("kernel").unwrap().addresses();
        let map = object.lines().of(addresses.clone());
        let addresses = addresses.step_by(4);

        let mut symbolizer = Command::new("llvm-symbolizer-22");
        symbolizer
            .args(["--functions=none", "--obj"])
            .arg(file.path());
        symbolizer.args(addresses.clone().map(|address| address.to_string()));
        let listing = finish(&mut symbolizer).succeeded().stdout;
        let mut deepest = 0;
        for (address, chain) in addresses.zip(listing.split("\n\n")) {
            let places = chain.lines().map(|place| place.rsplit_once(':').unwrap().0);
            let expected: Vec<_> = places.filter(|place| !place.ends_with(":0")).collect();
            let found = map.lookup(address as u32);
            let found: Vec<_> = found.iter().map(ToString::to_string).collect();
            assert_eq!(found, expected, "at {address:#x} with {flags:?}");
            deepest = deepest.max(found.len());
        }
        assert_eq!(deepest, 3);
    }
}
