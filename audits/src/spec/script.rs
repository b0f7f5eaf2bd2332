//! The subcommands of `audit.sh`, with its arguments and the shape of its output.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use auditscan_engine::source::read_text_file;
use auditscan_engine::{Catalogue, Workspace, audit, branches, code, paths};
use auditscan_grammars::{Family, Language};
use serde_json::{Value, json};

use super::openspec::{Folder, Spec};
use super::settings::{Settings, TestSuite, insert};
use super::{inventory, layout, lock};

/// Each subcommand's name, its arguments, and what it does.
pub const SUBCOMMANDS: [(&str, &str, &str); 19] = [
    ("init", "DIR", "Write an empty audit config into the spec folder DIR"),
    ("init-tree", "DIR", "Write an audit config drafted from the tree"),
    ("validate", "DIR", "Check the audit config"),
    ("get", "DIR [FILTER]", "Run a jq filter on the audit config"),
    ("add-module", "DIR NAME [--paths A,B] [--specs C,D]", "Add a module, or add to one"),
    ("add-path", "DIR MODULE PATH", "Add a path to a module"),
    ("add-spec", "DIR MODULE FILE", "Add a spec to a module"),
    ("add-pitfall", "DIR TEXT", "Add a note for whoever answers the questions"),
    ("add-exclude", "DIR PATTERN", "Leave files out of the audit"),
    ("add-test-suite", "DIR FOLDER COMMAND", "Record the command that tests a folder"),
    ("remove-module", "DIR NAME", "Remove a module"),
    ("detect-test-suites", "DIR", "List the test commands that manifests suggest"),
    ("detect-drift", "DIR", "List the code files that are in no module"),
    ("assign-drift", "DIR", "Give those files to the nearest module"),
    ("inventory", "DIR", "List the code files and specs"),
    ("symbols", "DIR", "List each module's symbols"),
    ("count-branches", "FILE", "List a file's branches"),
    ("spec-modules", "DIR SPEC", "List the modules that a spec covers"),
    ("verify-finding", "DIR SYMBOL", "List the lines that hold a symbol"),
];

fn printed(value: &Value) -> String {
    format!("{value:#}\n")
}

/// Runs one of [`SUBCOMMANDS`] and returns what it prints.
pub fn run(
    name: &str,
    given: &[String],
    pre_archive: Option<&str>,
    catalogue: &Catalogue,
    no_cache: bool,
) -> Result<String> {
    let usage = SUBCOMMANDS.iter().find(|(known, ..)| *known == name).map_or("", |(_, usage, _)| usage);
    let required = usage.split(' ').take_while(|part| !part.starts_with('[')).count();
    if given.len() < required || given.len() > required && !usage.contains('[') {
        bail!("usage: auditscan spec {name} {usage}");
    }
    if name == "count-branches" {
        return count_branches(Path::new(&given[0]));
    }
    if name.starts_with("init") {
        std::fs::create_dir_all(&given[0]).with_context(|| format!("cannot create `{}`", given[0]))?;
    }
    let (workspace, path) = super::locate(Path::new(&given[0]), catalogue, no_cache)?;
    let folder = Folder { root: &workspace.root, path };
    let _lock = lock(&folder);
    let shown = workspace.root.join(Settings::path(&folder)).display().to_string();
    match name {
        "init" => Settings::default().write(&folder).map(|()| format!("wrote {shown}\n")),
        "init-tree" => {
            let settings = layout::draft(&*workspace.work_tree(), &folder, None)?;
            settings.write(&folder)?;
            let (modules, extensions, suites) =
                (settings.modules.len(), settings.extensions.len(), settings.test_suites.len());
            Ok(format!("wrote {shown} (modules={modules}, extensions={extensions}, test_suites={suites})\n"))
        }
        "detect-test-suites" => Ok(printed(&json!(layout::test_suites(&*workspace.work_tree())))),
        _ => {
            let stored = Settings::read(&folder)?;
            let stored = stored
                .with_context(|| format!("there is no `{shown}`; run `auditscan spec init-tree {}` first", given[0]))?;
            let mut settings = stored.clone();
            let output = match name {
                "validate" => format!("ok {shown}\n"),
                "get" => filter(&folder.read(&Settings::path(&folder))?, given.get(1).map_or(".", String::as_str))?,
                _ if name.starts_with("add-") || name == "remove-module" => {
                    edit(&mut settings, name, &given[1..]).map(|()| String::new())?
                }
                _ => printed(&look(
                    &workspace,
                    &folder,
                    &mut settings,
                    name,
                    given.last().map_or("", String::as_str),
                    pre_archive,
                )?),
            };
            if settings != stored {
                settings.write(&folder)?;
            }
            Ok(output)
        }
    }
}

fn edit(settings: &mut Settings, name: &str, given: &[String]) -> Result<()> {
    let (first, last) = (&given[0], given[given.len() - 1].clone());
    match name {
        "add-module" => {
            let module = settings.module_or_new(first);
            let words: Vec<&str> = given[1..]
                .iter()
                .flat_map(|word| word.splitn(if word.starts_with("--") { 2 } else { 1 }, '='))
                .collect();
            for option in words.chunks(2) {
                let (list, items) = match option {
                    ["--paths", items] => (&mut module.paths, items),
                    ["--specs", items] => (&mut module.specs, items),
                    _ => bail!("add-module takes `--paths A,B` and `--specs C,D`, not {}", code(&option.join(" "))),
                };
                insert(list, items.split(',').map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned));
            }
        }
        "add-path" => settings.module(first).into_iter().for_each(|module| insert(&mut module.paths, [last.clone()])),
        "add-spec" => settings.module(first).into_iter().for_each(|module| insert(&mut module.specs, [last.clone()])),
        "add-pitfall" => insert(&mut settings.pitfalls, [last]),
        "add-exclude" => {
            insert(&mut settings.excludes, [last]);
            layout::Excludes::of(settings)?;
        }
        "add-test-suite" => match settings.test_suites.iter_mut().find(|suite| suite.dir == *first) {
            Some(suite) => suite.command = last,
            None => settings.test_suites.push(TestSuite { dir: first.clone(), command: last, ..TestSuite::default() }),
        },
        _ => settings.modules.retain(|module| module.name != *first),
    }
    Ok(())
}

fn look(
    workspace: &Workspace,
    folder: &Folder,
    settings: &mut Settings,
    name: &str,
    subject: &str,
    pre_archive: Option<&str>,
) -> Result<Value> {
    let tree = workspace.work_tree();
    let files = layout::code_files(&*tree, settings)?;
    Ok(match name {
        "detect-drift" => json!(layout::drift(&*tree, settings)?),
        "assign-drift" => {
            let strays = layout::drift(&*tree, settings)?;
            json!({"unresolved": layout::assign(settings, strays)})
        }
        "inventory" => {
            let change = pre_archive.map(|name| folder.change(name)).transpose()?;
            inventory::inventory(&audit::project(workspace, &()), folder, &files, pre_archive.zip(change.as_deref()))
        }
        "symbols" => inventory::symbols_json(&inventory::symbols(&audit::project(workspace, &()), settings, &files)),
        "spec-modules" => {
            let candidates = [folder.root.join(&folder.path).join(subject), subject.into()];
            let file = candidates
                .iter()
                .find(|file| file.is_file())
                .with_context(|| format!("there is no spec file {}", code(subject)))?;
            let path = subject.replace('\\', "/");
            let capability = if paths::file_name(&path) == "spec.md" {
                paths::file_name(paths::parent(&path))
            } else {
                paths::stem(&path)
            };
            json!(layout::modules_of_spec(settings, &Spec::parse(capability, &path, &read_text_file(file)?)))
        }
        _ => {
            let wanted =
                subject.rsplit('.').next().filter(|name| !name.is_empty()).context("name the symbol to look for")?;
            let mut found = Vec::new();
            for (file, text) in files.iter().filter_map(|file| Some((file, tree.text(file)?))) {
                let lines = text.lines().zip(1..).filter(|(line, _)| line.contains(wanted));
                found.extend(
                    lines.map(|(context, line)| json!({"file": file, "line": line, "context": context.trim()})),
                );
            }
            found.into()
        }
    })
}

fn count_branches(file: &Path) -> Result<String> {
    let language = Language::of_path(&file.to_string_lossy());
    let language = language.with_context(|| format!("`{}` is in no language that auditscan reads", file.display()))?;
    let model = auditscan_grammars::parse(language, read_text_file(file)?)
        .map_err(|_| anyhow!("`{}` is too large to parse", file.display()))?;
    let is_python = language.family() == Family::Python;
    let heads =
        model.nodes_of(auditscan_grammars::Kind::Switch).map(|head| (head.line(), "case", head.function_path()));
    let arms = branches::branches(&model).into_iter().filter_map(|branch| {
        let kind = match branch.kind {
            "else-if" => "elsif",
            "case" => "when",
            "try" => is_python.then_some("case")?,
            "catch" if is_python => "rescue",
            "let-else" => "else",
            "early-return" | "propagate" => "early_return",
            same => same,
        };
        Some((branch.line, kind, branch.function))
    });
    let mut listed: Vec<_> = heads.chain(arms).collect();
    listed.sort_by_key(|(line, ..)| *line);
    let entry = |(line, kind, function): (u32, &str, Option<String>)| json!({"function": function.as_deref().and_then(|path| path.rsplit('.').next()).unwrap_or("<top>"), "line": line, "kind": kind});
    Ok(printed(&listed.into_iter().map(entry).collect()))
}

fn filter(document: &str, program: &str) -> Result<String> {
    use jaq_core::load::{Arena, File, Loader};
    let faulty = || anyhow!("{} is no valid jq filter", code(program));
    let arena = Arena::default();
    let loader = Loader::new(jaq_core::defs().chain(jaq_std::defs()).chain(jaq_json::defs()));
    let modules = loader.load(&arena, File { code: program, path: () }).map_err(|_| faulty())?;
    let compiler =
        jaq_core::Compiler::default().with_funs(jaq_core::funs().chain(jaq_std::funs()).chain(jaq_json::funs()));
    let filter = compiler.compile(modules).map_err(|_| faulty())?;
    let input = jaq_json::read::parse_single(document.as_bytes()).map_err(|error| anyhow!("{error}"))?;
    let context = jaq_core::Ctx::<jaq_core::data::JustLut<jaq_json::Val>>::new(&filter.lut, jaq_core::Vars::new([]));
    let style = jaq_json::write::Pp { indent: Some("  ".to_owned()), sep_space: true, ..Default::default() };
    let mut output = Vec::new();
    for result in filter.id.run((context, input)).map(jaq_core::unwrap_valr) {
        jaq_json::write::write(
            &mut output,
            &style,
            0,
            &result.map_err(|error| anyhow!("the filter failed: {error}"))?,
        )?;
        output.push(b'\n');
    }
    Ok(String::from_utf8_lossy(&output).into_owned())
}
