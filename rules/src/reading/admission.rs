//! Comments in which code admits to being a stand-in. They corroborate a finding and never make one.

use auditscan_engine::FileView;
use auditscan_engine::vocabulary::{Table, words};
use auditscan_grammars::{Kind, Node, Span};

use crate::fakery::words::{FAKE, FAKE_DATA};

pub(crate) static ADMISSIONS: Table = Table::new(
    "admissions",
    "Words by which a comment admits that the code is not the real thing.",
    "mock mocked fake dummy simulate simulated simulating placeholder hardcoded hard_coded stub stubbed sample_data \
     demo_data demo_purpose for_demo for_demonstration in_a_real in_real real_implementation actual_implementation \
     in_a_full in_production_this in_production_we in_production_you in_production_these in_production_would \
     production_would would_query would_fetch would_call would_come would_be_calculated would_calculate would_send \
     would_check would_need would_integrate would_typically would_normally would_get would_be_fetched would_implement \
     replace_with_real replace_with_actual not_implemented not_yet_implemented todo_implement todo_calculate \
     todo_fetch todo_replace todo_integrate todo_get todo_query todo_send todo_call todo_actually pretend \
     now_return_static now_return_fixed now_static now_use_static now_use_fixed \
     implementation_would would_be_implemented to_be_implemented would_delete would_update would_save would_store \
     would_verify would_validate would_analyze would_involve would_be_replaced in_reality for_now_just_log \
     just_return_success for_now_return_success would_go_here would_be_here todo_store todo_save todo_verify todo_delete simuler simular \
     simulado simulados would_be_analyzed would_be_measured would_be_determined would_be_tracked would_be_computed \
     would_track would_compute would_measure",
);
pub(crate) static MARKERS: Table = Table::new(
    "marker-nouns",
    "Admissions that a comment may only be talking about, as one that looks for mock data does.",
    "mock fake dummy placeholder stub",
);
pub(crate) static OTHER_WORK: Table = Table::new(
    "other-work",
    "Admissions that are about an action or a setting, and call no data made up.",
    "todo_send would_send todo_store would_store todo_save would_save todo_delete would_delete config \
     configuration configure",
);
pub(crate) static HEDGES: Table = Table::new(
    "hedges",
    "Weaker admissions, which honest code makes too.",
    "for_now simplified todo fixme temporary temporarily in_production this_would",
);
pub(crate) static REFINEMENTS: Table = Table::new(
    "refinements",
    "Words that make an admission a weaker one: the code does the work, and could do it better.",
    "more_sophisticated more_advanced more_complex more_factor more_robust more_accurate augmentation might_want could_be could_also could_use if_needed optionally",
);
pub(crate) static HOMONYMS: Table = Table::new(
    "fake-homonyms",
    "Phrases that start like an admission or a fake's name, and mean something real.",
    "in_real_time in_real_world_unit dummy_variable dummy_encoding fake_news fake_prob fake_probability fake_detection fake_image fake_video fake_segment fake_review fake_account fake_follower fake_precision \
     mock_interview_question mock_exam mock_test simulated_annealing simulate_typing simulate_human simulate_click \
     simulate_progress simulate_browser simulate_a_browser simuler_un_navigateur placeholder_text placeholder_image placeholder_during placeholder_while demo_account demo_credential demo_login sample_prompt \
     sample_query sample_queries sample_question sample_code sample_csv sample_request sample_payload demo_scenario \
     sample_scenario simulated_waveform",
);
/// Words that turn round an admission after them, as in "verified in a real browser".
static DENIALS: [&str; 12] = [
    "no",
    "not",
    "never",
    "instead",
    "without",
    "than",
    "removed",
    "replaces",
    "avoid",
    "verified",
    "tested",
    "confirmed",
];
/// How many words before an admission a denial still turns it round.
const DENIAL_REACH: usize = 3;

#[derive(Clone, Copy)]
pub(crate) struct Admission {
    pub(crate) span: Span,
    pub(crate) is_plain: bool,
}

/// Chinese, Japanese and Korean for "mock data" and "a real one would". These scripts do not set words apart.
fn is_unspaced_admission(comment: &str) -> bool {
    const PHRASES: &str = "模拟数据|模拟API|模拟返回|假数据|实际应该|实际应用中|实际项目中|实际实现中|这里应该|モックデータ|ダミーデータ|実際の実装では|더미 데이터|목업|실제 구현에서|임시 데이터";
    // Denials, and "leave" and "holiday", which end in the sign for "fake".
    const RESERVATIONS: &str = "不再|不使用|不是|而非|而不|移除|删除|请假|休假|ではな|削除|아닌|않|제거";
    let has = |phrases: &str| phrases.split('|').any(|phrase| comment.contains(phrase));
    !comment.is_ascii() && has(PHRASES) && !has(RESERVATIONS)
}

fn read(file: &FileView, span: Span) -> Option<Admission> {
    if is_unspaced_admission(file.model.slice(span)) {
        return Some(Admission { span, is_plain: true });
    }
    let mut said = words(file.model.slice(span));
    // Word lists match plurals, and this one is a to-do list's items, or Spanish.
    said.retain(|word| word != "todos");
    let is_denied = |at: usize| {
        let lead = |reach: usize| said[at.saturating_sub(reach)..at].iter().map(|word| word.as_str());
        // "Was hardcoded" tells of the past, and "check if it is mock data" of a test.
        lead(DENIAL_REACH).any(|word| DENIALS.contains(&word))
            || lead(1).any(|word| matches!(word, "was" | "were" | "each"))
            || lead(2 * DENIAL_REACH).any(|word| matches!(word, "never" | "whether"))
                && file.words.is(&MARKERS, &said[at])
            || said.starts_with(&["check".into(), "if".into()]) && lead(1).any(|word| matches!(word, "is" | "are" | "use"))
            || lead(3).eq(["set", "to", "a"])
            // "Real or fake" names a classifier's two answers.
            || said[at] == "fake" && (lead(2).any(|word| word == "real") || said[at..].iter().take(3).any(|word| word == "real"))
                && !file.words.among(&FAKE_DATA, &said)
    };
    // "This used to be a stub" tells of code that is gone.
    let is_history = said.windows(2).any(|pair| pair == ["used", "to"])
        && said.iter().any(|word| word == "was" || word == "were")
        || said.iter().any(|word| matches!(word.as_str(), "previously" | "formerly" | "leftover"))
        || said.ends_with(&["data".into(), "removed".into()]);
    if is_history {
        return None;
    }
    let is_meant = |&at: &usize| file.words.find(&HOMONYMS, &said[at..]) != Some(0);
    let is_refinement = || file.words.among(&REFINEMENTS, &said) && !file.words.among(&FAKE, &said);
    match file.words.find(&ADMISSIONS, &said).filter(is_meant) {
        Some(at) => (!is_denied(at)).then(|| Admission { span, is_plain: !is_refinement() }),
        None => file.words.among(&HEDGES, &said).then_some(Admission { span, is_plain: false }),
    }
}

/// The plainest admission among these comments.
pub(crate) fn among(file: &FileView, comments: impl IntoIterator<Item = Span>) -> Option<Admission> {
    comments.into_iter().filter_map(|span| read(file, span)).min_by_key(|admission| !admission.is_plain)
}

/// It says "hardcoded" and no more, which is true of every real table too.
pub(crate) fn only_calls_it_fixed(file: &FileView, admission: Admission) -> bool {
    says_only(file, admission, &["hardcoded", "coded"])
}

/// It says "placeholder" and no more, which may mean a harmless default.
pub(crate) fn only_calls_it_placeholder(file: &FileView, admission: Admission) -> bool {
    says_only(file, admission, &["placeholder"])
}

fn says_only(file: &FileView, admission: Admission, mild: &[&str]) -> bool {
    let mut said = words(file.model.slice(admission.span));
    let length = said.len();
    said.retain(|word| !mild.contains(&word.as_str()));
    said.len() < length && !file.words.among(&ADMISSIONS, &said) && !file.words.among(&HEDGES, &said)
}

/// It puts off an action, or moves a setting, and says nothing of the data below it.
pub(crate) fn is_about_other_work(file: &FileView, admission: Admission) -> bool {
    let said = words(file.model.slice(admission.span));
    file.words.among(&OTHER_WORK, &said) && !file.words.among(&MARKERS, &said)
}

pub(crate) fn inside(file: &FileView, node: Node) -> Option<Admission> {
    among(file, file.model.comments_in(node.span()).iter().copied())
}

/// In the comments that lie between a statement or entry and the one before it, or at the end of its line.
pub(crate) fn attached(file: &FileView, holder: Node) -> Option<Admission> {
    let (model, span) = (file.model, holder.span());
    let previous = holder.previous_sibling().map(|before| before.span().end);
    // A Python block starts at its first statement, so the comments that open it lie after the header before it.
    let opening = || {
        let block = holder.parent()?;
        let lead = model.slice(Span { start: block.span().start.min(span.start), end: span.start });
        let header = block.parent().filter(|_| matches!(lead.trim_end(), "" | "await")).unwrap_or(block);
        if !matches!(header.kind(), Kind::If | Kind::Loop) {
            return Some(header.span().start);
        }
        let before = header.previous_sibling().map(|before| before.span().end);
        before.or_else(|| header.parent()?.parent().map(|outer| outer.span().start))
    };
    let start = previous.or_else(opening).unwrap_or(span.start).min(span.start);
    let is_on_own_line = |comment: &&Span| previous.is_none() || model.line_of(comment.start) > model.line_of(start);
    // A comment in a branch or a loop that has ended is about other code.
    let is_in_view = |comment: &&Span| previous.is_some() || model.node_at(comment.start).contains(holder);
    let above = model.comments_in(Span { start, end: span.start }).iter().filter(is_on_own_line).filter(is_in_view);
    among(file, above.chain(model.comments_after(span.end)).copied())
}

/// It ends a line of code, and so speaks of that line alone.
pub(crate) fn trails_code(file: &FileView, comment: Span) -> bool {
    let before = file.model.slice(Span { start: 0, end: comment.start });
    before.trim_end_matches([' ', '\t']).ends_with(|last| !matches!(last, '\n' | '{' | ':'))
}

/// The line of the comment that admits it, for a message.
pub(crate) fn quoted(file: &FileView, admission: Admission) -> String {
    let comment = file.model.slice(admission.span);
    let table = if admission.is_plain { &ADMISSIONS } else { &HEDGES };
    let line =
        comment.lines().find(|line| file.words.within(table, line) || is_unspaced_admission(line)).unwrap_or(comment);
    line.trim_matches(|c: char| c.is_whitespace() || "/#*\"'!".contains(c)).to_owned()
}
