//! Step 3: a new function that repeats one which the survey lists as reusable.

use std::collections::BTreeSet;

use auditscan_engine::code;
use auditscan_engine::facts::{Symbol, SymbolKind};
use auditscan_engine::vocabulary::words;
use auditscan_grammars::{Kind, Node, Role};

use super::Work;
use super::located::identifiers;
use crate::diff::{Edit, cancel};
use crate::prose::Statement;
use crate::vapa::catalogue::CONFORMANCE;
use crate::vapa::read::headings::REUSABLE;
use crate::vapa::review::{Review, Severity};

type Shape<'m> = Vec<(Kind, u8, &'m str)>;

/// A body without its own names: what it calls and computes, and with which literals.
fn shape(function: Node<'_>) -> Shape<'_> {
    let statements = function.child(Role::Body).map(Node::statements).unwrap_or_default();
    let part = |node: Node<'_>| -> bool {
        node.size() == 1 && (!node.is(Kind::Name) || matches!(node.role(), Role::Callee | Role::Name))
    };
    statements
        .into_iter()
        .flat_map(Node::subtree)
        .map(|node| (node.kind(), node.op() as u8, if part(node) { node.text().trim_matches(['"', '\'']) } else { "" }))
        .collect()
}

/// The same body, or one of about its size with all its calls and literals.
fn is_copy<'m>(copy: Shape<'m>, original: &Shape<'m>) -> bool {
    const SMALLEST_BODY: usize = 6;
    const FEWEST_MARKS: usize = 3;
    let marks =
        |shape: &Shape<'m>| -> Vec<&str> { shape.iter().map(|part| part.2).filter(|it| !it.is_empty()).collect() };
    let (mut wanted, mut present) = (marks(original), marks(&copy));
    let is_telling = wanted.len() >= FEWEST_MARKS && copy.len() * 2 <= original.len() * 3;
    cancel(&mut wanted, &mut present, |mark| *mark);
    original.len() >= SMALLEST_BODY && (copy == *original || is_telling && wanted.is_empty())
}

/// The words of a name, without those that only tell a copy from its original.
fn essence(name: &str) -> BTreeSet<String> {
    const FILLERS: [&str; 9] = ["my", "new", "custom", "local", "own", "simple", "helper", "impl", "v"];
    words(name).into_iter().map(String::from).filter(|word| !FILLERS.contains(&word.as_str())).collect()
}

fn new_functions(edit: &Edit) -> Vec<(Node<'_>, &str)> {
    let is_function = |node: &Node| node.is(Kind::Function);
    let old: Vec<&str> =
        edit.before.iter().flat_map(|it| it.nodes()).filter(is_function).filter_map(Node::name).collect();
    let all = edit.after.iter().filter(|it| it.is_production).flat_map(|it| it.nodes()).filter(is_function);
    all.filter_map(|function| Some((function, function.name()?))).filter(|(_, name)| !old.contains(name)).collect()
}

pub(super) fn check(work: &Work, review: &mut Review) {
    let (before, deviations) = (&work.diff.change.before, work.deviations());
    let listed =
        work.survey().into_iter().filter(|it| it.is_under(REUSABLE) || Statement::new(&it.text).has_stem("reus 复用"));
    let names: BTreeSet<&str> = listed
        .flat_map(|block| identifiers(&block.text))
        .flat_map(|it| it.rsplit([':', '.', '#', ' ']).next())
        .collect();
    let written: Vec<_> =
        work.edits().flat_map(|edit| new_functions(edit).into_iter().map(move |it| (edit, it))).collect();
    for home in before.files().iter().filter(|file| file.is_production()) {
        let remaining = work.diff.after.file_at(&home.path).map_or(&[][..], |file| &file.facts().symbols);
        let is_asset = |it: &&Symbol| {
            it.kind == SymbolKind::Function
                && it.owner.is_empty()
                && names.contains(&*it.name)
                && remaining.iter().any(|kept| kept.name == it.name)
                && !deviations.says(|deviation| deviation.names(&it.name))
        };
        for asset in home.facts().symbols.iter().filter(is_asset) {
            let Some(model) = before.model(&home.path) else { continue };
            let original = shape(model.node(asset.node));
            for (edit, (function, name)) in &written {
                let uses_it = function
                    .child(Role::Body)
                    .is_some_and(|body| body.subtree().any(|it| it.last_name() == asset.name));
                let is_namesake = function.class().is_none() && essence(name) == essence(&asset.name);
                if !uses_it && (is_namesake || is_copy(shape(*function), &original)) {
                    let message = format!(
                        "The new function {} repeats {} in {}, which the survey lists as reusable.",
                        code(name),
                        code(&asset.name),
                        code(&home.path)
                    );
                    review.find(&CONFORMANCE, Severity::P1, name, message).at(&edit.latest().path, function.line());
                }
            }
        }
    }
}
