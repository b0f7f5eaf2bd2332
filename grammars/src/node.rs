//! Moving about in a model.

use crate::model::Slot;
use crate::{Flags, Kind, Model, Op, Role, Span};

#[derive(Clone, Copy)]
pub struct Node<'m> {
    model: &'m Model,
    id: u32,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && std::ptr::eq(self.model, other.model)
    }
}

impl std::fmt::Debug for Node<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{:?} {:?} {:?}", self.role(), self.kind(), self.text())
    }
}

impl<'m> Node<'m> {
    pub(crate) fn new(model: &'m Model, id: u32) -> Self {
        Self { model, id }
    }

    fn slot(self) -> &'m Slot {
        &self.model.slots[self.id as usize]
    }

    pub fn model(self) -> &'m Model {
        self.model
    }

    /// Unique in the model, and ascending in source order.
    pub fn id(self) -> u32 {
        self.id
    }

    pub fn kind(self) -> Kind {
        self.slot().kind
    }

    pub fn is(self, kind: Kind) -> bool {
        self.kind() == kind
    }

    pub fn role(self) -> Role {
        self.slot().role
    }

    pub fn op(self) -> Op {
        self.slot().op
    }

    pub fn has(self, flags: Flags) -> bool {
        self.slot().flags.intersects(flags)
    }

    pub fn span(self) -> Span {
        self.slot().span
    }

    pub fn text(self) -> &'m str {
        self.model.slice(self.span())
    }

    pub fn line(self) -> u32 {
        self.model.line_of(self.span().start)
    }

    /// The number of nodes in this subtree.
    pub fn size(self) -> u32 {
        self.slot().size
    }

    /// Whether `other` is this node or lies below it.
    pub fn contains(self, other: Self) -> bool {
        (self.id..self.id + self.size()).contains(&other.id)
    }

    pub fn parent(self) -> Option<Self> {
        let distance = self.slot().parent_distance;
        (distance != 0).then(|| self.model.node(self.id - distance))
    }

    pub fn parent_is(self, kind: Kind) -> bool {
        self.parent().is_some_and(|parent| parent.is(kind))
    }

    /// Nearest first, without this node.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    /// This node, then its ancestors below the function that holds it.
    pub fn lineage(self) -> impl Iterator<Item = Self> {
        std::iter::once(self).chain(self.ancestors().take_while(|node| !node.is(Kind::Function)))
    }

    pub fn enclosing(self, kind: Kind) -> Option<Self> {
        self.ancestors().find(|node| node.is(kind))
    }

    pub fn next_sibling(self) -> Option<Self> {
        let parent = self.parent()?;
        let next = self.id + self.size();
        (next < parent.id + parent.size()).then(|| self.model.node(next))
    }

    pub fn previous_sibling(self) -> Option<Self> {
        let parent = self.parent()?;
        let before = self.model.node(self.id - 1);
        let mut candidates = std::iter::successors(Some(before), |node| node.parent()).take_while(|&n| n != parent);
        candidates.find(|node| node.parent() == Some(parent))
    }

    pub fn earlier_siblings(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.previous_sibling(), |node| node.previous_sibling())
    }

    pub fn later_siblings(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.next_sibling(), |node| node.next_sibling())
    }

    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        let end = self.id + self.size();
        let at = move |id| (id < end).then(|| self.model.node(id));
        std::iter::successors(at(self.id + 1), move |node| at(node.id + node.size()))
    }

    pub fn first_child(self) -> Option<Self> {
        self.children().next()
    }

    pub fn children_as(self, role: Role) -> impl Iterator<Item = Self> + Clone {
        self.children().filter(move |child| child.role() == role)
    }

    pub fn child(self, role: Role) -> Option<Self> {
        self.children_as(role).next()
    }

    /// This node and everything below it, in source order.
    pub fn subtree(self) -> impl Iterator<Item = Self> + Clone {
        (self.id..self.id + self.size()).map(move |id| self.model.node(id))
    }

    /// Like [`Self::subtree`], but it yields nested functions without entering them.
    pub fn own_subtree(self) -> impl Iterator<Item = Self> + Clone {
        let end = self.id + self.size();
        std::iter::successors(Some(self), move |node| {
            let skips = node.id != self.id && node.is(Kind::Function);
            let next = node.id + if skips { node.size() } else { 1 };
            (next < end).then(|| self.model.node(next))
        })
    }
}
