//! Each module of the core uses only those that `lib.rs` declares before it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};
use syn::{Item, Type, UseTree};

fn source() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

fn items(file: &Path) -> Vec<Item> {
    syn::parse_file(&fs::read_to_string(file).unwrap()).unwrap().items
}

fn modules() -> Vec<String> {
    let name = |item| if let Item::Mod(module) = item { Some(module.ident.to_string()) } else { None };
    items(&source().join("lib.rs")).into_iter().filter_map(name).collect()
}

fn files_of(module: &Path) -> Vec<PathBuf> {
    let mut files: Vec<PathBuf> =
        Some(module.with_extension("rs")).into_iter().filter(|file| file.is_file()).collect();
    for entry in fs::read_dir(module).into_iter().flatten() {
        files.extend(files_of(&entry.unwrap().path().with_extension("")));
    }
    files.sort();
    files.dedup();
    files
}

fn leaves(tree: &UseTree) -> Vec<String> {
    match tree {
        UseTree::Path(path) => leaves(&path.tree),
        UseTree::Group(group) => group.items.iter().flat_map(leaves).collect(),
        UseTree::Name(name) => vec![name.ident.to_string()],
        UseTree::Rename(_) | UseTree::Glob(_) => panic!("lib.rs exports each item by its own name"),
    }
}

/// The module of each name that `lib.rs` exports.
fn exports() -> BTreeMap<String, String> {
    let mut exports = BTreeMap::new();
    for item in items(&source().join("lib.rs")) {
        if let Item::Use(syn::ItemUse { tree: UseTree::Path(path), .. }) = item {
            exports.extend(leaves(&path.tree).into_iter().map(|name| (name, path.ident.to_string())));
        }
    }
    exports
}

/// The names that follow `crate::`, in macros too, or enough of `super::` to reach the root from `depth` modules down.
fn named_from_root(tokens: TokenStream, depth: usize) -> Vec<String> {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let is_word =
        |at: usize, word: &str| matches!(tokens.get(at), Some(TokenTree::Ident(own)) if own == word);
    let (mut names, mut supers) = (Vec::new(), 0);
    for (at, token) in tokens.iter().enumerate() {
        if is_word(at, "super") {
            supers = if is_word(at.wrapping_sub(3), "super") { supers + 1 } else { 1 };
        }
        let is_root = is_word(at, "crate") || (is_word(at, "super") && supers == depth);
        match (token, tokens.get(at + 3)) {
            (TokenTree::Group(_), _) if is_word(at.wrapping_sub(1), "pub") => {}
            (TokenTree::Group(group), _) => {
                let is_module = is_word(at.wrapping_sub(2), "mod");
                names.extend(named_from_root(group.stream(), depth + usize::from(is_module)));
            }
            (_, Some(TokenTree::Group(list))) if is_root => {
                let list: Vec<TokenTree> = list.stream().into_iter().collect();
                let paths = list.split(|token| token.to_string() == ",");
                names.extend(paths.filter_map(<[_]>::first).map(ToString::to_string));
            }
            (_, Some(name)) if is_root => names.push(name.to_string()),
            _ => {}
        }
    }
    names
}

#[test]
fn every_way_of_naming_a_module_is_seen() {
    let code =
        "use crate::{a::x, b}; pub(in crate::no) fn f() { m!(crate::c::y); super::no(); super::super::d() }
        mod tests { use super::super::no; use super::super::super::e; }";
    assert_eq!(named_from_root(code.parse().unwrap(), 2), ["a", "b", "c", "d", "e"]);
}

#[test]
fn no_module_uses_a_later_one() {
    let (modules, exports) = (modules(), exports());
    let mut upward = Vec::new();
    for (level, module) in modules.iter().enumerate() {
        let files = files_of(&source().join(module));
        assert!(!files.is_empty(), "{module} has no files");
        for file in files {
            let depth = file.strip_prefix(source()).unwrap().iter().filter(|part| *part != "mod.rs").count();
            for name in named_from_root(fs::read_to_string(&file).unwrap().parse().unwrap(), depth) {
                let used = if modules.contains(&name) { &name } else { &exports[&name] };
                if modules[level + 1..].contains(used) {
                    upward.push(format!("{} uses {name}, of {used}", file.display()));
                }
            }
        }
    }
    assert!(upward.is_empty(), "{upward:#?}");
}

/// A method that a later module added to a type could be called from below, with no path to show it.
#[test]
fn a_type_has_its_methods_in_its_own_module() {
    let mut strays = Vec::new();
    for module in modules() {
        let (mut declared, mut extended) = (BTreeSet::new(), BTreeSet::new());
        for item in files_of(&source().join(&module)).iter().flat_map(|file| items(file)) {
            match item {
                Item::Struct(item) => _ = declared.insert(item.ident.to_string()),
                Item::Enum(item) => _ = declared.insert(item.ident.to_string()),
                Item::Macro(item) => {
                    let tokens = item.mac.tokens.to_string();
                    let words: Vec<&str> = tokens.split([' ', '\n', '(', ':']).collect();
                    let declarations = words.windows(2).filter(|pair| matches!(pair[0], "struct" | "enum"));
                    declared.extend(declarations.map(|pair| pair[1].to_owned()));
                }
                Item::Impl(item) if item.trait_.is_none() => {
                    if let Type::Path(own) = *item.self_ty {
                        extended.extend(own.path.segments.last().map(|last| last.ident.to_string()));
                    }
                }
                _ => {}
            }
        }
        strays.extend(extended.difference(&declared).map(|name| format!("{module} adds methods to {name}")));
    }
    assert!(strays.is_empty(), "{strays:#?}");
}
