//! Assembles a model, node by node.

use crate::model::Slot;
use crate::{Flags, Import, Kind, Language, Model, Op, Role, Span};

pub(crate) struct Builder {
    pub(crate) model: Model,
    /// Types that get no node, such as the target of a cast. They may still name another module.
    pub(crate) skipped_types: Vec<Span>,
    /// Set by a language that nests the model deeper than the syntax tree, past the limit.
    pub(crate) is_too_deep: bool,
    open: Vec<u32>,
}

impl Builder {
    pub(crate) fn new(language: Language, text: String) -> Self {
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at as u32 + 1)).collect();
        let whole = Span::new(0, text.len());
        let model = Model {
            language,
            slots: Vec::with_capacity(text.len() / 10),
            text,
            imports: Vec::new(),
            exports: Vec::new(),
            modules: Vec::new(),
            comments: Vec::new(),
            first_error: None,
            matches: Vec::new(),
            line_starts,
        };
        let mut builder = Self { model, skipped_types: Vec::new(), is_too_deep: false, open: Vec::new() };
        builder.open(Kind::Root, Role::None, whole);
        builder
    }

    pub(crate) fn next_id(&self) -> u32 {
        self.model.slots.len() as u32
    }

    /// Adds a node without children to the innermost open one.
    pub(crate) fn leaf(&mut self, kind: Kind, role: Role, span: Span) -> &mut Slot {
        let id = self.next_id();
        let parent_distance = self.open.last().map_or(0, |parent| id - parent);
        self.model.slots.push(Slot { kind, role, op: Op::None, flags: Flags::empty(), span, parent_distance, size: 1 });
        self.slot(id)
    }

    pub(crate) fn open(&mut self, kind: Kind, role: Role, span: Span) -> &mut Slot {
        let id = self.next_id();
        self.leaf(kind, role, span);
        self.open.push(id);
        self.slot(id)
    }

    pub(crate) fn close(&mut self) -> &mut Slot {
        let id = self.open.pop().expect("every close follows an open");
        self.slot(id).size = self.next_id() - id;
        self.slot(id)
    }

    /// Opens a node around the subtree at `id`, the last one added, which becomes its child in `child_role`.
    pub(crate) fn open_around(&mut self, id: u32, kind: Kind, child_role: Role) -> &mut Slot {
        let child = *self.slot(id);
        self.model.slots.insert(id as usize, Slot { kind, op: Op::None, flags: Flags::empty(), ..child });
        *self.slot(id + 1) = Slot { role: child_role, parent_distance: 1, ..child };
        self.open.push(id);
        self.slot(id)
    }

    pub(crate) fn innermost(&mut self) -> &mut Slot {
        self.slot(self.open.last().copied().unwrap_or(0))
    }

    pub(crate) fn slot(&mut self, id: u32) -> &mut Slot {
        &mut self.model.slots[id as usize]
    }

    pub(crate) fn mark(&mut self, ids: impl IntoIterator<Item = u32>, flags: Flags) {
        for id in ids {
            self.slot(id).flags |= flags;
        }
    }

    /// Marks these subtrees, given in source order, and the imports and modules inside them, as test code.
    pub(crate) fn mark_tests(&mut self, ids: Vec<u32>) {
        let mut marked = Vec::new();
        for id in ids {
            let Slot { size, span, flags, .. } = *self.slot(id);
            if !flags.contains(Flags::TEST) {
                self.mark(id..id + size, Flags::TEST);
                // An inner attribute marks a subtree that holds those marked before it.
                marked.truncate(marked.partition_point(|earlier: &Span| earlier.start < span.start));
                marked.push(span);
            }
        }
        let is_marked = |span: Span| {
            marked[..marked.partition_point(|test| test.start <= span.start)]
                .last()
                .is_some_and(|test| test.contains(span))
        };
        self.model.imports.iter_mut().for_each(|import| import.in_test = is_marked(import.span));
        self.model.modules.iter_mut().for_each(|module| module.in_test = is_marked(module.span));
    }

    pub(crate) fn text(&self, node: tree_sitter::Node) -> &str {
        self.model.slice(span_of(node))
    }

    pub(crate) fn import(&mut self, import: Import) {
        self.model.imports.push(import);
    }
}

pub(crate) fn span_of(node: tree_sitter::Node) -> Span {
    Span::new(node.start_byte(), node.end_byte())
}
