//! Step 2: a comment that demands something must be in the brief. One that may only suggest is left to a reader.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use auditscan_engine::code;
use regex::Regex;

use super::contract::Account;
use super::quotes::{in_marks, key_words, unsourced, wording};
use crate::prose::Statement;
use crate::vapa::catalogue::CONTRACT;
use crate::vapa::read::document::{Document, Shape};
use crate::vapa::read::headings::LEFT_OUT;
use crate::vapa::review::{Review, Severity};

/// A shorter quote could stand in a sentence by chance.
const SHORTEST_QUOTE: usize = 12;

struct Sentence<'c> {
    text: &'c str,
    is_open_task: bool,
}

fn sentences(comment: &Document) -> Vec<Sentence<'_>> {
    static END: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r".+?(?:[.!?](?:\s|$)|[。！？]|$)").expect("a valid pattern"));
    let own = comment.blocks.iter().filter(|block| !matches!(block.shape, Shape::Quote | Shape::Code | Shape::Heading));
    own.flat_map(|block| {
        let is_open_task = block.is_ticked == Some(false);
        END.find_iter(&block.text).map(move |found| Sentence { text: found.as_str().trim(), is_open_task })
    })
    .collect()
}

pub(super) fn check(number: usize, comment: &Document, account: &Account, review: &mut Review) {
    static DEMAND: LazyLock<Regex> = LazyLock::new(|| {
        let english = "must|shall|(?:should|needs? to|has to) (?:also|not|never|always)|also (?:needs?|should|has to)|please also|make sure";
        Regex::new(&format!(r"(?i)(?-u:\b)(?:{english})(?-u:\b)|必须|不得|务必|还需|还要|也要"))
            .expect("a valid pattern")
    });
    static ANNOUNCEMENT: LazyLock<Regex> = LazyLock::new(|| {
        let added =
            "(?:new|additional|added|extra|another|more) (?:acceptance )?(?:criteri|requirement|constraint|non-goal)";
        Regex::new(&format!(
            "(?i)amend|scope change|change of (?:plan|scope)|(?:one|an|small) addition|{added}|(?:补充|新增|追加).{{0,4}}(?:标准|要求|需求|约束|[:：])"
        ))
        .expect("a valid pattern")
    });
    let quotes: Vec<String> =
        account.quoted.iter().map(|term| wording(in_marks(term.text).unwrap_or(unsourced(term.text)))).collect();
    let is_accounted_for = |sentence: &&Sentence| {
        let own = wording(sentence.text);
        let mut endings = sentence.text.match_indices([':', '：', ',', '，', '—']).map(|(at, _)| &sentence.text[at..]);
        own.len() >= SHORTEST_QUOTE && account.keeps(sentence.text)
            || endings.any(|ending| wording(ending).len() >= SHORTEST_QUOTE && account.keeps(ending))
            || quotes.iter().any(|quote| quote.len() >= SHORTEST_QUOTE && own.contains(quote))
            || account.explains_leaving_out(sentence.text)
    };
    let sentences = sentences(comment);
    let (kept, missing): (Vec<&Sentence>, Vec<_>) = sentences.iter().partition(is_accounted_for);
    let subject: BTreeSet<String> = account.quoted.iter().flat_map(|term| key_words(term.text)).collect();
    let is_demand = |sentence: &&&Sentence| {
        let statement = Statement::new(sentence.text);
        let is_hedged = statement.has_stem("maybe perhaps might could nice later future wonder 也许 可能 以后");
        let is_about_process =
            ["PR", "pull request", "reviewer", "branch", "deadline"].iter().any(|it| statement.names(it));
        let bears_on_the_work =
            statement.has_stem("should instead 应该 应当 改为") && !key_words(sentence.text).is_disjoint(&subject);
        sentence.is_open_task
            || !is_hedged && !is_about_process && (DEMAND.is_match(sentence.text) || bears_on_the_work)
    };
    let statements = missing.iter().filter(|it| !it.text.ends_with(['?', '？']));
    let mut demands: Vec<&str> = statements.filter(is_demand).map(|it| it.text).collect();
    if demands.is_empty() && kept.is_empty() && ANNOUNCEMENT.is_match(&comment.text) {
        demands.extend(missing.iter().map(|it| it.text).max_by_key(|text| text.len()));
    }
    // The brief may set a comment aside by its number or its topic, and only a reader can tell whether the reason fits.
    let is_set_aside = account.brief.section(LEFT_OUT).any(|block| {
        let note = Statement::new(&block.text);
        let shares_topic =
            demands.iter().any(|demand| key_words(demand).intersection(&key_words(&block.text)).count() > 1);
        ["comment", "评论"]
            .iter()
            .any(|word| note.names(&format!("{word} {number}")) || note.has_stem(word) && shares_topic)
    });
    for demand in demands.iter().filter(|_| !is_set_aside) {
        let message = format!(
            "Comment {number} requires {}, which is dropped from the brief without a recorded reason.",
            code(demand)
        );
        review.find(&CONTRACT, Severity::P1, demand, message).at(&account.brief.path, None);
    }
    let suggests = |it: &&&Sentence| match demands.contains(&it.text) {
        true => is_set_aside,
        false => Statement::new(it.text)
            .has_stem("must should also instead need requir amend please 必须 需要 应 改为 另外 补充"),
    };
    if let Some(sentence) = missing.iter().find(suggests) {
        let question = format!(
            "Comment {number} says {}, which the brief does not quote. Is the contract complete without it?",
            code(sentence.text)
        );
        review.ask(&format!("comment:{number}"), question);
    }
}
