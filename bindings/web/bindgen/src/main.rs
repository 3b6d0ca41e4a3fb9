//! `bkg-bindgen WASM FOLDER` writes the module for JavaScript, and its glue as a classic script.

fn main() -> anyhow::Result<()> {
    let [_, wasm, folder] = &std::env::args().collect::<Vec<_>>()[..] else {
        anyhow::bail!("expected a .wasm file and a folder");
    };
    wasm_bindgen_cli_support::Bindgen::new()
        .input_path(wasm)
        .no_modules(true)?
        .typescript(true)
        .remove_name_section(true)
        .generate(folder)
}
