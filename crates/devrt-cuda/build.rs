fn main() {
    // Programs linked with `-lcuda` ask for this name, and libomptarget for `libcuda.so`.
    println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libcuda.so.1");
    // Stream threads may outlive a `dlclose`.
    println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    println!("cargo::rerun-if-changed=build.rs");
}
