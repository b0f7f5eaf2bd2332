//! New and changed defaults, thresholds, timeouts, retry counts and limits.

use std::sync::LazyLock;

use auditscan_engine::vocabulary::{Vocabulary, words};
use auditscan_engine::{code, paths};
use auditscan_grammars::{Flags, Kind, Node, Op, Role};
use regex::Regex;

use super::quantity::amount;
use super::words::{BOUND, NO_TUNING, RETRY, TIME, TUNING, WAITS};
use super::{Decision, Topic};
use crate::diff::surface::Addition;
use crate::diff::{Diff, Site, Version, cancel, unformatted};
use crate::prose::{Prose, Statement, stem};

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Named,
    Default,
    Argument,
    Comparison,
}

struct Setting {
    name: String,
    value: String,
    amount: Option<f64>,
    form: Form,
    /// The call or comparison around the value.
    context: String,
    /// Worth an entry when it is new; the others are only when their value changes.
    is_notable: bool,
    site: Site,
}

impl Setting {
    /// The plan must give the value, in a passage about the same thing.
    fn is_stated_in(&self, statement: &Statement) -> bool {
        let own = words(&self.name);
        let Some(amount) = self.amount else {
            let is_switch = matches!(&*self.value.to_ascii_lowercase(), "true" | "false");
            let gives_value = statement.names(&self.value) || is_switch && statement.has_stem("default");
            return gives_value && (statement.names(&self.name) || statement.has_stem("default"));
        };
        let is_one_of = |family: &str| family.split(' ').any(|start| own.iter().any(|word| word.starts_with(start)));
        let mut families = [TIME, RETRY, BOUND].into_iter().filter(|family| is_one_of(family));
        let is_unit =
            |word: &str| ["second", "sec", "minute", "hour", "day", "byte"].contains(&word.trim_end_matches('s'));
        let mut subjects = own.iter().filter(|word| word.len() > 2 && !is_unit(word));
        statement.has_amount(amount)
            && (subjects.any(|word| statement.has_stem(stem(word)))
                || families
                    .next()
                    .or((self.form == Form::Comparison).then_some(BOUND))
                    .is_some_and(|it| statement.has_stem(it)))
    }

    fn decision(self, was: Option<String>) -> Decision {
        let (name, value, place) = (code(&self.name), code(&self.value), self.site.in_words());
        let earlier = was.map(|was| format!(" (was {})", code(&was))).unwrap_or_default();
        let (gist, detail) = match self.form {
            Form::Named => (format!("{name} to {value}"), format!("{place} sets {name} to {value}")),
            Form::Default => (format!("{name} to {value}"), format!("{place} takes {value} when no {name} is given")),
            Form::Argument => (format!("{name} to {value}"), format!("{place} calls {}", code(&self.context))),
            Form::Comparison => {
                let test = code(&self.context);
                (format!("the cut-off {test}"), format!("{place} decides by {test}"))
            }
        };
        let topic = if self.form == Form::Default { Topic::Default } else { Topic::Setting };
        Decision::new(topic, self.site, gist + &earlier, format!("{detail}{earlier}."))
    }
}

pub(super) fn decisions(diff: &Diff, plan: &Prose, additions: &[Addition]) -> Vec<Decision> {
    let vocabulary = &diff.after.config.vocabulary;
    let (mut old, mut new) = diff.both(|version| {
        let in_code = version.nodes().filter_map(|node| setting(version, node, vocabulary));
        in_code.chain(configured(version, vocabulary)).collect()
    });
    let content =
        |it: &Setting| (it.name.clone(), it.amount.map_or_else(|| unformatted(&it.value), |it| it.to_string()));
    let place = |it: &Setting| (diff.later_path(&it.site.path).to_owned(), it.site.function.clone());
    cancel(&mut old, &mut new, |it| (place(it), content(it)));
    cancel(&mut old, &mut new, content);
    let mut decisions = Vec::new();
    for setting in new {
        let earlier = old.iter().position(|it| it.name == setting.name && place(it) == place(&setting));
        let was = earlier.map(|at| old.remove(at).value);
        // A number that only gained or changed its name was decided before.
        let is_renamed =
            |it: &Setting| it.amount.is_some() && it.amount == setting.amount && place(it).0 == setting.site.path;
        let is_told_with_its_flag = |it: &Addition| {
            (&it.site.path, it.default.as_ref()) == (&setting.site.path, Some(&setting.value))
                && (it.site.line..=it.site.end_line).contains(&setting.site.line)
                && !plan.says(|statement| it.is_named_in(statement))
        };
        let is_new = setting.is_notable && !old.iter().any(is_renamed) && !additions.iter().any(is_told_with_its_flag);
        if (was.is_some() || is_new) && !plan.says(|statement| setting.is_stated_in(statement)) {
            decisions.push(setting.decision(was));
        }
    }
    decisions
}

fn setting(version: &Version, node: Node, vocabulary: &Vocabulary) -> Option<Setting> {
    if !matches!(
        node.kind(),
        Kind::Number | Kind::Unary | Kind::Binary | Kind::Call | Kind::Field | Kind::Text | Kind::Bool
    ) {
        return None;
    }
    let parent = node.parent()?;
    let written = node.constant_string();
    let amount = amount(node).or_else(|| written?.parse().ok().filter(|it: &f64| it.is_finite()));
    let is_word = node.is(Kind::Bool) || written.is_some_and(|text| !text.is_empty() && text.len() < 60);
    let is_part = [Some(parent), parent.parent()].into_iter().flatten().any(|it| super::quantity::amount(it).is_some());
    let is_bits = ["0x", "0o", "0b"].iter().any(|prefix| node.text().starts_with(prefix));
    if amount.is_none() && !is_word || is_part || is_bits || node.lineage().any(|it| it.is(Kind::Markup)) {
        return None;
    }
    let is_tuning = |name: &str| vocabulary.within(&TUNING, name);
    let is_number = amount.is_some_and(|amount| amount != 0.0) && !node.is(Kind::Field);
    let is_plain = amount.is_some_and(|amount| [0.0, 1.0, -1.0].contains(&amount));
    let (name, form, is_notable) = match (parent.kind(), node.role()) {
        (Kind::Param, Role::Value) => {
            let function = parent.enclosing(Kind::Function)?;
            let is_offered = function.has(Flags::PUBLIC) && !version.path.ends_with('x');
            let is_decided =
                is_number && !is_plain || is_offered && (written.is_some() || node.boolean() == Some(true));
            (parent.child(Role::Target)?.last_name().to_owned(), Form::Default, is_decided)
        }
        (Kind::Assign | Kind::Member, Role::Value) if parent.op() == Op::None && !parent.parent_is(Kind::Enum) => {
            let name = parent.name()?;
            let is_outermost = parent.enclosing(Kind::Function).is_none();
            let is_enumerated =
                parent.class().is_some_and(|it| it.children_as(Role::Base).any(|it| it.text().contains("Enum")));
            if is_enumerated || !is_outermost && !(is_number && is_tuning(name)) {
                return None;
            }
            let is_default = is_called_default(name)
                || parent.class().is_some() && parent.child(Role::Type).is_some() && name != name.to_uppercase();
            let is_switch = node.is(Kind::Bool) && parent.class().is_none() && name == name.to_uppercase();
            if amount.is_none() && !is_default && !is_switch {
                return None;
            }
            let is_notable = is_number && (!is_plain || is_tuning(name)) || is_switch || is_called_default(name);
            (name.to_owned(), if is_default { Form::Default } else { Form::Named }, is_notable)
        }
        (Kind::Pair, Role::Value) => {
            let key = parent.key().filter(|key| is_tuning(key) && (amount.is_some() || *key == "default"))?;
            let holder = parent.parent()?;
            let first_text = holder.arguments().filter_map(Node::constant_string).last();
            let subject = first_text.or_else(|| holder.parent().filter(|_| holder.role() == Role::Value)?.name());
            match (key, subject) {
                ("default", Some(subject)) => {
                    (subject.to_owned(), Form::Default, !is_plain && node.boolean() != Some(false))
                }
                ("default", None) => return None,
                _ => (key.to_owned(), Form::Named, is_number),
            }
        }
        (Kind::Call, Role::Argument) => argument(node, parent, vocabulary)
            .filter(|_| amount.is_some() || written.is_some())
            .map(|(name, form)| (name, form, is_number && (!is_plain || form == Form::Argument)))?,
        (Kind::Binary, _) if parent.op() == Op::Or && is_number && node.next_sibling().is_none() => {
            (subject_of(node.other_operand()?), Form::Default, !is_plain)
        }
        (Kind::Binary, _) if parent.op().is_ordering() && is_number && !is_plain && written.is_none() => {
            let other = node.other_operand()?.text();
            let is_arity = amount.is_some_and(|it| it.fract() == 0.0 && it <= 4.0) && other.contains("len");
            (other.to_owned(), Form::Comparison, !is_arity)
        }
        (Kind::Binary, _) if parent.op() == Op::Range && is_number && counts_attempts(parent) => {
            ("attempts".to_owned(), Form::Named, true)
        }
        _ => return None,
    };
    (!name.is_empty() && !vocabulary.within(&NO_TUNING, &name)).then(|| Setting {
        name,
        value: node.text().to_owned(),
        amount,
        form,
        context: parent.text().to_owned(),
        is_notable,
        site: version.site(node),
    })
}

fn is_called_default(name: &str) -> bool {
    words(name).iter().any(|word| word == "default")
}

/// What a number or text means by the call that it is given to.
fn argument(node: Node, call: Node, vocabulary: &Vocabulary) -> Option<(String, Form)> {
    let (callee, first) = (call.last_name(), call.arguments().next()?);
    let looks_up = callee.to_ascii_lowercase().contains("env") || matches!(callee, "get" | "getattr" | "SetDefault");
    if looks_up && node != first {
        return Some((node.previous_sibling()?.constant_string()?.to_owned(), Form::Default));
    }
    if node.is(Kind::Text) {
        return None;
    }
    let is_bound = matches!(&*callee.to_ascii_lowercase(), "min" | "max");
    let is_screen_timer = callee == "setTimeout" && node.model().nodes_of(Kind::Markup).next().is_some();
    match callee {
        "unwrap_or" => Some((subject_of(call.receiver()?), Form::Default)),
        "default" => Some((call.ancestors().find_map(Node::key).unwrap_or_default().to_owned(), Form::Default)),
        "range" if counts_attempts(call) && node.next_sibling().is_none() => Some(("attempts".to_owned(), Form::Named)),
        _ if is_bound => {
            node.number().filter(|bound| *bound > 2.0 && *bound != 100.0).map(|_| (callee.to_owned(), Form::Argument))
        }
        _ if is_screen_timer => None,
        _ => (vocabulary.within(&TUNING, callee) || vocabulary.is(&WAITS, callee))
            .then(|| (callee.to_owned(), Form::Argument)),
    }
}

/// What a fallback stands in for: the name that it is stored under, else the name that it follows.
fn subject_of(lookup: Node) -> String {
    let stored = lookup.lineage().take(5).find_map(|it| if it.is(Kind::Assign) { it.name() } else { it.key() });
    stored.unwrap_or_else(|| lookup.last_name()).to_owned()
}

fn counts_attempts(range: Node) -> bool {
    range.parent().filter(|it| it.is(Kind::Loop)).is_some_and(|repeat| {
        let counter = repeat.child(Role::Target).map_or("", Node::text);
        let about = Statement::new(&format!("{counter} {}", repeat.function_path().unwrap_or_default()));
        about.has_stem(RETRY) || repeat.own_subtree().any(|it| it.is(Kind::Try) || it.last_name() == "Ok")
    })
}

/// Numbers in the product's own settings files, read line by line so that one reader serves every syntax.
fn configured(version: &Version, vocabulary: &Vocabulary) -> Vec<Setting> {
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"^\s*"?([A-Za-z][\w.-]*)"?\s*[:=]\s*"?((\d+(?:\.\d+)?)[a-zA-Z]{0,3})"?,?\s*(?:#.*)?$"#)
            .expect("a valid pattern")
    });
    let is_data =
        [".toml", ".yaml", ".yml", ".json", ".ini", ".properties"].iter().any(|it| version.path.ends_with(it));
    let is_settings = words(&version.path).iter().any(|word| {
        ["config", "configs", "conf", "settings", "defaults", "application", "appsettings"].contains(&word.as_str())
    });
    if !(is_data && is_settings && !version.path.starts_with('.')
        || paths::file_name(&version.path).starts_with(".env"))
    {
        return Vec::new();
    }
    let setting = |(line, text): (u32, &str)| {
        let found = LINE.captures(text).filter(|found| !vocabulary.within(&NO_TUNING, &found[1]))?;
        Some(Setting {
            name: found[1].to_owned(),
            value: found[2].to_owned(),
            amount: found[3].parse().ok(),
            form: Form::Named,
            context: String::new(),
            is_notable: vocabulary.within(&TUNING, &found[1]),
            site: Site::at_line(&version.path, line),
        })
    };
    (1..).zip(version.text.lines()).filter_map(setting).collect()
}
