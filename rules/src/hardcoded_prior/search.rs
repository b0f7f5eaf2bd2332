//! Finds a file's priors, and gathers those of one ladder or one sum into one.

use auditscan_engine::FileView;
use auditscan_engine::vocabulary::{Words, words};
use auditscan_grammars::{Flags, Kind, Node, Op, Role, Span};
use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use super::bands;
use super::forms::{Form, Operand, Use, compares, may_be_judgment, multiplies};
use super::tables::{band_tables, weight_table};
use super::verdict::is_in_judge;
use super::words::{CITATIONS, DEFAULTS, DISPLAY, GENERATED, GRADES, JUDGED, MAKERS, MECHANICS, MONEY, SCORES, TUNING};
use crate::reading::calls::is_random;
use crate::reading::{Site, containers, reads, shipped};

/// Uses this many lines apart, or fewer, belong together.
const NEIGHBOURING_LINES: u32 = 4;
/// With this many groups, the function as a whole is the finding.
const SCATTERED: usize = 3;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Priors {
    pub(crate) found: Vec<Prior>,
    /// Fractions given to functions of other files, whose parameters the project step knows.
    pub(super) passed: Vec<Passed>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Prior {
    pub(crate) site: Site,
    pub(super) form: Form,
    /// The first expression, or the constant's definition.
    pub(crate) code: String,
    pub(crate) key: String,
    /// Its line or one just above speaks of a levy or a law.
    pub(super) is_cited: bool,
    pub(super) is_generated: bool,
    /// Further numbers of the same group, or where the constant is used.
    pub(super) others: Vec<Span>,
    pub(super) is_named: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Passed {
    pub(super) callee: Vec<CompactString>,
    pub(super) position: usize,
    pub(super) prior: Prior,
}

pub(crate) fn search(file: &FileView) -> Priors {
    let mut priors = Priors::default();
    let mut uses: Vec<Use> = Vec::new();
    for literal in file.model.nodes().filter(|node| matches!(node.kind(), Kind::Number | Kind::Text)) {
        let Some((node, value)) = written_number(literal) else { continue };
        if !may_be_judgment(literal, value) || literal.has(Flags::TEST) {
            continue;
        }
        let Some(parent) = node.parent() else { continue };
        if let Some(bound) = bands::bound(file, node) {
            uses.push(bound);
            continue;
        }
        match parent.kind() {
            Kind::Assign if parent.op() == Op::None => priors.found.extend(constant(file, parent, node, value)),
            Kind::Member => priors.found.extend(constant(file, parent, node, value)),
            Kind::Call if value.fract() != 0.0 && !compares(parent) && !multiplies(parent) => {
                argument(file, parent, node, &mut priors)
            }
            Kind::Pair if parent.parent_is(Kind::Call) && (value.fract() != 0.0 || names_score(file, parent)) => {
                priors.found.extend(keyword(file, parent))
            }
            _ => uses.extend(Operand { file, node, value, name: Words::new() }.judgment()),
        }
    }
    priors.found.extend(shipped(file, Kind::Assign).filter_map(|definition| weight_table(file, definition)));
    priors.found.extend(band_tables(file));
    uses.retain(|used| !makes_up(file, used.expression));
    uses.retain(|used| !shapes_random_data(file, used.expression));
    priors.found.extend(gather(uses));
    let heading = file.model.comments.first().filter(|comment| file.model.line_of(comment.start) == 1);
    let is_generated = heading.is_some_and(|&comment| file.words.starts(&GENERATED, file.model.slice(comment)));
    for prior in &mut priors.found {
        (prior.is_cited, prior.is_generated) = (is_cited(file, prior), is_generated);
    }
    priors
}

/// It lies in a function or a type that is named for making data up.
fn makes_up(file: &FileView, code: Node) -> bool {
    containers(code).any(|name| file.words.within(&MAKERS, name))
}

/// Its statement draws a random number, or scales one that was just drawn.
fn shapes_random_data<'m>(file: &FileView<'m>, expression: Node<'m>) -> bool {
    const SEARCHED: usize = 60;
    let draws = |value: Node<'m>| value.subtree().take(SEARCHED).any(|part| is_random(part) || is_distribution(part));
    let holder = expression.lineage().find(|link| matches!(link.kind(), Kind::Assign | Kind::Pair | Kind::Block));
    let mut names = expression.subtree().take(SEARCHED).filter(|part| part.is(Kind::Name));
    holder.is_some_and(|holder| !holder.is(Kind::Block) && draws(holder))
        || !expression.op().is_ordering() && names.any(|name| draws(file.locals.resolved(name)))
}

fn is_distribution(call: Node) -> bool {
    call.is(Kind::Call)
        && matches!(
            call.segments().as_slice(),
            [.., "rng" | "random", _] | ["randomFloat" | "randomInt" | "randomBetween"]
        )
}

/// A factor is explained by its own line, or by the comment or the label above it.
fn is_cited(file: &FileView, prior: &Prior) -> bool {
    const LINES_ABOVE: usize = 3;
    const HALF_A_LINE: usize = 120;
    let (text, at) = (&file.model.text, prior.site.span.start as usize);
    let before = &text[text.floor_char_boundary(at.saturating_sub(HALF_A_LINE))..at];
    let after = &text[at..text.floor_char_boundary(at + HALF_A_LINE)];
    let above = file.model.comments_above(file.model.node_at(prior.site.span.start).statement().span().start);
    let comments = above.iter().rev().take(LINES_ABOVE).map(|&comment| file.model.slice(comment));
    let line = before.rsplit('\n').take(1).chain(after.lines().take(1)).filter(|_| prior.form == Form::Factor);
    let is_cited = |text: &str| file.words.within(&CITATIONS, text);
    (prior.form == Form::Factor || prior.is_named) && comments.chain(line).any(is_cited)
}

/// A literal with its sign, or with the decimal type around it: `-0.5`, `Decimal("0.7")`, `dec!(0.7)`.
fn written_number(literal: Node<'_>) -> Option<(Node<'_>, f64)> {
    let node = literal.parent().filter(|sign| sign.number().is_some()).unwrap_or(literal);
    let is_decimal = |call: &Node| {
        call.is(Kind::Call)
            && matches!(call.last_name(), "Decimal" | "dec" | "NewFromFloat")
            && call.arguments().count() == 1
    };
    match node.parent().filter(is_decimal) {
        Some(call) => Some((call, node.number().or_else(|| node.constant_string()?.parse().ok())?)),
        None => Some((node, node.number()?)),
    }
}

pub(super) fn single(form: Form, node: Node, key: &str) -> Prior {
    let code = node.text().to_owned();
    Prior {
        site: Site::of(node),
        form,
        code,
        is_cited: false,
        is_generated: false,
        key: key.to_owned(),
        others: Vec::new(),
        is_named: false,
    }
}

/// Where a constant is read, unless something can replace it.
pub(super) fn fixed_reads<'m>(file: &FileView<'m>, definition: Node<'m>) -> Option<Vec<Node<'m>>> {
    let name = definition.name_node().filter(|name| !file.words.within(&DEFAULTS, name.last_name()))?;
    if !name.is(Kind::Name) {
        return reads_of_field(name)
            .filter(|_| !containers(name).skip(1).any(|owner| file.words.ends(&DEFAULTS, owner)));
    }
    let Some(class) = definition.class() else { return file.locals.sole_value(name).map(|_| reads(file, name)) };
    let is_constant = !name.text().contains(char::is_lowercase);
    let is_read = |node: &Node| *node != name && node.role() != Role::Name && node.last_name() == name.text();
    is_constant.then(|| {
        class.subtree().filter(|node| matches!(node.kind(), Kind::Field | Kind::Name)).filter(is_read).collect()
    })
}

/// Where its class reads `self.weights`, if that is set only here.
fn reads_of_field(field: Node<'_>) -> Option<Vec<Node<'_>>> {
    let class = field.enclosing(Kind::Class).filter(|_| matches!(field.segments().as_slice(), ["self" | "this", _]))?;
    let uses: Vec<Node> =
        class.subtree().filter(|it| it.is(Kind::Field) && *it != field && it.text() == field.text()).collect();
    let is_changed = |used: &Node| {
        let holder = used.parent().filter(|_| used.role() == Role::Object);
        used.role() == Role::Target || holder.is_some_and(|it| it.role() == Role::Target || it.last_name() == "update")
    };
    (!uses.iter().any(is_changed)).then_some(uses)
}

fn constant<'m>(file: &FileView<'m>, definition: Node<'m>, literal: Node<'m>, value: f64) -> Option<Prior> {
    let name = definition.name().filter(|_| literal.role() == Role::Value)?;
    let named = words(name);
    let could_judge = value.fract() != 0.0
        || [&TUNING, &JUDGED, &MONEY, &GRADES].iter().any(|table| file.words.among(table, &named))
        || named.last().is_some_and(|last| last == "factor");
    if !could_judge || file.words.among(&MECHANICS, &named) || makes_up(file, definition) {
        return None;
    }
    let judges = |node| Operand { file, node, value, name: named.clone() }.judgment();
    // A weight that scoring code puts into a row is applied further on.
    let is_weight = value.fract() != 0.0 && value < 1.0 && named.contains(&"weight".into());
    let handed_on = |&expression: &Node<'m>| {
        (is_weight && is_in_judge(file, expression)).then(|| Use {
            form: Form::Weight,
            expression,
            about: named.clone(),
        })
    };
    let reads = fixed_reads(file, definition)?;
    let used = reads.iter().copied().find_map(judges).or_else(|| reads.iter().find_map(handed_on))?;
    Some(Prior { others: vec![used.expression.span()], is_named: true, ..single(used.form, definition, name) })
}

pub(super) fn takes_judgment(words: &auditscan_engine::vocabulary::Vocabulary, parameter: &str) -> bool {
    words.ends(&TUNING, parameter)
        && !words.within(&MECHANICS, parameter)
        && !parameter.to_lowercase().ends_with("weight")
}

/// `score_cutoff=75` is a judgment, though it is a whole number.
fn names_score(file: &FileView, pair: Node) -> bool {
    pair.key().is_some_and(|key| file.words.within(&SCORES, key))
}

/// What seeds a demo, or a check that no runner collects, passes examples.
fn is_trial(file: &FileView, call: Node) -> bool {
    makes_up(file, call) || containers(call).any(|name| name.starts_with("test_"))
}

fn keyword(file: &FileView, pair: Node) -> Option<Prior> {
    let (call, key) = (pair.parent()?, pair.key()?);
    // Building an object with a value is how that value is injected.
    let injects = crate::reading::calls::constructs(file, call) || file.words.within(&DEFAULTS, call.last_name());
    let is_even_odds = key == "threshold" && pair.value().and_then(Node::number) == Some(0.5);
    (takes_judgment(file.words, key)
        && !injects
        && !is_even_odds
        && pair.enclosing(Kind::Function).is_some()
        && !is_trial(file, call))
    .then(|| single(Form::Argument, pair, key))
}

fn argument<'m>(file: &FileView<'m>, call: Node<'m>, literal: Node<'m>, priors: &mut Priors) {
    let Some(position) = call.arguments().position(|argument| argument == literal) else { return };
    let name = call.last_name();
    if call.enclosing(Kind::Function).is_none()
        || is_trial(file, call)
        || name.to_lowercase().starts_with("new")
        // Between a yes and a no, any fraction will do.
        || position == 1 && call.arguments().next().is_some_and(|measured| measured.boolean().is_some())
        || file.words.within(&DEFAULTS, name)
        || file.words.within(&DISPLAY, name)
    {
        return;
    }
    let prior = || single(Form::Argument, call, name);
    let segments = call.segments();
    match file.locals.callee(call) {
        Some(function) => {
            let parameter = function.parameters().nth(position);
            priors
                .found
                .extend(parameter.filter(|parameter| takes_judgment(file.words, parameter.text())).map(|_| prior()));
        }
        None if segments.len() <= 2 && call.size() < 40 => {
            priors.passed.push(Passed {
                callee: segments.into_iter().map(CompactString::new).collect(),
                position,
                prior: prior(),
            });
        }
        None => {}
    }
}

fn gather(mut uses: Vec<Use>) -> Vec<Prior> {
    let home = |used: &Use| used.expression.named_function().map(Node::id);
    uses.sort_by_key(|used| (home(used), used.expression.id()));
    uses.dedup_by_key(|used| used.expression.id());
    let mut priors = Vec::new();
    for in_function in uses.chunk_by(|a, b| home(a) == home(b)) {
        let mut groups: Vec<&[Use]> = in_function.chunk_by(belong_together).collect();
        if groups.len() >= SCATTERED && home(&in_function[0]).is_some() {
            groups = vec![in_function];
        }
        priors.extend(groups.into_iter().map(|group| {
            let spans = group.iter().map(|used| used.expression.span());
            let first = &group[0];
            let site = Site::new(first.expression, spans.clone().fold(first.expression.span(), Span::union));
            Prior {
                site,
                others: spans.skip(1).collect(),
                ..single(first.form, first.expression, &first.about.join(" "))
            }
        }));
    }
    priors
}

fn belong_together(earlier: &Use, later: &Use) -> bool {
    let model = earlier.expression.model();
    let ladder = earlier.expression.statement();
    let is_near = later.expression.line() <= model.line_of(earlier.expression.span().end) + NEIGHBOURING_LINES;
    is_near || earlier.about == later.about || ladder.contains(later.expression)
}
