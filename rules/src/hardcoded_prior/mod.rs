//! Numbers that encode a judgment, written into the logic that they steer.

mod bands;
mod doubt;
mod effect;
mod forms;
mod ladder;
mod search;
mod sums;
mod tables;
mod verdict;
mod words;

use auditscan_engine::vocabulary;
use auditscan_engine::{
    Example, FileView, Finding, Principle, Project, Rule, RuleInfo, SourceFile, Status, Summaries, code, paths,
};

use forms::Form;
pub(crate) use search::search;
use search::{Prior, Priors};

/// How many of a group's further numbers a finding points at.
const MOST_NOTES: usize = 5;

static INFO: RuleInfo = RuleInfo {
    id: "hardcoded-prior",
    principle: Principle::Priors,
    summary: "A threshold, weight or rate that changes a result is written into the logic.",
    explanation: "A prior is a number that someone chose: a cut-off on a score, ratio or sum of money, a ladder of grades, \
the weights of a blend, points added to a score, a factor on a price or in an estimate, the multipliers that a function hands out case by \
case. Giving it a name beside the logic does not make it \
a setting, so such a constant, or a field that nothing else sets, is reported too, at its definition. A ladder or a sum is one finding. \
Cut-offs count too where they are data: in a table beside the logic, the ranges of a `match`, a query's filter \
(`risk__gte=0.7`) or the bins of named grades. So does a constant table of points or weights that scoring code reads.

It is a violation when the config declares `priors`, and needs review otherwise. A limit on processor or memory use is never \
a violation, nor is a cut-off on a p-value, a number in a simulation or an example, or one in no layer that is in a script. Where layers are declared, the same holds for a cut-off in a view, and for a lone number in a view of no layer. Where a layer declares `outputs`, a number outside it is a violation only if it or its function is named for a score, a weight or a threshold. It is advisory where \
a name speaks of a levy or a published method (`vat`, `elo`), or the comment above a factor or a constant cites a levy or a law, and in code that watches or tunes the program itself, such as a health probe, that draws a 3D scene or only holds colours, that lies unused under `backup` or `legacy`, or whose first line calls it generated. Files under `priors` and the composition root are exempt.

These are no priors: units, protocol and format constants, maths, a factor of four or more digits, which somebody measured, indices, layout, timeouts and retry counts, clamps and \
range checks, rescaling and rounding to a step, defaults that a caller or a setting can replace, textbook formulas, running \
averages, even odds, the making of mock or random data, and numbers that only choose a log line, a colour or an icon.",
    limits: "A judgment on a quantity whose name says nothing, such as `x > 7`, unless the branch hands out a grade, \
advice or points. Outside a `.jsx` or `.tsx` view it is also enough that the branch adds a reason or a warning, or names a band: \
by a fraction, or in a function named for judging (`classify`, `tier`). A constant that only other files use. Names in other languages than English, until `[vocabulary]` has \
them. Only a name or a comment tells it that a law or a vendor fixes a number.",
    fix: "Move the number to versioned configuration and pass it in.",
    bad: Example::tree(&[("fraud.py", "def blocks(fraud_score):\n    return fraud_score > 0.82\n")]),
    good: Example::tree(&[("fraud.py", "def blocks(fraud_score, settings):\n    return fraud_score > settings.block_above\n")]),
    tables: words::TABLES,
};

pub(crate) struct HardcodedPrior;

impl Rule for HardcodedPrior {
    type Summary = Priors;

    fn info(&self) -> &'static RuleInfo {
        &INFO
    }

    fn needs_tests(&self) -> bool {
        false
    }

    fn summarise(&self, file: &FileView) -> Priors {
        // `test-upload.js` is a hand-run test, though no test runner would collect it.
        let is_trial = vocabulary::words(paths::stem(file.path)).iter().any(|word| word == "test")
            || paths::file_name(paths::parent(file.path)) == "testing";
        let makes_up = file.words.within(&words::MAKERS, paths::stem(file.path));
        if file.is_production() && !is_trial && !makes_up { search(file) } else { Priors::default() }
    }

    fn judge(&self, project: &Project, summaries: Summaries<Priors>) -> Vec<Finding> {
        let config = &project.config;
        let is_home = |file: &SourceFile| {
            [&config.priors, &config.composition_root].iter().any(|home| paths::any_matches(home, &file.path))
        };
        let mut findings = Vec::new();
        for (file, priors) in summaries.production().filter(|(file, _)| !is_home(file)) {
            let passed = priors.passed.iter().filter(|passed| {
                let callee = project.lookup(file, &passed.callee.iter().map(|part| part.as_str()).collect::<Vec<_>>());
                let parameter = callee.and_then(|callee| callee.symbol.parameters.get(passed.position));
                parameter.is_some_and(|parameter| search::takes_judgment(&config.vocabulary, parameter))
            });
            let all = priors.found.iter().chain(passed.map(|passed| &passed.prior));
            findings.extend(all.map(|prior| finding(project, file, prior)));
        }
        findings
    }
}

fn finding(project: &Project, file: &SourceFile, prior: &Prior) -> Finding {
    let does = match prior.form {
        Form::CutOff => "fixes a cut-off that decides a result",
        Form::Weight => "fixes the weights of a score",
        Form::Points => "fixes the points that a score gets",
        Form::Factor => "fixes a factor that scales a result",
        Form::Argument => "passes a fixed threshold or rate",
    };
    let more = match prior.others.len() {
        _ if prior.is_named => String::new(),
        0 => String::new(),
        1 => ", and one more such number follows".to_owned(),
        count => format!(", and {count} more such numbers follow"),
    };
    let doubt = doubt::other_explanation(project, file, prior);
    let message = format!(
        "{} {does}{more}. Nobody can review or change that judgment without editing the code.{}",
        code(&prior.code),
        doubt.unwrap_or_default()
    );
    let home = project.config.priors.first();
    let status = match home {
        _ if doubt.is_some() => Status::Advisory,
        Some(_) if !doubt::is_beside_product(project, file, prior) => Status::Violation,
        _ => Status::NeedsReview,
    };
    let mut finding = prior.site.finding(project, file, status, &prior.key, &message);
    for &span in prior.others.iter().take(MOST_NOTES) {
        finding = finding.note(file.place(span), if prior.is_named { "used here" } else { "also here" });
    }
    match home {
        Some(home) => finding.fix(format!(
            "Move the number to {}, where priors are declared to live, and pass it in.",
            code(home.as_str())
        )),
        None => finding,
    }
}
