//! The conditions under `[when]` and `[unless]`.

use anyhow::Result;
use auditscan_engine::boundaries::PathSet;
use auditscan_engine::config::Texts;
use auditscan_engine::paths::Pattern;
use auditscan_engine::{Project, SourceFile};
use auditscan_grammars::{Kind, Node, Role};
use regex::Regex;
use toml::Spanned;

use super::callee::normalised;
use super::format::{Conditions, Construct, Origin};
use super::{Candidate, Hit};

pub(super) enum Condition {
    Layer(Spanned<Texts>),
    Paths(PathSet),
    Function(Regex),
    Callee { imported: Regex, defined: Vec<(Pattern, Regex)> },
    Inside(Construct),
    Capture(String, Regex),
}

/// A regular expression for any of these names, in which `*` stands for any characters.
fn any_of(before: &str, names: impl Iterator<Item = String>, after: &str) -> Result<Regex, String> {
    let choices: Vec<String> = names.map(|name| regex::escape(&name).replace(r"\*", ".*")).collect();
    Regex::new(&format!("{before}(?:{}){after}", choices.join("|"))).map_err(|error| error.to_string())
}

fn callee(names: &[String]) -> Result<Condition, String> {
    let define = |(path, name): (&str, &str)| {
        Ok((Pattern::try_from(path.to_owned())?, any_of("^", std::iter::once(normalised(name)), "$")?))
    };
    let defined = names.iter().filter_map(|name| name.split_once('#')).map(define).collect::<Result<_, String>>()?;
    Ok(Condition::Callee { imported: any_of("^", names.iter().map(|name| normalised(name)), "$")?, defined })
}

impl Condition {
    pub(super) fn compile(
        written: &Conditions,
        origin: Origin,
        is_capture: impl Fn(&str) -> bool,
    ) -> Result<Vec<Self>> {
        let Conditions { layer, paths, function, callee: callees, inside, capture } = written;
        if let Some(empty) =
            [layer, function, callees].into_iter().flatten().find(|list| list.get_ref().as_slice().is_empty())
        {
            return Err(origin.error(empty.span(), "this list is empty; fill it or remove the key"));
        }
        let mut conditions = Vec::new();
        conditions.extend(paths.clone().map(Self::Paths));
        conditions.extend(inside.map(Self::Inside));
        conditions.extend(layer.clone().map(Self::Layer));
        if let Some(names) = callees {
            conditions.push(callee(names.get_ref().as_slice()).map_err(|why| origin.error(names.span(), &why))?);
        }
        if let Some(names) = function {
            let parts =
                any_of(r"(?:^|\.)", names.get_ref().as_slice().iter().map(|name| normalised(name)), r"(?:\.|$)");
            conditions.push(Self::Function(parts.map_err(|why| origin.error(names.span(), &why))?));
        }
        for (written_name, expression) in capture {
            let name = written_name.get_ref().trim_start_matches(['$', '@']);
            if !is_capture(name) {
                return Err(origin.error(written_name.span(), &format!("no pattern or query captures `{name}`")));
            }
            let regex = Regex::new(expression.get_ref()).map_err(|error| {
                let cause = error.to_string().lines().last().unwrap_or_default().replace("error: ", "");
                origin.error(expression.span(), &format!("this is no regular expression: {cause}"))
            })?;
            conditions.push(Self::Capture(name.to_owned(), regex));
        }
        Ok(conditions)
    }

    /// `None` when only the project step can tell.
    pub(super) fn holds_in_file(&self, candidate: &Candidate) -> Option<bool> {
        Some(match self {
            Self::Layer(_) => return None,
            Self::Paths(paths) => paths.contains(candidate.file.path),
            Self::Function(names) => candidate.node.function_path().is_some_and(|path| names.is_match(&path)),
            Self::Callee { imported, defined } => match &candidate.callee {
                Some(callee) if callee.qualified.as_ref().is_some_and(|name| imported.is_match(name)) => true,
                Some(_) if !defined.is_empty() => return None,
                _ => false,
            },
            Self::Inside(construct) => candidate.node.lineage().any(|link| is_body(link, *construct)),
            Self::Capture(name, regex) => regex.is_match(candidate.capture(name)),
        })
    }

    /// For a condition that the file left open.
    pub(super) fn holds_in_project(&self, project: &Project, file: &SourceFile, hit: &Hit) -> bool {
        match self {
            Self::Layer(names) => project
                .layer(file)
                .is_some_and(|layer| names.get_ref().as_slice().iter().any(|name| name == layer.name())),
            Self::Callee { defined, .. } => {
                let segments: Vec<&str> = hit.callee.iter().map(String::as_str).collect();
                project.lookup(file, &segments).is_some_and(|found| {
                    let name = [&*found.symbol.owner, &*found.symbol.name].join(".");
                    defined.iter().any(|(path, names)| {
                        path.matches(&found.file.path) && names.is_match(name.trim_start_matches('.'))
                    })
                })
            }
            _ => false,
        }
    }
}

fn is_body(node: Node, construct: Construct) -> bool {
    node.role() == Role::Body
        && match construct {
            Construct::Loop => node.parent_is(Kind::Loop) || node.parent_is(Kind::Comprehension),
            Construct::Try => node.parent_is(Kind::Try),
            Construct::Catch => node.parent_is(Kind::Catch),
        }
}
