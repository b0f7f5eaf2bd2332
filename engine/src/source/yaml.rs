//! YAML from an audited project. The loader recurses and copies what an alias names, so both are bounded first.

use rustc_hash::FxHashMap;
use saphyr::LoadableYamlNode;
use saphyr_parser::{Event, Parser};

const MOST_DEPTH: usize = 128;
/// The size of a document with its aliases written out: a scalar's bytes, and this much for each node.
const MOST_BYTES: usize = 16 << 20;
const NODE_BYTES: usize = 64;

/// `None` for text that is no YAML, or is past the limits.
pub fn yaml<'t, Node: LoadableYamlNode<'t>>(text: &str) -> Option<Vec<Node>> {
    // For each open collection: its anchor, the size when it opened, and the depth of its deepest part so far.
    let (mut open, mut size) = (Vec::<(usize, usize, usize)>::new(), 0);
    let mut anchored = FxHashMap::<usize, (usize, usize)>::default();
    for event in Parser::new_from_str(text) {
        let (anchor, start, depth) = match event.ok()?.0 {
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) if open.len() < MOST_DEPTH => {
                open.push((anchor, size, 0));
                continue;
            }
            Event::SequenceStart(..) | Event::MappingStart(..) => return None,
            Event::SequenceEnd | Event::MappingEnd => {
                open.pop().map(|(anchor, start, deepest)| (anchor, start, deepest + 1))?
            }
            Event::Scalar(value, _, anchor, _) => {
                size += value.len();
                (anchor, size - value.len(), 0)
            }
            Event::Alias(anchor) => {
                let (bytes, depth) = anchored.get(&anchor).copied().unwrap_or_default();
                size += bytes;
                (0, size, depth)
            }
            _ => continue,
        };
        size += NODE_BYTES;
        if size > MOST_BYTES || depth > MOST_DEPTH {
            return None;
        }
        anchored.insert(anchor, (size - start, depth));
        open.last_mut().into_iter().for_each(|(.., deepest)| *deepest = depth.max(*deepest));
    }
    Node::load_from_str(text).ok()
}

#[cfg(test)]
mod tests {
    use saphyr::Yaml;

    use super::*;

    #[test]
    fn depth_and_expansion_are_bounded() {
        let loads = |text: &str| yaml::<Yaml>(text).is_some();
        let chain =
            |links| (0..links).fold("- &a0 x\n".to_owned(), |text, n| text + &format!("- &a{} [*a{n}]\n", n + 1));
        let copies = |count| format!("- &a {}\n{}", "x".repeat(1 << 20), "- *a\n".repeat(count));
        assert!(loads(&"- ".repeat(100)) && loads(&chain(100)) && loads(&copies(10)));
        assert!(!loads(&"- ".repeat(50_000)) && !loads(&chain(200)) && !loads(&copies(20)));
    }
}
