//! Which tier a finding's files really support.

use auditscan_engine::config::Config;
use auditscan_engine::{FileView, Place, Purpose, Status, code, paths};
use auditscan_grammars::Language;
use auditscan_rules::{Standing, TestStanding, test_standings};

use super::case::Case;
use super::files::evidence::{self, Evidence};
use super::files::parity_diff::{self, Verdict};
use super::terms::Tier;
use super::tree::Tree;

pub(super) const SIDES: [&str; 2] = ["parity-reference", "parity-new"];
pub(super) const IMAGES: [&str; 5] = ["png", "jpg", "jpeg", "webp", "gif"];
const DIFFERS: &str = "shows differences";

/// The files that are offered as evidence, as they are written.
#[derive(Default)]
pub(super) struct Cited {
    pub(super) diff: Option<String>,
    pub(super) test: Option<String>,
    pub(super) screenshots: Vec<String>,
}

impl Cited {
    pub(super) fn by(block: &Evidence) -> Self {
        Self {
            diff: block.get(evidence::DIFF).map(str::to_owned),
            test: block.get(evidence::TEST).map(str::to_owned),
            screenshots: block.items(evidence::SCREENSHOTS).into_iter().map(str::to_owned).collect(),
        }
    }
}

/// Why a piece of evidence does not hold, or may not.
pub(super) struct Gap {
    pub(super) status: Status,
    /// The key of the evidence block that it is about.
    pub(super) key: &'static str,
    pub(super) reason: String,
    pub(super) place: Option<Place>,
}

impl Gap {
    fn new(key: &'static str, reason: String) -> Self {
        Self { status: Status::Violation, key, reason, place: None }
    }

    fn doubt(self) -> Self {
        Self { status: Status::NeedsReview, ..self }
    }

    fn at(self, place: Place) -> Self {
        Self { place: Some(place), ..self }
    }

    pub(super) fn shows_differences(&self) -> bool {
        self.reason.ends_with(DIFFERS)
    }

    pub(super) fn is_certain(&self) -> bool {
        self.status == Status::Violation
    }
}

pub(super) struct Proof<'t> {
    pub(super) tree: &'t Tree,
    pub(super) case: &'t Case,
    pub(super) config: &'t Config,
}

impl Proof<'_> {
    pub(super) fn refs(&self) -> String {
        self.tree.disk.named(&self.case.folder, "refs")
    }

    /// What lies in `refs/` under the usual names: the latest diff and the screenshots.
    pub(super) fn found(&self) -> Cited {
        let files = self.tree.disk.list(&self.refs());
        let files = files.iter().map(|path| &path[self.case.folder.len() + 1..]);
        let parts = |path: &str| {
            let name = paths::file_name(path).to_lowercase();
            name.rsplit_once('.').map(|(stem, kind)| (stem.to_owned(), kind.to_owned())).unwrap_or_default()
        };
        let is_diff = |path: &&str| parts(path).1 == "diff" && parts(path).0.starts_with("parity-");
        let image =
            |side: &&str| files.clone().find(|path| parts(path).0 == *side && IMAGES.contains(&&*parts(path).1));
        Cited {
            diff: files.clone().filter(is_diff).max_by_key(|path| parts(path).0).map(str::to_owned),
            test: None,
            screenshots: SIDES.iter().filter_map(image).map(str::to_owned).collect(),
        }
    }

    /// A path may be written from the finding's folder, from the project, or under `findings/` after the move.
    pub(super) fn file(&self, written: &str) -> Option<String> {
        let written = written.replace('\\', "/");
        let own = written.split_once(&format!("{}/", self.case.name())).map_or(&*written, |(_, own)| own);
        let candidates = [(&*self.case.folder, own), (&self.refs(), own), (self.tree.project(), &written)];
        let mut candidates = candidates.into_iter().filter_map(|(folder, path)| paths::join(folder, path));
        candidates.find(|path| self.tree.disk.size(path).is_some())
    }

    /// The highest tier that nothing certain speaks against.
    pub(super) fn achieved(&self, cited: &Cited) -> Tier {
        let holds = |tier: &Tier| !self.gaps(*tier, cited).iter().any(Gap::is_certain);
        Tier::ALL.iter().copied().rfind(holds).unwrap_or(Tier::Words)
    }

    pub(super) fn gaps(&self, claim: Tier, cited: &Cited) -> Vec<Gap> {
        let gaps = match claim {
            Tier::Words => vec![],
            Tier::Screenshots => vec![self.screenshots_gap(cited).filter(|_| self.diff_gap(cited).is_some())],
            Tier::Diff => vec![self.diff_gap(cited)],
            Tier::Test => vec![self.diff_gap(cited), self.test_gap(cited)],
        };
        gaps.into_iter().flatten().collect()
    }

    fn screenshots_gap(&self, cited: &Cited) -> Option<Gap> {
        let named = if cited.screenshots.is_empty() { self.found().screenshots } else { cited.screenshots.clone() };
        let mut present: Vec<String> = named.iter().filter_map(|written| self.file(written)).collect();
        present.retain(|path| self.tree.disk.size(path) > Some(0));
        present.sort();
        present.dedup();
        let reason = "there is no pair of screenshots, such as `refs/parity-reference.png` and `refs/parity-new.png`";
        (present.len() < SIDES.len()).then(|| Gap::new(evidence::SCREENSHOTS, reason.to_owned()))
    }

    pub(super) fn diff_gap(&self, cited: &Cited) -> Option<Gap> {
        let gap = |reason: String| Gap::new(evidence::DIFF, reason);
        let Some(written) = &cited.diff else { return Some(gap("there is no parity diff".to_owned())) };
        let about = |what: &str| gap(format!("the diff {} {what}", code(written)));
        match self.file(written).map_or(Ok(None), |path| self.tree.disk.read(&path)) {
            Err(_) => Some(about("cannot be read as UTF-8 text")),
            Ok(None) => Some(about("does not exist")),
            Ok(Some(page)) => match parity_diff::verdict(&page) {
                Verdict::Empty => None,
                Verdict::Differs(place) => Some(about(DIFFERS).at(place)),
                Verdict::NoDataDiff(place) => Some(about("records no result of a data diff").at(place)),
            },
        }
    }

    /// The file and the test's name in `tests/a.py::test_b`, `a.test.ts#b`, `a.go:12` or `a.rs (a remark)`.
    pub(super) fn test_file<'w>(&self, written: &'w str) -> Option<(String, Option<&'w str>)> {
        let ends = std::iter::once(written.len()).chain(written.match_indices([':', '#', ' ', ',']).map(|(at, _)| at));
        ends.into_iter().find_map(|end| {
            let path = paths::join(self.tree.project(), written[..end].trim_matches('`'))?;
            let name = ["::", "#"].iter().find_map(|mark| written[end..].strip_prefix(mark));
            self.tree.disk.size(&path).map(|_| (path, name))
        })
    }

    pub(super) fn test_gap(&self, cited: &Cited) -> Option<Gap> {
        let gap = |reason: String| Gap::new(evidence::TEST, reason);
        let Some(written) = &cited.test else { return Some(gap("there is no characterization test".to_owned())) };
        let about = |what: &str| gap(format!("the test {} {what}", code(written)));
        let Some((path, name)) = self.test_file(written) else { return Some(about("does not exist in the project")) };
        let Ok(Some(file)) = self.tree.disk.read(&path) else { return Some(about("cannot be read as text").doubt()) };
        if file.text.trim().is_empty() {
            return Some(about("is an empty file"));
        }
        let Some(language) = Language::of_path(&path) else {
            return Some(about("is in a language that auditscan does not read, so it may be skipped or empty").doubt());
        };
        let Ok(model) = auditscan_grammars::parse(language, file.text) else {
            return Some(about("cannot be parsed").doubt());
        };
        let tests = self.chosen(test_standings(&FileView::new(&path, &model, self.config, Purpose::Test)), name);
        let (Some(best), Some(worst)) =
            (tests.iter().min_by_key(|test| test.standing), tests.iter().max_by_key(|test| test.standing))
        else {
            let is_script = name.is_none() && model.nodes().any(|node| node.text().starts_with("assert"));
            let is_unsure = is_script || model.first_error.is_some() || name.is_some_and(|n| n.contains('/'));
            let gap = about("names no test that a test runner would collect");
            return Some(if is_unsure { gap.doubt() } else { gap });
        };
        let test = if best.standing == Standing::Asserts { worst } else { best };
        let what = match test.standing {
            Standing::Asserts => return None,
            Standing::Uncertain => "may pass without asserting anything",
            Standing::AssertsNothing => "asserts nothing",
            Standing::ExpectedToFail => "is marked as expected to fail",
            Standing::Skipped => "is skipped",
        };
        let gap = gap(format!("the test {} in {} {what}", code(&test.name), code(&path)));
        let gap = gap.at(Place::new(&path, test.name_span));
        Some(if best.standing <= Standing::Uncertain { gap.doubt() } else { gap })
    }

    /// The named test or group; else those with the finding's id in their name; else all of the file.
    fn chosen(&self, mut tests: Vec<TestStanding>, name: Option<&str>) -> Vec<TestStanding> {
        let id = self.case.label();
        let has_id = |test: &TestStanding| test.name.split(|c: char| !c.is_ascii_digit()).any(|digits| digits == id);
        if let Some(name) = name {
            let name = name.split('[').next().unwrap_or_default().trim().replace("::", " > ");
            tests.retain(|test| format!(" > {} > ", test.name).contains(&format!(" > {name} > ")));
        } else if tests.iter().any(has_id) {
            tests.retain(has_id);
        }
        tests
    }
}
