//! The one cursor pass: each language says in a table what its node kinds become.

use tree_sitter::Tree;

use crate::builder::{Builder, span_of};
use crate::{Flags, Kind, MAX_DEPTH, Op, Role, Unparsed};

#[derive(Clone, Copy)]
pub(crate) enum Step {
    Skip,
    /// No node of its own: its children take its place and its role.
    Through,
    Node(Kind),
    Leaf(Kind),
    /// A leaf, unless its text holds this string.
    LeafWithout(Kind, &'static str),
    Comment,
    Operator(Op),
    /// Sets its flags on the node around it.
    Mark,
    /// The function lowers the whole subtree.
    Custom(fn(&mut Builder, tree_sitter::Node, Role)),
    /// The function looks at the node, and then it is passed through.
    Inspect(fn(&mut Builder, tree_sitter::Node)),
}

pub(crate) struct Mapping {
    /// Node kinds, separated by spaces. Anonymous tokens are written in single quotes.
    kinds: &'static str,
    step: Step,
    flags: Flags,
    /// The role of each field's children; the empty field name stands for all the others.
    roles: &'static [(&'static str, Role)],
    /// A field whose child gets no node of its own.
    flattened: &'static str,
    /// Only the first child is an expression; the rest is the type that it is cast to.
    casts: bool,
}

pub(crate) const fn map(kinds: &'static str, step: Step, roles: &'static [(&'static str, Role)]) -> Mapping {
    Mapping { kinds, step, flags: Flags::empty(), roles, flattened: "", casts: false }
}

impl Mapping {
    pub(crate) const fn flags(self, flags: Flags) -> Self {
        Self { flags, ..self }
    }

    pub(crate) const fn flatten(self, flattened: &'static str) -> Self {
        Self { flattened, ..self }
    }

    pub(crate) const fn cast(self) -> Self {
        Self { casts: true, ..self }
    }
}

struct Entry {
    step: Step,
    flags: Flags,
    /// By field id. Empty when no field has a role of its own.
    roles: Vec<Option<Role>>,
    other_role: Option<Role>,
    flattened: Option<u16>,
    casts: bool,
}

impl Entry {
    fn plain(step: Step) -> Self {
        Self { step, flags: Flags::empty(), roles: Vec::new(), other_role: None, flattened: None, casts: false }
    }
}

/// A language's mappings, indexed by kind id.
pub(crate) struct Table {
    entries: Vec<Entry>,
    error: Entry,
}

impl Table {
    pub(crate) fn new(grammar: &tree_sitter::Language, mappings: &[Mapping]) -> Self {
        let field_id = |name: &str| grammar.field_id_for_name(name).map(|id| id.get());
        let entry = |id: u16| {
            let name = grammar.node_kind_for_id(id).unwrap_or_default();
            let named = grammar.node_kind_is_named(id);
            let written = if named { name.to_owned() } else { format!("'{name}'") };
            let Some(mapping) = mappings.iter().find(|m| m.kinds.split_whitespace().any(|kind| kind == written)) else {
                let token = Op::of_token(name).map_or(Step::Skip, Step::Operator);
                return Entry::plain(if named { Step::Through } else { token });
            };
            let mut entry = Entry { flags: mapping.flags, casts: mapping.casts, ..Entry::plain(mapping.step) };
            entry.flattened = field_id(mapping.flattened);
            for &(field, role) in mapping.roles {
                if field.is_empty() {
                    entry.other_role = Some(role);
                } else if let Some(id) = field_id(field) {
                    entry.roles.resize(grammar.field_count() + 1, None);
                    entry.roles[id as usize] = Some(role);
                }
            }
            entry
        };
        Self { entries: (0..grammar.node_kind_count() as u16).map(entry).collect(), error: Entry::plain(Step::Through) }
    }
}

/// A syntax node whose children the cursor is among.
struct Frame<'t> {
    entry: &'t Entry,
    opened: bool,
    role: Role,
    flags: Flags,
    /// The id of the first model node made for its children.
    first_id: u32,
}

pub(crate) fn lower(tree: &Tree, table: &Table, builder: &mut Builder) -> Result<(), Unparsed> {
    let mut cursor = tree.walk();
    let mut frames = Vec::with_capacity(64);
    let mut frame = Frame { entry: &table.error, opened: false, role: Role::None, flags: Flags::empty(), first_id: 0 };
    loop {
        let node = cursor.node();
        let entry = table.entries.get(node.kind_id() as usize).unwrap_or(&table.error);
        let mut entered = None;
        match entry.step {
            Step::Skip => {}
            Step::Comment => builder.model.comments.push(span_of(node)),
            Step::Mark => builder.innermost().flags |= entry.flags,
            Step::Operator(op) => {
                let holder = builder.innermost();
                if frame.opened && matches!(holder.kind, Kind::Binary | Kind::Unary | Kind::Assign) {
                    holder.op = op;
                }
            }
            _ if frame.entry.casts && builder.next_id() > frame.first_id => builder.skipped_types.push(span_of(node)),
            step => {
                let has_fields = !frame.entry.roles.is_empty() || frame.entry.flattened.is_some();
                let field = if has_fields { cursor.field_id().map(|id| id.get()) } else { None };
                let field_role = field.and_then(|id| *frame.entry.roles.get(id as usize)?);
                let role = field_role.or(frame.entry.other_role).unwrap_or(frame.role);
                let flags = entry.flags | frame.flags;
                let step = match step {
                    Step::Node(_) if field.is_some() && field == frame.entry.flattened => Step::Through,
                    Step::LeafWithout(kind, needle) if builder.text(node).contains(needle) => Step::Node(kind),
                    step => step,
                };
                match step {
                    Step::Node(kind) => {
                        builder.open(kind, role, span_of(node)).flags = flags;
                        entered = Some(Frame {
                            entry,
                            opened: true,
                            role: Role::None,
                            flags: Flags::empty(),
                            first_id: builder.next_id(),
                        });
                    }
                    Step::Leaf(kind) | Step::LeafWithout(kind, _) => {
                        builder.leaf(kind, role, span_of(node)).flags = flags
                    }
                    Step::Custom(lower_subtree) => lower_subtree(builder, node, role),
                    step => {
                        if let Step::Inspect(inspect) = step {
                            inspect(builder, node);
                        }
                        entered = Some(Frame { entry, opened: false, role, flags, first_id: builder.next_id() });
                    }
                }
            }
        }
        if let Some(entered) = entered {
            if cursor.goto_first_child() {
                frames.push(std::mem::replace(&mut frame, entered));
                if frames.len() > MAX_DEPTH {
                    return Err(Unparsed::TooDeep);
                }
                continue;
            }
            if entered.opened {
                builder.close();
            }
        }
        while !cursor.goto_next_sibling() {
            let Some(outer) = frames.pop() else { return Ok(()) };
            if std::mem::replace(&mut frame, outer).opened {
                builder.close();
            }
            cursor.goto_parent();
        }
    }
}

pub(crate) fn skip_type(builder: &mut Builder, node: tree_sitter::Node, _: Role) {
    builder.skipped_types.push(span_of(node));
}

/// The named children of a syntax node, for the few small constructs that are lowered by hand.
pub(crate) fn named_children(node: tree_sitter::Node) -> Vec<tree_sitter::Node> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

#[cfg(test)]
mod tests {
    use crate::{Language, go, python, rust, script};

    #[test]
    fn every_mapped_kind_and_field_exists_in_a_grammar() {
        let scripts = [Language::Tsx, Language::TypeScript, Language::JavaScript];
        let tables: [(&[super::Mapping], &[Language]); 4] = [
            (python::MAPPINGS, &[Language::Python]),
            (go::MAPPINGS, &[Language::Go]),
            (rust::MAPPINGS, &[Language::Rust]),
            (script::MAPPINGS, &scripts),
        ];
        for (mappings, languages) in tables {
            let grammars: Vec<_> = languages.iter().map(|language| language.grammar()).collect();
            for mapping in mappings {
                for kind in mapping.kinds.split_whitespace() {
                    let (name, named) = (kind.trim_matches('\''), !kind.starts_with('\''));
                    assert!(grammars.iter().any(|g| g.id_for_node_kind(name, named) != 0), "{languages:?}: {kind}");
                }
                for (field, _) in mapping.roles.iter().filter(|(field, _)| !field.is_empty()) {
                    assert!(grammars.iter().any(|g| g.field_id_for_name(field).is_some()), "{languages:?}: {field}");
                }
            }
        }
    }
}
