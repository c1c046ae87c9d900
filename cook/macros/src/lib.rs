//! Typed asset constants. Games reach this through `retrohal::game!`.

use proc_macro::TokenStream;
use retrohal_scan::Source;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::PathBuf;

/// Declares the module `assets` for the calling crate's `assets` folder. Its input is the path of `retrohal`.
#[proc_macro]
pub fn assets(retrohal: TokenStream) -> TokenStream {
    let folder = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default()).join("assets");
    let module = match retrohal_scan::scan(&folder) {
        Ok(sources) => {
            let constants: Vec<_> = sources.iter().map(|source| (source.constant(), source)).collect();
            // Cargo watches this variable, which the tool changes whenever the list of assets does.
            format!(
                "/// A constant for each file in the `assets` folder.
                #[allow(dead_code, missing_docs, uncommon_codepoints, confusable_idents, clippy::module_inception)]
                pub mod assets {{ const _: Option<&str> = option_env!(\"RETROHAL_ASSETS\"); {} }}",
                items(&constants, 0)
            )
        }
        Err(message) => format!("compile_error!({message:?});"),
    };
    // Splicing the tokens, not their text, keeps `$crate` working when a game renames the dependency.
    [code("#[allow(unused_imports)] use"), retrohal, code("as __retrohal;"), code(&module)].into_iter().collect()
}

fn code(text: &str) -> TokenStream {
    text.parse().expect("generated code is valid")
}

fn items(constants: &[(Vec<String>, &Source)], depth: usize) -> String {
    let (mut text, mut modules) = (String::new(), BTreeMap::<_, Vec<_>>::new());
    let retrohal = "super::".repeat(depth + 1) + "__retrohal";
    for constant @ (path, Source { name, kind, .. }) in constants {
        if let [identifier] = &path[depth..] {
            let declaration = format!("pub const {identifier}: {retrohal}::Asset<{retrohal}::{kind:?}>");
            _ = write!(text, "#[doc = {:?}] {declaration} = {retrohal}::Asset::new({name:?});", format!("`{name}`"));
        } else {
            modules.entry(&path[depth]).or_default().push(constant.clone());
        }
    }
    for (module, constants) in modules {
        _ = write!(text, "pub mod r#{module} {{ {} }}", items(&constants, depth + 1));
    }
    text
}
