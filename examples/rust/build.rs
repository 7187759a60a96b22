//! Links rescp from where pkg-config finds it.
use std::process::Command;

fn main() {
    println!("cargo:rerun-if-env-changed=PKG_CONFIG_PATH");
    let found = Command::new("pkg-config")
        .args(["--libs", "rescp"])
        .output()
        .expect("pkg-config is not installed");
    assert!(
        found.status.success(),
        "add rescp's lib/pkgconfig to PKG_CONFIG_PATH"
    );
    for flag in String::from_utf8_lossy(&found.stdout).split_whitespace() {
        if let Some(folder) = flag.strip_prefix("-L") {
            println!("cargo:rustc-link-search={folder}");
        } else if let Some(library) = flag.strip_prefix("-l") {
            println!("cargo:rustc-link-lib={library}");
        }
    }
}
