//! Imports point one way: no files import each other in a circle, and none imports a higher layer.
//!
//! A file imports another when it names an item that the other defines. Re-exports are followed to
//! the definition, and are not imports themselves. Test code and the insides of macros are not read.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use syn::visit::{self, Visit};
use syn::{Attribute, Item, UseTree, Visibility};

/// The library's lower modules, from the bottom up. Each may import only those on earlier lines. Any
/// other module is above them all.
const LAYERS: &[&[&str]] =
    &[&["schedule"], &["gpu", "noise", "srgb"], &["environment", "terrain"], &["probes"]];

const CRATE_ROOTS: [&str; 3] = ["src/lib.rs", "src/bin/ovenbird/main.rs", "godot_ext/src/lib.rs"];

/// The segments of a path. That of a module starts at the crate's root.
type Segments = Vec<String>;

#[derive(Default)]
struct Module {
    file: PathBuf,
    /// The names that its `use` items bind.
    bindings: BTreeMap<String, Segments>,
    /// Every path that it imports or names, as written.
    mentions: Vec<Segments>,
}

impl Module {
    fn add_use(&mut self, mut path: Segments, tree: &UseTree, is_reexport: bool) {
        let name = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_use(path, &step.tree, is_reexport);
            }
            UseTree::Group(group) => {
                return group
                    .items
                    .iter()
                    .for_each(|tree| self.add_use(path.clone(), tree, is_reexport));
            }
            UseTree::Name(leaf) if leaf.ident == "self" => path.last().cloned(),
            UseTree::Name(leaf) => {
                path.push(leaf.ident.to_string());
                path.last().cloned()
            }
            UseTree::Rename(leaf) => {
                path.push(leaf.ident.to_string());
                Some(leaf.rename.to_string())
            }
            UseTree::Glob(_) => None,
        };
        // `use name;` exports a macro of this module's own.
        if let Some(name) = name.filter(|_| path.len() > 1) {
            self.bindings.insert(name, path.clone());
        }
        if !is_reexport {
            self.mentions.push(path);
        }
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        if !is_for_tests(&item.attrs) {
            self.add_use(Vec::new(), &item.tree, !matches!(item.vis, Visibility::Inherited));
        }
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        if !is_for_tests(&item.attrs) {
            visit::visit_item_mod(self, item);
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let segments: Segments = path.segments.iter().map(|step| step.ident.to_string()).collect();
        // A lone name in lower case is most likely a variable, whatever else has that name.
        if segments.len() > 1 || segments[0].starts_with(char::is_uppercase) {
            self.mentions.push(segments);
        }
        visit::visit_path(self, path);
    }

    fn visit_item_macro(&mut self, _: &syn::ItemMacro) {}

    fn visit_visibility(&mut self, _: &Visibility) {}
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    let lists = attributes.iter().filter_map(|attribute| attribute.meta.require_list().ok());
    lists.filter(|list| list.path.is_ident("cfg")).any(|list| list.tokens.to_string() == "test")
}

#[derive(Default)]
struct Crate {
    modules: BTreeMap<Segments, Module>,
}

impl Crate {
    fn read(root: &str) -> Self {
        let mut this = Self::default();
        this.add(Vec::new(), root.into(), Path::new(root).parent().unwrap());
        this
    }

    /// Reads a module, and those that it declares, whose files are in `folder`.
    fn add(&mut self, path: Segments, file: PathBuf, folder: &Path) {
        let syntax = syn::parse_file(&std::fs::read_to_string(&file).unwrap()).unwrap();
        for item in &syntax.items {
            let Item::Mod(child) = item else { continue };
            if child.content.is_none() && !is_for_tests(&child.attrs) {
                let name = child.ident.to_string();
                let folder = folder.join(&name);
                let flat = folder.with_extension("rs");
                let file = if flat.exists() { flat } else { folder.join("mod.rs") };
                self.add([path.clone(), vec![name]].concat(), file, &folder);
            }
        }
        let mut module = Module { file, ..Module::default() };
        module.visit_file(&syntax);
        self.modules.insert(path, module);
    }

    /// The module that defines what `path` names in `from`. For anything foreign, that is `from`.
    fn resolve(&self, from: &[String], path: &[String]) -> Segments {
        let Some((first, rest)) = path.split_first() else { return from.to_vec() };
        let child = [from, std::slice::from_ref(first)].concat();
        let binding = self.modules[from].bindings.get(first);
        match first.as_str() {
            "crate" => self.resolve(&[], rest),
            "super" => self.resolve(&from[..from.len() - 1], rest),
            "self" => self.resolve(from, rest),
            _ if self.modules.contains_key(&child) => self.resolve(&child, rest),
            _ => match binding.filter(|bound| bound[0] != *first) {
                Some(bound) => self.resolve(from, &[bound, rest].concat()),
                None => from.to_vec(),
            },
        }
    }

    fn imports(&self, from: &[String]) -> BTreeSet<Segments> {
        let mentions = self.modules[from].mentions.iter();
        mentions.map(|path| self.resolve(from, path)).filter(|target| target != from).collect()
    }

    /// The shortest chain of imports that leads from `start` back to it, if there is one.
    fn circle_through(&self, start: &Segments) -> Option<Vec<Segments>> {
        let mut chains = std::collections::VecDeque::from([vec![start.clone()]]);
        let mut seen = BTreeSet::new();
        while let Some(chain) = chains.pop_front() {
            for next in self.imports(chain.last()?) {
                if next == *start {
                    return Some(chain);
                }
                if seen.insert(next.clone()) {
                    chains.push_back([chain.clone(), vec![next]].concat());
                }
            }
        }
        None
    }

    fn file_name(&self, module: &Segments) -> String {
        self.modules[module].file.display().to_string()
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let mut circles = BTreeSet::new();
    // The packaged crate does not have the Godot extension.
    for root in CRATE_ROOTS.into_iter().filter(|root| Path::new(root).exists()) {
        let code = Crate::read(root);
        for mut circle in code.modules.keys().filter_map(|module| code.circle_through(module)) {
            // Each file of a circle finds it, so all are turned to start at the same one.
            let first = (0..circle.len()).min_by_key(|&index| &circle[index]).unwrap();
            circle.rotate_left(first);
            let files: Vec<_> = circle.iter().map(|module| code.file_name(module)).collect();
            circles.insert(files.join(" -> "));
        }
    }
    assert!(circles.is_empty(), "{circles:#?}");
}

#[test]
fn no_file_imports_a_higher_layer_or_one_beside_it() {
    let code = Crate::read(CRATE_ROOTS[0]);
    let layer_of = |name: &String| LAYERS.iter().position(|layer| layer.contains(&name.as_str()));
    let mut wrong = Vec::new();
    for module in code.modules.keys() {
        let Some(own_layer) = module.first().and_then(layer_of) else { continue };
        for target in code.imports(module) {
            let is_lower = target.first().and_then(layer_of).is_some_and(|layer| layer < own_layer);
            // The root defines nothing, so a path that ends there names another crate.
            if !target.is_empty() && target[0] != module[0] && !is_lower {
                wrong.push(format!("{} -> {}", code.file_name(module), code.file_name(&target)));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
