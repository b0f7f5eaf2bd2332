//! Signs that a result has a quality in a form of its own: under another name, or down in its parts.

use std::sync::{Arc, OnceLock};

use auditscan_grammars::{Kind, Node, Role};

use super::Output;
use super::guesswork::Guesswork;
use super::producers::Producer;
use super::shape::Content;
use super::words::{
    CONFIDENCE, DOUBT_SIGNS, ESTIMATES, GROUNDS, INPUT_EXTENT, INPUT_SIGNS, JUDGMENTS, OPERANDS, ORIGIN_SIGNS,
    PROVENANCE, RATINGS, ROWS, STAMPS,
};
use super::work::used_helpers;
use super::working::{Working, is_record};
use crate::config::Quality;
use crate::facts::Symbol;
use crate::vocabulary::{Vocabulary, words};
use crate::{FileView, Project, SourceFile};

/// How many types and functions one result is followed through.
const MOST_PARTS: usize = 24;
/// A record with this many fields tends to have its inputs among them.
const MANY_FIELDS: usize = 13;
/// So does one that copies this many.
const MANY_COPIES: usize = 6;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Signs {
    origin: bool,
    doubt: bool,
    inputs: bool,
    /// Weaker ones, each of which lets a reader retrace something: what it is about, and what it is from.
    id: bool,
    stamp: bool,
    version: bool,
    rows: bool,
    argument: bool,
    operands: bool,
    in_helper: bool,
    grounds_nearby: bool,
    copies_input: bool,
    has_parts: bool,
    /// It is somebody's judgment: a field holds a score or advice, or chosen numbers shape it.
    rating: bool,
    guesswork: Guesswork,
    /// The number of nodes in its body, and in its file.
    size: u32,
    file_size: u32,
    /// It does not work on its caller's data alone.
    fetches: bool,
    /// Some name in it speaks of confidence, which may lie in a part of the result that cannot be followed.
    handles_confidence: bool,
}

/// Those of each producer of one file. Few scans ask for them, so the file is parsed again when one does.
pub(super) type FileSigns = Arc<OnceLock<Vec<Signs>>>;

impl Signs {
    fn within<'m>(file: &FileView<'m>, function: Node<'m>) -> Self {
        let working = Working::of(file, function);
        let parts = working.parts();
        let written = Self::written_by(file, parts.iter().copied().chain([function]));
        let part_echoes = || parts.iter().any(|&part| Working::of(file, part).echoes_inputs());
        Self {
            inputs: written.inputs || working.echoes_inputs() || part_echoes(),
            // The margin of a fitted model says how sure it is.
            doubt: written.doubt || function.subtree().any(|call| call.last_name() == "decision_function"),
            rows: written.rows || working.keeps_rows(),
            argument: working.echoes_an_input(),
            in_helper: Self::written_by(file, used_helpers(file, function)).names_any(),
            guesswork: Guesswork::of(file, function),
            copies_input: working.copied_fields() >= MANY_COPIES,
            has_parts: working.has_parts(),
            size: function.child(Role::Body).map_or(0, Node::size),
            file_size: file.model.root().size(),
            fetches: working.fetches(),
            handles_confidence: function.subtree().any(|part| file.words.within(&CONFIDENCE, name_of(part))),
            ..written
        }
    }

    /// Those in the records that these functions write out, at any depth.
    fn written_by<'m>(file: &FileView<'m>, functions: impl Iterator<Item = Node<'m>>) -> Self {
        let mut signs = Self::default();
        let records = functions.flat_map(Node::subtree).filter(|&node| is_record(node));
        records.flat_map(Node::entries).for_each(|(key, _)| signs.note(file.words, key));
        signs
    }

    fn names_any(self) -> bool {
        self.origin || self.doubt || self.inputs
    }

    fn note(&mut self, vocabulary: &Vocabulary, field: &str) {
        let named = words(field);
        let any = |tables: [&_; 2]| tables.iter().any(|table| vocabulary.among(table, &named));
        self.origin |= any([&PROVENANCE, &ORIGIN_SIGNS]) || field.eq_ignore_ascii_case("model");
        let is_quantile = ["p05", "p10", "p90"].iter().any(|quantile| field.eq_ignore_ascii_case(quantile));
        self.doubt |= any([&CONFIDENCE, &DOUBT_SIGNS]) || is_quantile;
        self.inputs |= any([&INPUT_EXTENT, &INPUT_SIGNS]);
        let last = named.last().map_or("", |last| last.as_str());
        self.id |= matches!(last, "id" | "ids");
        self.version |= last == "version";
        self.stamp |= vocabulary.among(&STAMPS, &named);
        self.rows |= matches!(named.as_slice(), [only] if vocabulary.is(&ROWS, only) && only.ends_with('s'));
        self.operands |= vocabulary.among(&OPERANDS, &named);
        self.rating |= vocabulary.among(&RATINGS, &named);
    }
}

fn gives_grounds(file: &FileView) -> bool {
    let names_field = |node: &Node| node.is(Kind::Pair) || node.is(Kind::Member) || node.is(Kind::Assign);
    let mut fields = file.model.nodes().filter(names_field).filter_map(|field| field.key().or_else(|| field.name()));
    fields.any(|field| file.words.within(&GROUNDS, field))
}

pub(super) fn name_of(part: Node<'_>) -> &str {
    if part.is(Kind::Name) || part.role() == Role::Key { part.last_name() } else { "" }
}

impl Output {
    fn signs(&self, project: &Project) -> Signs {
        *self.own_signs.get_or_init(|| self.search_signs(project))
    }

    fn search_signs(&self, project: &Project) -> Signs {
        let file = project.file(self.file);
        let producers = &file.facts().producers;
        let read = |view: &FileView| {
            let grounds_nearby = gives_grounds(view);
            let within = |it: &Producer| Signs { grounds_nearby, ..Signs::within(view, view.model.node(it.node)) };
            let of_output = |it: &Producer| it.public.as_ref().map(|_| within(it));
            producers.iter().map(|it| of_output(it).unwrap_or_default()).collect()
        };
        let written = self.signs.get_or_init(|| project.revisit(file, read).unwrap_or_default());
        let signs = written.get(self.producer).copied().unwrap_or_default();
        // `predict_proba` yields nothing but how sure it is.
        let doubt = signs.doubt || words(self.name()).last().is_some_and(|last| last.starts_with("proba"));
        let mut search = Search { project, signs: Signs { doubt, ..signs }, seen: Vec::new() };
        search.producer(file, &producers[self.producer]);
        search.signs
    }

    /// It lacks the fields that would prove the quality, but its reader can probably tell all the same.
    pub fn hints_at(&self, project: &Project, quality: Quality) -> bool {
        let shows: fn(Signs) -> bool = match quality {
            Quality::Provenance => |signs| signs.origin || signs.inputs,
            Quality::Confidence => |signs| signs.doubt,
            Quality::Lineage => |signs| signs.inputs,
            Quality::Contract | Quality::Null | Quality::Baseline => return false,
        };
        shows(self.signs(project))
    }

    /// How many of its name, its fields and its numbers show it to be a judgment. Exact arithmetic shows none.
    pub fn judgment(&self, project: &Project) -> usize {
        let (vocabulary, signs) = (&project.config.vocabulary, self.signs(project));
        let is_named = [&ESTIMATES, &JUDGMENTS].iter().any(|table| vocabulary.within(table, self.name()));
        [is_named, signs.rating, signs.guesswork.chosen > 0].into_iter().filter(|&is_there| is_there).count()
    }

    /// How long its body is, when it fetches nothing itself.
    pub fn formula_size(&self, project: &Project) -> Option<u32> {
        Some(self.signs(project)).filter(|signs| !signs.fetches).map(|signs| signs.size)
    }

    /// The number of nodes in its body, and in its whole file.
    pub fn sizes(&self, project: &Project) -> (u32, u32) {
        let signs = self.signs(project);
        (signs.size, signs.file_size)
    }

    /// A field holds a score or advice.
    pub fn holds_rating(&self, project: &Project) -> bool {
        self.signs(project).rating
    }

    pub fn guesswork(&self, project: &Project) -> Guesswork {
        self.signs(project).guesswork
    }

    /// It keeps its rows or much of its input, or its file names grounds, which may lie in a part that cannot be followed.
    pub fn may_show_working(&self, project: &Project) -> bool {
        let signs = self.signs(project);
        signs.grounds_nearby || signs.rows || signs.copies_input
    }

    /// It is a list, or a field holds rows or another result.
    pub fn has_parts(&self, project: &Project) -> bool {
        self.signs(project).has_parts
    }

    pub fn handles_confidence(&self, project: &Project) -> bool {
        self.signs(project).handles_confidence
    }

    /// How many kinds of thing in it would help a reader to retrace it. With none, it is bare figures.
    pub fn traces(&self, project: &Project, quality: Quality) -> usize {
        let is_wide = self.fields.len() >= MANY_FIELDS;
        if matches!(quality, Quality::Null | Quality::Baseline) {
            return 0;
        }
        let signs = self.signs(project);
        if quality == Quality::Contract {
            // A version of its formula or template, at any depth, tells a reader when its shape may have changed.
            return usize::from(signs.version);
        }
        // The rows behind a total go most of the way to reproducing it.
        let of_its_kind = if quality == Quality::Lineage {
            [signs.rows, is_wide || signs.operands]
        } else {
            [signs.doubt, signs.inputs]
        };
        let of_any_kind = [signs.origin, signs.id, signs.stamp, signs.rows, signs.argument, signs.in_helper];
        of_its_kind.into_iter().chain(of_any_kind).filter(|&is_there| is_there).count()
    }
}

struct Search<'p> {
    project: &'p Project,
    signs: Signs,
    seen: Vec<&'p Symbol>,
}

impl<'p> Search<'p> {
    fn producer(&mut self, file: &'p SourceFile, producer: &'p Producer) {
        for field in producer.shapes.iter().flat_map(|shape| &shape.fields) {
            self.signs.note(&self.project.config.vocabulary, &field.name);
        }
        let included = producer.shapes.iter().flat_map(|shape| &shape.includes);
        producer.declared.iter().chain(included).for_each(|path| self.named(file, path));
    }

    fn named(&mut self, file: &'p SourceFile, path: &str) {
        let Some(found) = self.project.lookup(file, &path.split('.').collect::<Vec<_>>()) else { return };
        if self.seen.len() == MOST_PARTS || self.seen.iter().any(|&known| std::ptr::eq(known, found.symbol)) {
            return;
        }
        self.seen.push(found.symbol);
        for field in &found.symbol.fields {
            self.signs.note(&self.project.config.vocabulary, &field.name);
            if let Content::Typed(part) = &field.content {
                self.named(found.file, part);
            }
        }
        found.symbol.bases.iter().for_each(|base| self.named(found.file, base));
        if let Some(producer) = found.file.facts().producers.iter().find(|it| it.node == found.symbol.node) {
            self.producer(found.file, producer);
        }
    }
}
