//! New and changed defaults, thresholds, timeouts, retry counts and limits.

use auditscan_engine::code;
use auditscan_engine::vocabulary::words;

use super::literals::{self, Form, Setting};
use super::words::{BOUND, RETRY, TIME};
use super::{Decision, Topic};
use crate::diff::surface::Addition;
use crate::diff::{Diff, cancel, unformatted};
use crate::prose::{Prose, Statement, stem};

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
        let (named, context) = (format!("{} to {}", code(&self.name), code(&self.value)), code(&self.context));
        let (gist, verb, item) = match self.form {
            Form::Named => (named.clone(), "sets", named),
            Form::Default => (named.clone(), "defaults", named),
            Form::Argument => (named, "calls", context),
            Form::Clamp => (format!("the bound {context}"), "calls", context),
            Form::Factor => (format!("the factor in {context}"), "computes", context),
            Form::Comparison => (format!("the cut-off {context}"), "decides by", context),
        };
        let earlier = was.map(|was| format!(" (was {})", code(&was))).unwrap_or_default();
        let topic = if self.form == Form::Default { Topic::Default } else { Topic::Setting };
        Decision::new(topic, self.site, gist + &earlier, verb, item + &earlier)
    }
}

pub(super) fn decisions(diff: &Diff, plan: &Prose, additions: &[Addition]) -> Vec<Decision> {
    let vocabulary = &diff.after.config.vocabulary;
    let (mut old, mut new) = diff.both(|version| literals::settings(version, vocabulary));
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
