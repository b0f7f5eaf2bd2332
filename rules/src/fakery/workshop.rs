//! Code whose stated job is to make data up, or that only a developer runs.

use auditscan_engine::vocabulary::{Vocabulary, words};
use auditscan_engine::{FileView, paths};
use auditscan_grammars::{Kind, Node};

use super::words::{FAKE, PROBES, WORKSHOPS};
use crate::reading::containers;

pub(crate) fn is_workshop(file: &FileView, node: Node) -> bool {
    let makes_up = |name: &str| file.words.within(&FAKE, name) || file.words.within(&WORKSHOPS, name);
    let is_probe =
        || file.words.starts(&PROBES, paths::stem(file.path)) && file.model.root().children().any(is_main_guard);
    containers(node).any(|name| makes_up(name) && !name.to_lowercase().contains("connection"))
        || node.ancestors().any(is_main_guard)
        || is_probe()
        || routes(node).any(|route| file.words.within(&FAKE, route) || words(route).contains(&"demo".into()))
}

pub(crate) fn is_workshop_file(vocabulary: &Vocabulary, path: &str) -> bool {
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    vocabulary.within(&FAKE, stem) || vocabulary.within(&WORKSHOPS, stem)
}

fn is_main_guard(test: Node) -> bool {
    test.is(Kind::If)
        && test.first_child().is_some_and(|c| c.text().contains("__main__") || c.text().contains("require.main"))
}

/// The paths under which the functions around a node are served. Whoever calls `/demo/orders` asks for a demo.
fn routes(node: Node<'_>) -> impl Iterator<Item = &str> {
    let functions = std::iter::once(node).chain(node.ancestors()).filter(|holder| holder.is(Kind::Function));
    let registrations =
        functions.flat_map(|function| function.decorators().filter_map(Node::first_child).chain(function.parent()));
    registrations.filter_map(|call| call.arguments().next()?.constant_string()).filter(|path| path.starts_with('/'))
}
