//! How much of a value is written out in the code, and how much comes from inputs.

use auditscan_engine::FileView;
use auditscan_engine::locals::Bound;
use auditscan_engine::outputs::words::REFUSAL;
use auditscan_engine::vocabulary::words;
use auditscan_grammars::{Kind, Node, Op, Role};

use super::words::{DECORATION, FACT_FIELDS, MEASURES, OBSERVED, SETTINGS};
use crate::reading::calls::{constructs, is_clock, is_pure, is_random};

/// How many nodes one value is followed through.
const MOST_STEPS: u32 = 400;
const MOST_DEPTH: u32 = 16;

#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    /// Numbers other than zero and one.
    pub(super) figures: u32,
    pub(super) texts: u32,
    /// Parts that depend on an input or on I/O.
    pub(super) live: u32,
    pub(super) records: u32,
    /// Figures under the name of something that is measured or counted.
    pub(super) observed: u32,
    /// Figures under the name of any quantity.
    pub(super) measures: u32,
    /// Written-out dates, people and addresses.
    pub(super) facts: u32,
    pub(super) settings: u32,
}

impl Tally {
    pub(super) fn of<'m>(file: &FileView<'m>, value: Node<'m>) -> Self {
        let mut counter = Counter { file, tally: Self::default(), steps: 0 };
        counter.add(value, "", 0);
        counter.tally
    }

    pub(super) fn written(self) -> u32 {
        self.figures + self.texts
    }

    pub(super) fn is_invented(self) -> bool {
        self.written() > 0 && self.written() >= 2 * self.live
    }

    pub(super) fn is_only_words(self) -> bool {
        self.figures + self.facts == 0
    }

    pub(super) fn claims_little(self) -> bool {
        self.measures + self.facts < 2
    }

    /// It has the bulk of real data.
    pub(super) fn is_bulk(self) -> bool {
        self.is_invented() && (self.records > 0 && self.written() > 1 || self.figures > 2)
    }

    /// It tells of events, people or measurements, as no default or menu does.
    pub(super) fn claims_facts(self) -> bool {
        self.is_invented()
            && (self.written() > 3 && (self.facts > 1 || self.observed + self.facts > 0 && self.records > 2)
                || self.written() > 2 && self.observed > 1)
    }
}

struct Counter<'f, 'm> {
    file: &'f FileView<'m>,
    tally: Tally,
    steps: u32,
}

impl<'m> Counter<'_, 'm> {
    fn add(&mut self, node: Node<'m>, key: &str, depth: u32) {
        self.steps += 1;
        if self.steps > MOST_STEPS || depth > MOST_DEPTH || node.role() == Role::Type {
            return;
        }
        let file = self.file;
        let mut each =
            |parts: &mut dyn Iterator<Item = Node<'m>>| parts.for_each(|part| self.add(part, key, depth + 1));
        match node.kind() {
            Kind::Number if node.number().is_some_and(|value| value != 0.0 && value != 1.0) => self.figure(key),
            Kind::Number | Kind::Bool | Kind::Null | Kind::Type => {}
            Kind::Text => self.text(node, key),
            // What a user may pick from claims nothing.
            Kind::Pair if matches!(node.key(), Some("options" | "choices")) && node.value().is_some_and(is_menu) => {}
            // Nor do the headings of an empty table.
            Kind::Pair if node.key() == Some("columns") && node.parent_is(Kind::Call) => {}
            Kind::Pair => {
                self.add(node.value().unwrap_or(node.model().root()), node.key().unwrap_or_default(), depth + 1)
            }
            Kind::Record if node.child(Role::Type).is_some_and(|written| written.text().contains("RGB")) => {}
            Kind::Record => {
                self.tally.records += 1;
                for part in node.children() {
                    self.add(part, if part.is(Kind::Name) { part.text() } else { key }, depth + 1);
                }
            }
            Kind::List | Kind::Spread | Kind::Unary => each(&mut node.children()),
            Kind::Comprehension => each(&mut node.children_as(Role::Body)),
            Kind::Ternary if is_rated_by_input(file, node) => self.tally.live += 1,
            Kind::Ternary | Kind::If | Kind::Block => each(&mut node.outcomes().into_iter()),
            Kind::Function if node.name().is_none() => each(&mut node.results().into_iter()),
            Kind::Binary if node.op().is_arithmetic() => self.arithmetic(node, key, depth),
            Kind::Call => self.call(node, key, depth),
            Kind::Name => self.variable(node, key, depth),
            Kind::Field if node.chain_root().text().starts_with(char::is_uppercase) => {}
            _ => self.tally.live += u32::from(!is_identifier(key)),
        }
    }

    fn figure(&mut self, key: &str) {
        let (vocabulary, named) = (self.file.words, words(key));
        if vocabulary.among(&SETTINGS, &named)
            || key.eq_ignore_ascii_case("status")
            || vocabulary.ends(&DECORATION, key) && !vocabulary.among(&OBSERVED, &named)
        {
            self.tally.settings += 1;
            return;
        }
        let is_observed = vocabulary.among(&OBSERVED, &named);
        self.tally.figures += 1;
        self.tally.observed += u32::from(is_observed);
        self.tally.measures += u32::from(is_observed || vocabulary.among(&MEASURES, &named));
    }

    fn text(&mut self, text: Node, key: &str) {
        let is_colour = |said: &str| {
            ["hsl(", "rgb(", "rgba(", "var("].iter().any(|notation| said.starts_with(notation))
                || said.len() == "#rrggbb".len() && said.starts_with('#')
        };
        let is_look = self.file.words.is(&DECORATION, key)
            && !matches!(key.to_lowercase().as_str(), "id" | "name" | "token" | "code")
            || text.string().is_some_and(is_colour);
        if text.string().is_some_and(|said| !["", "unknown", "n/a"].iter().any(|gap| said.eq_ignore_ascii_case(gap)))
            && !self.file.words.is(&REFUSAL, key)
            && !is_look
        {
            let is_constant = text.size() == 1;
            self.tally.texts += u32::from(is_constant);
            // `email: ["mail", "e-mail"]` lists spellings, and tells of nobody.
            let is_alone = is_constant && !text.parent_is(Kind::List);
            self.tally.facts +=
                u32::from(is_alone && self.file.words.ends(&FACT_FIELDS, key) && !text.text().contains('%'));
        }
    }

    /// `28 + id * 3` is as made up as `28`.
    fn arithmetic(&mut self, sum: Node<'m>, key: &str, depth: u32) {
        let before = self.tally;
        for operand in sum.children() {
            let is_counter =
                operand.is(Kind::Name) && (is_identifier(operand.text()) || matches!(operand.text(), "i" | "j"));
            if !is_counter {
                self.add(operand, key, depth + 1);
            }
        }
        let (is_live, has_figure) = (self.tally.live > before.live, self.tally.figures > before.figures);
        let is_date = sum.subtree().take(12).any(is_clock);
        let is_ordinal = sum.op() != Op::Multiply && sum.size() == 3 && !has_figure;
        self.tally = before;
        match () {
            () if is_date => self.tally.facts += u32::from(self.file.words.ends(&FACT_FIELDS, key) && has_figure),
            () if is_live => self.tally.live += 1,
            () if has_figure && !is_ordinal => self.figure(key),
            () => {}
        }
    }

    fn call(&mut self, call: Node<'m>, key: &str, depth: u32) {
        if is_random(call) {
            return self.figure(key);
        }
        let is_colour = call.segments().iter().any(|part| part.to_lowercase().starts_with("rgb"));
        if is_colour || is_clock(call) || is_clock(call.chain_root()) {
            return;
        }
        if !is_pure(self.file, call) {
            self.tally.live += u32::from(!is_identifier(key) && !self.file.words.ends(&FACT_FIELDS, key));
            return;
        }
        self.tally.records += u32::from(constructs(self.file, call) && call.entries().next().is_some());
        let receiver = call.receiver().filter(|receiver| !is_namespace(self.file, *receiver));
        let is_lookup = receiver.is_some_and(|receiver| matches!(receiver.kind(), Kind::Name | Kind::Field));
        let before = self.tally;
        receiver.into_iter().for_each(|receiver| self.add(receiver, key, depth + 1));
        if is_lookup && self.tally.live > before.live {
            return;
        }
        call.arguments().for_each(|argument| self.add(argument, key, depth + 1));
        if self.tally.live > before.live && self.tally.records == before.records {
            self.tally = Tally { live: before.live + 1, ..before };
        }
    }

    fn variable(&mut self, name: Node<'m>, key: &str, depth: u32) {
        let bindings = self.file.locals.bindings(name);
        let is_written_here = !bindings.is_empty()
            && bindings
                .iter()
                .all(|binding| matches!(binding.how, Bound::Whole | Bound::Update) && !binding.site.contains(name));
        let is_counted_up = bindings.iter().any(|binding| binding.site.op() != Op::None);
        // Of several numbers, the input picks one.
        let is_picked = || {
            bindings.len() > 1
                && bindings.iter().all(|binding| binding.value.is_some_and(|value| value.number().is_some()))
        };
        if is_written_here && !is_counted_up && !is_picked() {
            bindings.iter().filter_map(|binding| binding.value).for_each(|value| self.add(value, key, depth + 1));
        } else if !name.text().starts_with(char::is_uppercase) && !name.text().contains("::") {
            self.tally.live += u32::from(!is_identifier(key) && !is_identifier(name.text()));
        }
    }
}

fn is_menu(list: Node) -> bool {
    list.is(Kind::List) && list.children().all(|option| option.entry("label").is_some())
}

/// `pitch > 200 ? 0.3 : 0`: a measurement picks the number.
fn is_rated_by_input<'m>(file: &FileView<'m>, choice: Node<'m>) -> bool {
    let is_given = |side: Node<'m>| {
        side.is(Kind::Field)
            && file.locals.bindings(side.chain_root()).first().is_some_and(|binding| binding.how == Bound::Parameter)
    };
    let measures = |test: Node<'m>| {
        test.op().is_comparison()
            && test.children().any(is_given)
            && test.children().any(|side| side.number().is_some())
    };
    choice.child(Role::Condition).is_some_and(measures)
        && choice.outcomes().iter().all(|outcome| outcome.number().is_some())
}

fn is_namespace<'m>(file: &FileView<'m>, receiver: Node<'m>) -> bool {
    let root = receiver.chain_root();
    root.is(Kind::Name)
        && file.locals.bindings(root).is_empty()
        && !matches!(root.text(), "self" | "this")
        && !receiver.is(Kind::Call)
}

/// An id that a record merely echoes does not make the record real.
fn is_identifier(name: &str) -> bool {
    words(name).last().is_some_and(|last| matches!(last.as_str(), "id" | "index" | "idx"))
}
