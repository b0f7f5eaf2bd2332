//! Python: relative imports, and absolute ones from every folder that can be on the module path.

use auditscan_grammars::{Family, Import, Item};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Resolver, Target, resolve_each};
use crate::source::Source;
use crate::{FileId, Purpose, SourceFile, paths};

const STANDARD_LIBRARY: &str = "abc aifc annotationlib antigravity argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb \
    binascii bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd code codecs codeop collections colorsys \
    compileall compression concurrent configparser contextlib contextvars copy copyreg crypt csv ctypes curses \
    dataclasses datetime dbm decimal difflib dis distutils doctest email encodings ensurepip enum errno faulthandler \
    fcntl filecmp fileinput fnmatch fractions ftplib functools gc genericpath getopt getpass gettext glob graphlib \
    grp gzip hashlib heapq hmac html http idlelib imaplib imghdr imp importlib inspect io ipaddress itertools json \
    keyword lib2to3 linecache locale logging lzma mailbox mailcap marshal math mimetypes mmap modulefinder msilib \
    msvcrt multiprocessing netrc nis nntplib nt ntpath nturl2path numbers opcode operator optparse os ossaudiodev \
    pathlib pdb pickle pickletools pipes pkgutil platform plistlib poplib posix posixpath pprint profile pstats pty \
    pwd py_compile pyclbr pydoc pydoc_data pyexpat queue quopri random re readline reprlib resource rlcompleter \
    runpy sched secrets select selectors shelve shlex shutil signal site smtpd smtplib sndhdr socket socketserver \
    spwd sqlite3 sre_compile sre_constants sre_parse ssl stat statistics string stringprep struct subprocess sunau \
    symtable sys sysconfig syslog tabnanny tarfile telnetlib tempfile termios textwrap this threading time timeit \
    tkinter token tokenize tomllib trace traceback tracemalloc tty turtle turtledemo types typing unicodedata \
    unittest urllib uu uuid venv warnings wave weakref webbrowser winreg winsound wsgiref xdrlib xml xmlrpc zipapp \
    zipfile zipimport zlib zoneinfo";

const MANIFESTS: [&str; 5] = ["pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "manage.py"];

pub(super) struct Modules<'f> {
    /// By path without the extension. A package is its `__init__` file; a namespace package has no file.
    modules: FxHashMap<&'f str, Option<FileId>>,
    /// The last part of each of those paths.
    names: FxHashSet<&'f str>,
    /// Folders that a manifest puts on the module path.
    roots: FxHashSet<String>,
    /// Top-level packages and modules by name, with the folders that hold one.
    top_level: FxHashMap<&'f str, Vec<&'f str>>,
    /// Folders that are imported as packages, with or without an `__init__` file.
    packages: FxHashSet<&'f str>,
    standard: FxHashSet<&'static str>,
}

struct Start<'a> {
    folder: &'a str,
    is_declared: bool,
    in_package: bool,
    /// Its `src` folder, when that is on the module path.
    sources: Option<&'a String>,
}

impl<'f> Modules<'f> {
    pub(super) fn new(source: &dyn Source, files: &'f [SourceFile]) -> Self {
        let files = files.iter().filter(|file| file.family == Some(Family::Python));
        let mut this = Self {
            modules: FxHashMap::default(),
            names: FxHashSet::default(),
            roots: declared_roots(source),
            top_level: FxHashMap::default(),
            packages: FxHashSet::default(),
            standard: STANDARD_LIBRARY.split(' ').collect(),
        };
        for file in files.clone() {
            let module = module_of(file);
            if paths::stem(&file.path) == "__init__" {
                this.packages.insert(module);
            }
            // A stub file yields to its source, and a module to a package of the same name.
            let known = this.modules.entry(module).or_default();
            if known.is_none() || !file.path.ends_with(".pyi") {
                *known = Some(file.id);
            }
            for folder in paths::ancestors(module) {
                this.modules.entry(folder).or_default();
            }
        }
        this.names = this.modules.keys().map(|module| paths::file_name(module)).collect();
        for file in files.clone().filter(|file| file.purpose != Purpose::Test && file.purpose != Purpose::Example) {
            let module = module_of(file);
            let chain = || std::iter::once(module).chain(paths::ancestors(module));
            let under_root = chain().find(|&part| this.roots.contains(paths::parent(part)));
            for top in under_root.into_iter().chain(chain().filter(|&part| this.packages.contains(part)).last()) {
                let holders = this.top_level.entry(paths::file_name(top)).or_default();
                if !holders.contains(&paths::parent(top)) {
                    holders.push(paths::parent(top));
                }
            }
        }
        this.packages.extend(files.flat_map(own_packages));
        this
    }

    /// The import's target when `root` is on the module path.
    fn under(&self, root: &str, dotted: &str, item: &Item) -> Option<Target> {
        let mut module = paths::child(root, "");
        for part in dotted.split(['.', '/', '\\']).filter(|part| !part.is_empty()) {
            module.push_str(part);
            module.push('/');
        }
        let file = *self.modules.get(module.strip_suffix('/').unwrap_or_default())?;
        let Item::Named(name) = item else { return Some(file.map_or(Target::External, |id| Target::file(id, []))) };
        match self.modules.get((module + name).as_str()) {
            Some(Some(submodule)) => Some(Target::file(*submodule, [])),
            Some(None) if file.is_none() => Some(Target::External),
            _ => file.map(|id| Target::file(id, [name.as_str()])),
        }
    }

    /// The folders around a file that its absolute imports may start from, nearest first.
    fn starts<'a>(&'a self, file: &'a SourceFile) -> Vec<Start<'a>> {
        let package = paths::ancestors(&file.path).filter(|folder| self.packages.contains(folder)).last();
        let start = |folder| Start {
            folder,
            is_declared: self.roots.contains(folder),
            in_package: package.is_some_and(|package| folder.len() >= package.len()),
            sources: self.roots.get(&paths::child(folder, "src")),
        };
        paths::ancestors(&file.path).map(start).collect()
    }

    fn absolute(&self, file: &SourceFile, import: &Import, starts: &[Start]) -> Target {
        let first = import.module.split('.').next().unwrap_or_default();
        if !self.names.contains(first) && !first.is_empty() && !first.contains(['/', '\\']) {
            return Target::External;
        }
        let is_standard = self.standard.contains(first);
        let holders = self.top_level.get(first).map_or(&[][..], Vec::as_slice);
        let under =
            |root: &str| self.under(root, &import.module, &import.item).filter(|found| found.files() != [file.id]);
        for &Start { folder, is_declared, in_package, sources } in starts {
            let is_root = is_declared || !is_standard && !in_package;
            // A package's folder is on the path only by accident, so a lone name there is more likely a library.
            let trusted = is_root || !is_standard && import.module.contains('.');
            let found = trusted.then(|| under(folder)).flatten().or_else(|| under(sources?));
            if let Some(found) = found.filter(|found| !is_standard || !found.files().is_empty()) {
                return found;
            }
        }
        if is_standard {
            return Target::External;
        }
        let shared = |root: &str| root.split('/').zip(file.path.split('/')).take_while(|(a, b)| a == b).count();
        let is_package = |root: &&&str| self.packages.contains(paths::child(root, first).as_str());
        let reachable =
            holders.iter().filter(|root| is_package(root) || import.module.contains('.') || root.ends_with("src"));
        let elsewhere =
            reachable.rev().filter_map(|root| Some((shared(root), under(root)?))).max_by_key(|(shared, _)| *shared);
        let is_own = holders.iter().any(|root| is_package(&root)) && import.module.contains('.');
        elsewhere.map_or(if is_own { Target::Unresolved } else { Target::External }, |(_, found)| found)
    }
}

impl Resolver for Modules<'_> {
    fn resolve_all(&self, file: &SourceFile) -> Vec<Target> {
        let starts = self.starts(file);
        resolve_each(file, |import| {
            let dotted = import.module.trim_start_matches('.');
            match import.module.len() - dotted.len() {
                0 => self.absolute(file, import, &starts),
                dots => {
                    let package = paths::ancestors(&file.path).nth(dots - 1);
                    package.and_then(|package| self.under(package, dotted, &import.item)).unwrap_or(Target::Unresolved)
                }
            }
        })
    }
}

/// The folders around a file that its own imports show to be packages.
fn own_packages(file: &SourceFile) -> Vec<&str> {
    let mut folders: Vec<&str> = paths::ancestors(&file.path).filter(|folder| !folder.is_empty()).collect();
    let names: Vec<&str> = folders.iter().map(|folder| paths::file_name(folder)).collect();
    let top_of = |module: &str| match module.split_once(['.']) {
        Some(("", _)) => Some(0),
        Some((first, _)) => names.iter().position(|name| *name == first),
        None => module.is_empty().then_some(0),
    };
    let top = file.facts().imports.iter().filter_map(|fact| top_of(&fact.import.module)).max();
    folders.truncate(top.map_or(0, |top| top + 1));
    folders
}

fn module_of(file: &SourceFile) -> &str {
    let module = file.path.rsplit_once('.').map_or(file.path.as_str(), |(module, _)| module);
    if paths::file_name(module) == "__init__" { paths::parent(module) } else { module }
}

fn declared_roots(source: &dyn Source) -> FxHashSet<String> {
    let listing = source.listing();
    let is_package = |folder: &str| listing.contains(&paths::child(folder, "__init__.py"));
    let manifests = listing.paths().filter(|path| MANIFESTS.contains(&paths::file_name(path)));
    let projects =
        manifests.filter(|path| !path.ends_with(".py") || !is_package(paths::parent(path))).map(paths::parent);
    let mut roots = FxHashSet::default();
    for project in projects.chain([""]) {
        let manifest =
            source.text(&paths::child(project, "pyproject.toml")).and_then(|text| toml::from_str(&text).ok());
        let manifest: serde_json::Value = manifest.unwrap_or_default();
        let tool = &manifest["tool"];
        let lists = [&tool["setuptools"]["packages"]["find"]["where"], &tool["pytest"]["ini_options"]["pythonpath"]];
        let listed = lists.into_iter().filter_map(serde_json::Value::as_array).flatten();
        let poetry = tool["poetry"]["packages"].as_array().into_iter().flatten().map(|package| &package["from"]);
        let written =
            listed.chain(poetry).chain([&tool["setuptools"]["package-dir"][""]]).filter_map(serde_json::Value::as_str);
        roots.extend(written.chain(["src", "."]).filter_map(|folder| paths::join(project, folder)));
    }
    roots
}
