//! The literals of one file that configure something, told from those that only count or lay out.

use std::sync::LazyLock;

use auditscan_engine::paths;
use auditscan_engine::vocabulary::{Vocabulary, words};
use auditscan_grammars::{Flags, Kind, Node, Op, Role};
use regex::Regex;

use super::quantity::amount;
use super::words::{DISPLAY, NO_TUNING, RETRY, TIME, TUNING, WAITS};
use crate::diff::{Site, Version};
use crate::prose::Statement;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Named,
    /// Applies when nobody gives a value.
    Default,
    Argument,
    /// An argument of `min` or `max`.
    Clamp,
    Comparison,
    /// A fraction that something is multiplied by.
    Factor,
}

pub(super) struct Setting {
    pub(super) name: String,
    pub(super) value: String,
    pub(super) amount: Option<f64>,
    pub(super) form: Form,
    /// The call or comparison around the value.
    pub(super) context: String,
    /// Worth an entry when it is new; the others are only when their value changes.
    pub(super) is_notable: bool,
    pub(super) site: Site,
}

pub(super) fn settings(version: &Version, vocabulary: &Vocabulary) -> Vec<Setting> {
    let in_code = version.nodes().filter_map(|node| Literal::of(node, vocabulary)?.setting(version));
    in_code.chain(configured(version, vocabulary)).collect()
}

/// What a literal sets, in which form, and whether that is notable.
type Meaning = (String, Form, bool);

/// A whole constant expression: `5 * time.Minute`, never its `5`.
struct Literal<'m> {
    node: Node<'m>,
    parent: Node<'m>,
    amount: Option<f64>,
    vocabulary: &'m Vocabulary,
}

impl<'m> Literal<'m> {
    fn of(node: Node<'m>, vocabulary: &'m Vocabulary) -> Option<Self> {
        let (parent, written) = (node.parent()?, node.constant_string());
        let number = amount(node).or_else(|| written?.parse().ok().filter(|it: &f64| it.is_finite()));
        let is_word = node.is(Kind::Bool) || written.is_some_and(|text| (1..60).contains(&text.len()));
        if number.is_none() && !is_word {
            return None;
        }
        let is_part = node.ancestors().take(2).any(|it| amount(it).is_some());
        let is_bits = ["0x", "0o", "0b"].iter().any(|prefix| node.text().starts_with(prefix));
        let is_markup = node.lineage().any(|it| it.is(Kind::Markup));
        (!is_part && !is_bits && !is_markup).then_some(Self { node, parent, amount: number, vocabulary })
    }

    fn is_number(&self) -> bool {
        self.amount.is_some_and(|amount| amount != 0.0) && !self.node.is(Kind::Field)
    }

    /// Nobody is asked why a count starts at 0 or steps by 1.
    fn is_chosen_number(&self) -> bool {
        self.is_number() && self.amount.is_some_and(|amount| amount.abs() != 1.0)
    }

    /// One second or one retry is chosen; a minimum of one is not.
    fn is_chosen_for(&self, name: &str) -> bool {
        let name = Statement::new(name);
        self.is_chosen_number() || self.is_number() && (name.has_stem(TIME) || name.has_stem(RETRY))
    }

    fn is_tuning(&self, name: &str) -> bool {
        self.vocabulary.within(&TUNING, name)
    }

    fn setting(&self, version: &Version) -> Option<Setting> {
        let Self { node, parent, amount, vocabulary } = *self;
        let (name, form, is_notable) = match (parent.kind(), node.role()) {
            (Kind::Param, Role::Value) => self.parameter(),
            (Kind::Assign | Kind::Member, Role::Value) => self.assigned(),
            (Kind::Pair, Role::Value) => self.keyed(),
            (Kind::Call, Role::Argument) if !node.is(Kind::Bool) => self.argument(),
            (Kind::Binary, _) if self.is_number() => self.operand(),
            (Kind::Return | Kind::Block | Kind::Function, _) => self.returned(),
            _ => None,
        }?;
        let surroundings = node.ancestors().filter(|it| matches!(it.kind(), Kind::Function | Kind::Assign));
        let is_for_display = surroundings.filter_map(Node::name).any(|name| vocabulary.within(&DISPLAY, name));
        (!name.is_empty() && !vocabulary.within(&NO_TUNING, &name) && !is_for_display).then(|| Setting {
            name,
            value: node.text().to_owned(),
            amount,
            form,
            context: parent.text().to_owned(),
            is_notable,
            site: version.site(node),
        })
    }

    fn parameter(&self) -> Option<Meaning> {
        let function = self.parent.enclosing(Kind::Function)?;
        let is_offered = function.has(Flags::PUBLIC) && !draws(function);
        let is_word = self.node.constant_string().is_some_and(|text| text.contains(char::is_alphabetic));
        let is_notable = self.is_chosen_number() || is_offered && is_word;
        Some((self.parent.child(Role::Target)?.last_name().to_owned(), Form::Default, is_notable))
    }

    fn assigned(&self) -> Option<Meaning> {
        let (holder, name, class) = (self.parent, self.parent.name()?, self.parent.class());
        let is_enumerated = holder.parent_is(Kind::Enum)
            || class.is_some_and(|class| class.children_as(Role::Base).any(|base| base.text().contains("Enum")));
        let is_local = holder.enclosing(Kind::Function).is_some();
        if holder.op() != Op::None || is_enumerated || is_local && !(self.is_number() && self.is_tuning(name)) {
            return None;
        }
        let is_shouted = name == name.to_uppercase();
        let is_field_default = class.is_some() && holder.child(Role::Type).is_some() && !is_shouted;
        let is_default = is_called_default(name) || is_field_default;
        // One that is set under a condition records a fact, such as whether an import worked.
        let is_switch = self.node.is(Kind::Bool) && is_shouted && holder.parent_is(Kind::Root);
        let is_notable = self.is_number() && self.is_tuning(name)
            || is_switch
            || (self.is_chosen_number() || is_called_default(name))
                && !draws(holder.model().root())
                && !is_numbering(holder);
        let form = if is_default { Form::Default } else { Form::Named };
        (self.amount.is_some() || is_default || is_switch).then(|| (name.to_owned(), form, is_notable))
    }

    fn keyed(&self) -> Option<Meaning> {
        let (key, holder) = (self.parent.key()?, self.parent.parent()?);
        if key != "default" {
            let is_setting = self.amount.is_some() && self.is_tuning(key);
            return is_setting.then(|| (key.to_owned(), Form::Named, self.is_chosen_for(key)));
        }
        let last_text = holder.arguments().filter_map(Node::constant_string).last();
        let subject = last_text.or_else(|| holder.parent().filter(|_| holder.role() == Role::Value)?.name())?;
        let is_notable = self.is_chosen_number() || self.amount.is_none() && self.node.boolean() != Some(false);
        Some((subject.to_owned(), Form::Default, is_notable))
    }

    /// What a number or text means by the call that it is given to.
    fn argument(&self) -> Option<Meaning> {
        let (node, call, callee) = (self.node, self.parent, self.parent.last_name());
        let default = |name: &str| Some((name.to_owned(), Form::Default, self.is_chosen_number()));
        let looks_up =
            callee.to_ascii_lowercase().contains("env") || matches!(callee, "get" | "getattr" | "SetDefault");
        if looks_up && call.arguments().next() != Some(node) {
            return default(node.previous_sibling()?.constant_string()?);
        }
        let form = match &*callee.to_ascii_lowercase() {
            _ if node.is(Kind::Text) => return None,
            "unwrap_or" => return default(&subject_of(call.receiver()?)),
            "query" | "field" if call.role() == Role::Value => return default(&subject_of(call)),
            "default" => return default(call.ancestors().find_map(Node::key)?),
            "range" if counts_attempts(call) && node.next_sibling().is_none() => {
                return Some(("attempts".to_owned(), Form::Named, self.is_chosen_number()));
            }
            "min" | "max" if call.arguments().any(|it| it.last_name().starts_with("len")) => return None,
            "min" | "max" if node.number().is_some_and(|bound| bound > 2.0 && bound != 100.0) => Form::Clamp,
            "min" | "max" => return None,
            "settimeout" | "setinterval" if self.paces_a_page() => return None,
            _ if self.is_tuning(callee) && !draws(node.model().root()) || self.vocabulary.is(&WAITS, callee) => {
                Form::Argument
            }
            _ => return None,
        };
        let name = if form == Form::Clamp { format!("{callee} {}", subject_of(call)) } else { callee.to_owned() };
        Some((name, form, self.is_chosen_for(callee)))
    }

    /// A short timer in a browser hides a notice or moves a countdown; a long one polls or expires something.
    fn paces_a_page(&self) -> bool {
        const LONGEST_MILLISECONDS: f64 = 5_000.0;
        let is_page = |it: Node| it.is(Kind::Markup) || it.is(Kind::Name) && matches!(it.text(), "document" | "window");
        self.amount.is_some_and(|delay| delay <= LONGEST_MILLISECONDS) && self.node.model().nodes().any(is_page)
    }

    fn operand(&self) -> Option<Meaning> {
        let (other, operator) = (self.node.other_operand()?, self.parent.op());
        match operator {
            Op::Or if self.node.next_sibling().is_none() => {
                Some((subject_of(other), Form::Default, self.is_chosen_number()))
            }
            Op::Range if counts_attempts(self.parent) => Some(("attempts".to_owned(), Form::Named, true)),
            Op::Multiply if self.node.number().is_some_and(|it| it.fract() != 0.0) => {
                Some((other.text().to_owned(), Form::Factor, !draws(self.node.model().root())))
            }
            _ if !operator.is_ordering() || !self.is_chosen_number() || self.node.is(Kind::Text) => None,
            _ if self.parent.parent_is(Kind::Loop) && other.text().len() == 1 => {
                counts_attempts(self.parent).then(|| ("attempts".to_owned(), Form::Named, true))
            }
            _ => {
                let is_small = self.amount.is_some_and(|it| it.fract() == 0.0 && it <= 4.0);
                let shortens = |text: Node| text.string().is_some_and(|it| it.ends_with("...") || it.ends_with('…'));
                let is_mechanical =
                    is_small || draws(self.node.model().root()) || self.parent.parent()?.subtree().any(shortens);
                Some((other.text().to_owned(), Form::Comparison, !(is_mechanical && other.text().contains("len"))))
            }
        }
    }

    /// serde takes a field's default from a function that only returns it.
    fn returned(&self) -> Option<Meaning> {
        let function = self.node.enclosing(Kind::Function)?;
        let name = function.name().filter(|name| is_called_default(name) && function.results() == [self.node])?;
        Some((name.to_owned(), Form::Default, self.is_number()))
    }
}

fn draws(code: Node) -> bool {
    code.subtree().any(|it| it.is(Kind::Markup))
}

/// One of a run of constants that count up, and so only tell cases apart.
fn is_numbering(constant: Node) -> bool {
    let number = |it: Option<Node>| it.filter(|it| it.is(constant.kind()))?.value()?.number();
    let own = number(Some(constant));
    number(constant.previous_sibling()).is_some_and(|it| own == Some(it + 1.0))
        || number(constant.next_sibling()).is_some_and(|it| own == Some(it - 1.0))
}

fn is_called_default(name: &str) -> bool {
    words(name).iter().any(|word| word == "default")
}

/// What a fallback stands in for: the name that it is stored under, else the name that it follows.
fn subject_of(lookup: Node) -> String {
    let stored = lookup.lineage().take(5).find_map(|it| it.child(Role::Target).map(Node::last_name).or(it.key()));
    let mut chain = std::iter::successors(Some(lookup), |it| it.chain_link());
    let read = chain.find_map(|link| match link.kind() {
        Kind::Call => link.arguments().find_map(Node::constant_string),
        _ => (link.role() != Role::Callee).then(|| link.last_name()),
    });
    stored.or(read).unwrap_or(lookup.last_name()).to_owned()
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
