//! Actions that do nothing and report success.

use auditscan_engine::{FileView, code};
use auditscan_grammars::{Family, Kind, Node, Op, Role, Span};

use super::Overstatement;
use super::excuse::{is_excused, is_logout};
use super::pretence::announces;
use crate::reading::admission::{self, Admission};
use crate::reading::calls::{is_awaited, is_log, is_notice, is_print, is_random, is_sleep};
use crate::reading::guards::is_opted_in;
use crate::reading::promise::{
    EFFECTS, given_name, hints_at_effect, is_effect, is_timer, only_prepares, promises_check, promises_effect,
};
use crate::reading::success::{self, Success, last_ending};
use crate::reading::{Site, extent, ignores_inputs};

/// A function with no effect, which ends in a success.
struct Idle<'m> {
    function: Node<'m>,
    body: Node<'m>,
    name: &'m str,
    /// Its name promises an effect.
    is_promised: bool,
    /// Its name may promise one.
    is_hinted: bool,
    /// It is served under a route that is there to change something.
    is_route: bool,
    /// It does not even prepare for the work.
    is_inert: bool,
    last: Option<Node<'m>>,
    reported: Success,
    logs_success: bool,
}

pub(super) fn action<'m>(file: &FileView<'m>, function: Node<'m>) -> Option<Overstatement> {
    let idle = Idle::read(file, function)?;
    let admitted = admission::inside(file, function).or_else(|| idle.disabled_work(file));
    let is_believed = admitted.map_or_else(|| idle.speaks_for_itself(file), |found| idle.is_confirmed_by(file, found));
    is_believed.then(|| Overstatement {
        site: Site::new(function, extent(function)),
        key: "does nothing".into(),
        message: format!(
            "{} reports success, but does nothing of what it promises. Its caller believes that the work was done.",
            code(idle.name)
        ),
        is_plain: admitted.is_some_and(|found| found.is_plain)
            && (idle.is_inert || idle.sleeps())
            && (idle.is_promised || idle.pretends() || idle.reported == Success::Stated)
            && !belongs_to_stand_in(file, function),
        evidence: admitted.map(|found| found.span),
    })
}

impl<'m> Idle<'m> {
    fn read(file: &FileView<'m>, function: Node<'m>) -> Option<Self> {
        // `func Create(app) HandlerFunc { return func(c) { … } }` names the handler that it builds.
        let builder = function.parent().filter(|it| it.is(Kind::Return)).and_then(|it| it.enclosing(Kind::Function));
        let named = builder.filter(|_| file.family() == Family::Go).unwrap_or(function);
        let is_promised = promises_effect(file, named);
        if !is_promised && file.model.comments_in(function.span()).is_empty() {
            return None;
        }
        let route = changing_route(function);
        let (name, body) = given_name(named).or(route).zip(function.child(Role::Body))?;
        let mut effects = body.subtree().filter(|&node| is_effect(file, node));
        let is_inert = effects.clone().next().is_none();
        if !effects.all(|call| only_prepares(file, call) || is_timer(call)) || is_excused(file, function, name) {
            return None;
        }
        let last = last_ending(file, function).filter(|&last| !is_opted_in(file, last));
        // A check's constant answer is for the rule on suppressed nulls, and a bare `execute` promises nothing in particular.
        if last.is_some() && promises_check(file, function)
            || name == "execute" && (!is_inert || does_sums(body))
            || name == "POST" && last.is_some_and(|last| answers_with_work(file, body, last))
            || name.contains("import") && body.subtree().any(|node| node.is(Kind::Import))
            || last.is_some_and(success::says_needless)
        {
            return None;
        }
        let logs_success =
            body.subtree().any(|call| call.is(Kind::Call) && call.parent_is(Kind::Block) && announces(file, call));
        let is_in_past_tense = |last| admission::inside(file, function).is_some() && tells_what_was_done(file, last);
        let reported = match last {
            Some(last) => success::of_statement(file, last)
                .or_else(|| success::of_value(file, last))
                .or_else(|| is_in_past_tense(last).then_some(Success::Stated))?,
            None => logs_success.then_some(Success::Silent)?,
        };
        let (is_hinted, is_route) = (hints_at_effect(file, named), route.is_some());
        Some(Self { function, body, name, is_promised, is_hinted, is_route, is_inert, last, reported, logs_success })
    }

    /// A comment that is nothing but the call which would do the work.
    fn disabled_work(&self, file: &FileView<'m>) -> Option<Admission> {
        let is_work = |comment: &&Span| {
            let code = file.model.slice(**comment).trim_start_matches(['/', '#', ' ']).trim_start_matches("await ");
            let callee = code.split_once('(').filter(|(_, rest)| rest.trim_end().trim_end_matches(';').ends_with(')'));
            callee.is_some_and(|(callee, _)| {
                !callee.contains(' ') && file.words.starts(&EFFECTS, callee.rsplit(['.', ':']).next().unwrap_or(callee))
            })
        };
        let span = *file.model.comments_in(self.function.span()).iter().find(is_work)?;
        self.is_promised.then_some(Admission { span, is_plain: true })
    }

    fn sleeps(&self) -> bool {
        self.body.subtree().any(is_sleep)
    }

    fn pretends(&self) -> bool {
        self.logs_success || self.sleeps()
    }

    /// The less its name promises, the more its comment and its answer must say.
    fn is_confirmed_by(&self, file: &FileView<'m>, admitted: Admission) -> bool {
        let is_stated = self.reported == Success::Stated;
        let says = |text: &str| self.function.text().to_lowercase().contains(text);
        if is_logout(self.function) && (says("stateless") || says("client-side")) {
            return false;
        }
        if self.is_promised {
            let is_to_do = file.model.slice(admitted.span).contains("TODO") && self.body.statements().len() == 1;
            return admitted.is_plain || self.is_inert && (is_stated || self.pretends() || is_to_do);
        }
        if self.is_hinted {
            return admitted.is_plain && (self.is_inert || is_stated || self.pretends());
        }
        let is_told = self.is_route || self.logs_success || self.last.is_some_and(|last| is_notice(file, last));
        // With no verb to go by, a function that works something out may be doing all that it should.
        let may_work = does_sums(self.body) || !self.is_inert && !self.sleeps() && !is_stated;
        admitted.is_plain
            && (!may_work || self.is_route || self.name.starts_with("handle"))
            && (self.is_inert && says("return success") || is_told && (is_stated || self.logs_success))
    }

    /// It is a stub although no comment says so.
    fn speaks_for_itself(&self, file: &FileView<'m>) -> bool {
        let name = self.name.to_lowercase();
        let only_builds = ["create", "update", "process", "execute", "perform"].iter().any(|it| name.starts_with(it))
            || self.body.subtree().any(|node| matches!(node.kind(), Kind::Loop | Kind::Comprehension));
        self.is_inert
            && self.is_promised
            && self.reported == Success::Stated
            && !only_builds
            && !is_logout(self.function)
            && (self.pretends()
                || self.function.owner().is_none() && ignores_inputs(self.function)
                || self.body.subtree().any(|call| is_log(file, call) || is_print(call)))
    }
}

fn does_sums(body: Node) -> bool {
    body.subtree().any(|node| node.op().is_arithmetic())
}

/// A handler that takes a POST may only be asked to work something out, and it does.
fn answers_with_work<'m>(file: &FileView<'m>, body: Node<'m>, answer: Node<'m>) -> bool {
    const MANY_SUMS: usize = 6;
    let is_made = |name: Node<'m>| {
        let value = file.locals.resolved(name);
        name.is(Kind::Name) && is_awaited(value) && value.last_name().starts_with("generate")
    };
    let is_sum = |node: &Node| matches!(node.op(), Op::Multiply | Op::Divide) && !node.subtree().any(is_random);
    answer.subtree().any(is_made) || body.subtree().filter(is_sum).count() >= MANY_SUMS
}

/// `{"message": "user banned"}`.
fn tells_what_was_done<'m>(file: &FileView<'m>, ending: Node<'m>) -> bool {
    let sentence = |record: Node<'m>| record.entry("status").filter(|status| status.text().contains(' '));
    let message = ending.subtree().find_map(|record| record.entry("message").or(sentence(record))?.constant_string());
    message.is_some_and(|said| said.trim_end_matches(['.', '!']).ends_with("ed"))
        && !success::is_refusal(ending)
        && !ending.subtree().any(|part| part.boolean() == Some(false))
        && !success::has_caveat(file, ending)
}

/// The path of a route that is there to change something: `app.post("/orders", …)`, or a decorator of that kind.
fn changing_route(function: Node<'_>) -> Option<&str> {
    let registrations = function.ancestors().take_while(|holder| holder.is(Kind::Call));
    let mut calls = registrations.chain(function.decorators().filter_map(Node::first_child));
    let route = calls.find(|call| matches!(call.last_name(), "post" | "put" | "patch" | "delete"))?;
    route.arguments().next()?.constant_string().filter(|path| path.starts_with('/'))
}

/// Its type is documented as a stand-in, which its callers may or may not have read.
fn belongs_to_stand_in(file: &FileView, method: Node) -> bool {
    let mut owners =
        file.model.nodes_of(Kind::Class).filter(|class| class.name().is_some() && class.name() == method.owner());
    owners.any(|owner| admission::among(file, owner.documentation()).is_some_and(|found| found.is_plain))
}
