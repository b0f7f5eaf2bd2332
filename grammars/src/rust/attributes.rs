//! What attributes say: which items only tests compile, and where a module's file is.

use compact_str::CompactString;

use crate::builder::Builder;
use crate::{Kind, Node};

fn content(attribute: Node) -> String {
    let compact: String = attribute.text().split_whitespace().collect();
    compact.trim_start_matches(['#', '!']).trim_start_matches('[').trim_end_matches(']').to_owned()
}

pub(super) fn mark_tests(builder: &mut Builder) {
    let attributes = builder.model.nodes_of(Kind::Decorator);
    let marked = attributes.filter(|attribute| attribute.text().contains("test") || attribute.text().contains("bench"));
    let items = marked.filter(|&attribute| marks_test(&content(attribute))).filter_map(|attribute| {
        if attribute.text().starts_with("#!") {
            attribute.parent()
        } else {
            attribute.later_siblings().find(|sibling| !sibling.is(Kind::Decorator))
        }
    });
    builder.mark_tests(items.map(Node::id).collect());
}

fn marks_test(attribute: &str) -> bool {
    match attribute.strip_prefix("cfg(").and_then(|rest| rest.strip_suffix(')')) {
        Some(predicate) => needs_test(predicate, 0),
        None => {
            let name = attribute.split('(').next().and_then(|path| path.rsplit("::").next()).unwrap_or_default();
            matches!(name, "test" | "bench" | "rstest" | "test_case" | "proptest") || name.ends_with("_test")
        }
    }
}

/// Whether a `cfg` predicate can hold only in a build for tests, a test-support feature included.
fn needs_test(predicate: &str, depth: usize) -> bool {
    const DEEPEST_PREDICATE: usize = 16;
    let Some((operator, rest)) = predicate.split_once('(').filter(|_| depth < DEEPEST_PREDICATE) else {
        let feature = predicate.strip_prefix("feature=").unwrap_or_default();
        return predicate == "test" || feature.split(['"', '-', '_']).any(|word| matches!(word, "test" | "testing"));
    };
    let mut nesting = 0;
    let at_top_comma = |character| {
        nesting += i32::from(character == '(') - i32::from(character == ')');
        character == ',' && nesting == 0
    };
    let mut operands = rest.strip_suffix(')').unwrap_or(rest).split(at_top_comma).filter(|operand| !operand.is_empty());
    match operator {
        "all" => operands.any(|operand| needs_test(operand, depth + 1)),
        "any" => operands.all(|operand| needs_test(operand, depth + 1)),
        _ => false,
    }
}

pub(super) fn module_path(module: Node) -> Option<CompactString> {
    module.decorators().find_map(|attribute| {
        let (before, after) = attribute.text().split_once("path")?;
        let path = after.trim_start().strip_prefix('=')?.split('"').nth(1)?;
        before.trim_end().ends_with(['[', ',']).then(|| path.into())
    })
}
