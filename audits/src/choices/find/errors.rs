//! Errors that the change now swallows, only logs or replaces with a fallback.

use auditscan_engine::code;
use auditscan_engine::vocabulary::{Vocabulary, words};
use auditscan_grammars::{Family, Flags, Kind, Node, Op, Role};

use super::words::{CARRYING_ON, CLEANUP, DISPLAY, FAILURE, FALLIBLE, HARMLESS, LOGGING, OUTPUT, PROBES};
use super::{Decision, Topic};
use crate::diff::{Diff, Site, Version, cancel, unformatted};
use crate::prose::{Prose, Statement, stem};

#[derive(PartialEq)]
enum Outcome {
    Ignored,
    Logged,
    Fallback(String),
}

struct Swallowed {
    /// The call that can fail.
    attempt: String,
    outcome: Outcome,
    site: Site,
}

impl Swallowed {
    fn is_stated_in(&self, statement: &Statement) -> bool {
        let about = words(&format!("{} {}", self.attempt, self.site.function.as_deref().unwrap_or_default()));
        statement.has_stem(FAILURE)
            && statement.has_stem(CARRYING_ON)
            && about.iter().any(|word| word.len() > 3 && statement.has_stem(stem(word)))
    }

    fn decision(self) -> Decision {
        const LONGEST_IN_HEADLINE: usize = 24;
        let attempt = code(&self.attempt);
        let (short, verb, object) = match &self.outcome {
            Outcome::Ignored => ("ignored".to_owned(), "ignores", "the error".to_owned()),
            Outcome::Logged => ("only logged".to_owned(), "only logs", "the error".to_owned()),
            Outcome::Fallback(value) => {
                let shown = if value.len() > LONGEST_IN_HEADLINE { String::new() } else { format!(" {}", code(value)) };
                (format!("fallback{shown}"), "falls back to", code(value))
            }
        };
        let function = self.site.function.as_deref().and_then(|path| path.rsplit('.').next());
        let place = function.map(|name| format!(" in {}", code(name))).unwrap_or_default();
        let gist = format!("{attempt}{place} ({short})");
        Decision::new(Topic::Error, self.site, gist, verb, format!("{object} when {attempt} fails"))
    }
}

pub(super) fn decisions(diff: &Diff, plan: &Prose) -> Vec<Decision> {
    let reader = Reader { vocabulary: &diff.after.config.vocabulary };
    let (mut old, mut new) = diff.both(|version| version.nodes().filter_map(|it| reader.read(version, it)).collect());
    let fallback =
        |it: &Swallowed| if let Outcome::Fallback(value) = &it.outcome { unformatted(value) } else { String::new() };
    cancel(&mut old, &mut new, |it| (it.site.function.clone(), it.attempt.clone(), fallback(it)));
    // An old handler around edited code, or moved to another function, is no new decision.
    cancel(&mut old, &mut new, |it| (it.site.function.clone(), fallback(it)));
    cancel(&mut old, &mut new, |it| (it.attempt.clone(), fallback(it)));
    new.into_iter().filter(|it| !plan.says(|statement| it.is_stated_in(statement))).map(Swallowed::decision).collect()
}

/// Whatever it is called, a last result other than `nil` is an error where the function declares one.
fn returns_go_error(handler: Node) -> bool {
    let results = handler.enclosing(Kind::Function).and_then(|function| function.children_as(Role::Type).last());
    results.is_some_and(|results| results.text().trim_end_matches(')').ends_with("error"))
        && handler.statements().last().is_some_and(|last| last.is(Kind::Return) && !last.text().ends_with("nil"))
}

/// It only gathers or passes on the details of a failure that is already being handled.
fn is_reporting_failure(node: Node) -> bool {
    let holders = node.lineage().skip(1).filter(|it| it.is(Kind::Assign));
    node.lineage().skip(1).any(|it| it.is(Kind::Catch))
        || holders.filter_map(Node::name).any(|name| Statement::new(name).has_stem("err"))
}

struct Reader<'v> {
    vocabulary: &'v Vocabulary,
}

impl Reader<'_> {
    fn read(&self, version: &Version, node: Node) -> Option<Swallowed> {
        let (attempt, outcome) = match (node.kind(), node.model().language.family()) {
            (Kind::Catch, _) => self.caught(node),
            (Kind::Call, Family::Script) if node.last_name() == "catch" => {
                let handler = node.arguments().next().filter(|handler| handler.is(Kind::Function))?;
                let body = handler.child(Role::Body)?;
                let outcome = match body.kind() {
                    Kind::Block | Kind::Call => self.outcome(body, handler.parameters().next().map(Node::text))?,
                    _ => Outcome::Fallback(body.text().to_owned()),
                };
                Some((node.receiver()?, outcome))
            }
            (Kind::Scope, _) if node.value()?.last_name() == "suppress" => {
                Some((node.child(Role::Body)?, Outcome::Ignored))
            }
            (_, Family::Go) => self.in_go(node),
            (_, Family::Rust) => self.in_rust(node),
            _ => None,
        }?;
        let call = self.main_call(attempt)?;
        let is_customary = self.is_customary(node, call, &outcome);
        let segments = call.segments();
        let attempt = segments[segments.len().saturating_sub(2)..].join(".");
        (!is_customary && !attempt.is_empty()).then(|| Swallowed { attempt, outcome, site: version.site(node) })
    }

    /// Nobody would expect this error to be passed on.
    fn is_customary(&self, handler: Node, call: Node, outcome: &Outcome) -> bool {
        let (words, callee) = (self.vocabulary, call.last_name());
        let function = handler.named_function().and_then(Node::name).unwrap_or_default();
        let is_to_disk = call.segments().iter().any(|part| matches!(*part, "fs" | "os"));
        let returns_errors = matches!(handler.model().language.family(), Family::Go | Family::Rust);
        words.is(&PROBES, callee)
            || words.starts(&DISPLAY, function)
            || returns_errors && words.is(&OUTPUT, callee) && !is_to_disk
            || is_reporting_failure(handler)
            || match outcome {
                // The caller is told that it did not work.
                Outcome::Fallback(value) => value.eq_ignore_ascii_case("false") || value.ends_with(", false"),
                _ => words.is(&CLEANUP, callee) || words.ends(&CLEANUP, function),
            }
    }

    /// The call that is most likely to fail: one that is awaited, else one known to fail, else the first of any weight.
    fn main_call<'m>(&self, attempt: Node<'m>) -> Option<Node<'m>> {
        let calls = attempt.own_subtree().filter(|it| it.is(Kind::Call) && !self.logs(*it));
        let is_awaited = |call: &Node| call.model().text[..call.span().start as usize].ends_with("await ");
        let weighty = calls.filter(|call| !self.vocabulary.is(&HARMLESS, call.last_name()));
        weighty.min_by_key(|call| (!is_awaited(call), !self.can_fail(*call)))
    }

    fn can_fail(&self, call: Node) -> bool {
        self.vocabulary.starts(&FALLIBLE, call.last_name())
    }

    fn logs(&self, call: Node) -> bool {
        call.is(Kind::Call)
            && (call.segments().iter().any(|part| self.vocabulary.within(&LOGGING, part))
                || call.has(Flags::MACRO) && call.last_name() == "error")
    }

    fn caught<'m>(&self, catch: Node<'m>) -> Option<(Node<'m>, Outcome)> {
        const NO_FAILURES: [&str; 5] = ["ImportError", "KeyboardInterrupt", "Cancelled", "Iteration", "Disconnect"];
        let kinds: String = catch.children().filter(|it| it.role() != Role::Body).map(Node::text).collect();
        let attempt = catch.parent()?;
        // A loop that tries again and throws at last passes the error on.
        let repeat = attempt.lineage().find(|it| it.is(Kind::Loop));
        let fails_later = repeat.unwrap_or(attempt).next_sibling().is_some_and(|next| next.is(Kind::Throw));
        if fails_later || NO_FAILURES.iter().any(|kind| kinds.contains(kind)) {
            return None;
        }
        let error = catch.children().filter(|it| it.role() != Role::Body).flat_map(Node::subtree);
        let error = error.filter(|it| it.is(Kind::Name) && it.role() == Role::Target).last().map(Node::text);
        Some((attempt.child(Role::Body)?, self.outcome(catch.child(Role::Body)?, error)?))
    }

    /// What a handler does; `None` when it passes the error on, or reports it to the user.
    fn outcome(&self, handler: Node, error: Option<&str>) -> Option<Outcome> {
        const REPORTS: &str = "err fail reject exit fatal panic abort bail toast alert status message unreachable";
        let statements = handler.statements();
        let acts = || statements.iter().copied().filter(|statement| !self.logs(*statement));
        let passes_on = |part: Node| match part.kind() {
            Kind::Throw | Kind::Propagate => true,
            Kind::Name => Some(part.text()) == error || Statement::new(part.text()).has_stem(REPORTS),
            Kind::Type | Kind::Text => Statement::new(part.text()).has_stem("error fail"),
            _ => false,
        };
        let ends_program = |it: &Node| it.is(Kind::Call) && Statement::new(it.last_name()).has_stem("fatal panic");
        if acts().flat_map(Node::subtree).any(passes_on) || statements.iter().any(ends_program) {
            return None;
        }
        let mut fallback = acts().filter_map(|statement| match statement.kind() {
            Kind::Return => {
                statement.value().map(|_| statement.text().trim_start_matches("return").trim_matches([' ', ';']))
            }
            Kind::Jump | Kind::If | Kind::Loop => None,
            _ => Some(statement.text()).filter(|text| *text != "()"),
        });
        Some(match fallback.next_back() {
            Some(value) => Outcome::Fallback(value.to_owned()),
            None if acts().count() < statements.len() => Outcome::Logged,
            None => Outcome::Ignored,
        })
    }

    fn in_go<'m>(&self, node: Node<'m>) -> Option<(Node<'m>, Outcome)> {
        match node.kind() {
            Kind::If => {
                let test = node.child(Role::Condition).filter(|test| test.op() == Op::NotEqual)?;
                let error = test.first_child().filter(|it| it.text().to_ascii_lowercase().ends_with("err"))?;
                let attempt = node.first_child().filter(|it| it.is(Kind::Assign)).or(node.previous_sibling())?;
                let handler = node.child(Role::Then).filter(|handler| !returns_go_error(*handler))?;
                Some((attempt.value()?, self.outcome(handler, Some(error.text()))?))
            }
            Kind::Assign if node.children_as(Role::Target).last()?.text() == "_" => {
                // The last of several results is often no error.
                let is_error = |call: &Node| node.children_as(Role::Target).count() == 1 || self.can_fail(*call);
                Some((node.value().filter(|value| value.is(Kind::Call) && is_error(value))?, Outcome::Ignored))
            }
            _ => None,
        }
    }

    fn in_rust<'m>(&self, node: Node<'m>) -> Option<(Node<'m>, Outcome)> {
        let error_in = |pattern: Node<'m>| pattern.text().strip_prefix("Err(")?.strip_suffix(')');
        match node.kind() {
            Kind::Assign if node.text().starts_with("let _ =") => {
                let can_fail = |call: &Node| node.text().contains(".await") || self.can_fail(*call);
                Some((node.value().filter(|value| value.is(Kind::Call) && can_fail(value))?, Outcome::Ignored))
            }
            Kind::Case => {
                let error = error_in(node.child(Role::Condition)?)?;
                Some((node.parent()?.value()?, self.outcome(node.child(Role::Body)?, Some(error))?))
            }
            Kind::If => {
                let test = node.child(Role::Condition).filter(|test| test.is(Kind::Assign))?;
                let error = error_in(test.child(Role::Target)?)?;
                Some((test.value()?, self.outcome(node.child(Role::Then)?, Some(error))?))
            }
            Kind::Call => {
                let attempt = node.receiver()?;
                let is_awaited = node.model().text[attempt.span().end as usize..].trim_start().starts_with(".await");
                let call = self.main_call(attempt)?;
                let reads_environment = attempt.segments().contains(&"env");
                let can_fail = !reads_environment && (is_awaited || self.can_fail(call));
                let outcome = match node.last_name() {
                    "ok" if node.parent_is(Kind::Block) && !node.has(Flags::TAIL) => Outcome::Ignored,
                    "unwrap_or_default" if can_fail => Outcome::Fallback("Default::default()".to_owned()),
                    "unwrap_or" if can_fail => Outcome::Fallback(node.arguments().next()?.text().to_owned()),
                    "unwrap_or_else" if can_fail => {
                        let handler = node.arguments().next()?;
                        self.outcome(handler.child(Role::Body)?, handler.parameters().next().map(Node::text))?
                    }
                    _ => return None,
                };
                Some((attempt, outcome))
            }
            _ => None,
        }
    }
}
