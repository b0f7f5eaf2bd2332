//! One passage of a plan, and what it names, denies and counts.

use std::sync::LazyLock;

use regex::Regex;

pub(crate) struct Statement {
    lower: String,
    /// Each clause as its [`tokens`].
    clauses: Vec<Vec<String>>,
}

/// Lower-case words. `maxRetries`, `max_retries` and "max retries" give the same, and each ideograph is one.
fn tokens(text: &str) -> Vec<String> {
    let mut tokens: Vec<String> = Vec::new();
    let mut previous = ' ';
    for character in text.chars() {
        let continues = previous.is_ascii_alphanumeric()
            && character.is_ascii_alphanumeric()
            && !(previous.is_ascii_lowercase() && character.is_ascii_uppercase());
        match tokens.last_mut().filter(|_| continues) {
            Some(token) => token.push(character.to_ascii_lowercase()),
            None if character.is_alphanumeric() => tokens.push(character.to_lowercase().collect()),
            None => {}
        }
        previous = character;
    }
    tokens
}

/// Enough of a word to find its other forms: `retr` for retry, retries and retried.
pub(crate) fn stem(word: &str) -> &str {
    let stems = ["ies", "ied", "ing", "ed", "es", "s", "y", "e"].iter().filter_map(|ending| word.strip_suffix(ending));
    stems.into_iter().find(|stem| stem.len() >= 3).unwrap_or(word)
}

impl Statement {
    pub(crate) fn new(text: &str) -> Self {
        static BREAK: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"[.;,!?]\s|[。；，|—]|\s-\s|\bbut\b").expect("a valid pattern"));
        Self { lower: text.to_lowercase(), clauses: BREAK.split(text).map(tokens).collect() }
    }

    /// For each mention of the name, the words of its clause that come before it.
    fn mentions(&self, name: &str) -> impl Iterator<Item = &[String]> {
        let wanted = tokens(name).concat();
        let starts = self.clauses.iter().flat_map(|clause| (0..clause.len()).map(|at| clause.split_at(at)));
        starts.filter_map(move |(earlier, later)| {
            let mut rest = wanted.as_str();
            for token in later {
                rest = rest.strip_prefix(token.as_str())?;
                if rest.is_empty() {
                    return Some(earlier);
                }
            }
            None
        })
    }

    pub(crate) fn names(&self, name: &str) -> bool {
        self.mentions(name).next().is_some()
    }

    /// It names the thing, and not as in "do not use it" or "instead of it".
    pub(crate) fn affirms(&self, name: &str) -> bool {
        const DENIALS: &str = "no not never without avoid rejected instead rather don won 不 勿 禁";
        const REACH: usize = 5;
        let denies = |word: &String| DENIALS.split(' ').any(|denial| denial == word);
        self.mentions(name).any(|earlier| !earlier.iter().rev().take(REACH).any(denies))
    }

    pub(crate) fn has_text(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        let goes_on = |next: char| next.is_ascii_alphanumeric() || matches!(next, '-' | '_');
        self.lower.match_indices(&text).any(|(at, _)| !self.lower[at + text.len()..].starts_with(goes_on))
    }

    /// Whether a word starts with one of these space-separated stems.
    pub(crate) fn has_stem(&self, stems: &str) -> bool {
        stems.split_whitespace().any(|stem| match stem.is_ascii() {
            true => self.clauses.iter().flatten().any(|word| word.starts_with(stem)),
            false => self.lower.contains(stem),
        })
    }

    /// Parameters match however they are spelled, and a router's prefix may stand in front.
    pub(crate) fn has_route(&self, route: &str) -> bool {
        static PATH: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"/[a-z0-9_\-/:{}<>\[\].*]*").expect("a valid pattern"));
        let parts = |path: &str| -> Vec<String> {
            let parts = path.trim_end_matches(['.', ':']).split('/').filter(|part| !part.is_empty());
            parts.map(|it| if it.starts_with([':', '{', '<', '[']) { "*".into() } else { it.to_lowercase() }).collect()
        };
        let wanted = parts(route);
        PATH.find_iter(&self.lower).any(|written| parts(written.as_str()).ends_with(&wanted))
    }

    /// Whether it gives this amount, in any usual unit: "5 minutes" gives 5, 300 and 300000.
    pub(crate) fn has_amount(&self, amount: f64) -> bool {
        static AMOUNT: LazyLock<Regex> = LazyLock::new(|| {
            let words = "once|twice|one|two|three|four|five|six|seven|eight|nine|ten|twelve|twenty|thirty|sixty";
            Regex::new(&format!(r"(?-u:\b)(\d+(?:[,_]\d{{3}})*(?:\.\d+)?|(?:{words})\b)[ `*-]*([a-z]+|[%秒分天])?"))
                .expect("a valid pattern")
        });
        static NUMBERING: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"^[-*+#\s]*(?:\[.\]\s*)?(?:\d+\.[\d.]*\s)?").expect("a valid pattern"));
        let text = NUMBERING.replace(&self.lower, "");
        AMOUNT.captures_iter(&text).any(|found| {
            let Some(number) = spelled(&found[1]) else { return false };
            let scales = scales(found.get(2).map_or("", |unit| unit.as_str()));
            [1.0].iter().chain(scales).any(|scale| (number * scale - amount.abs()).abs() <= amount.abs() * 1e-9)
        })
    }
}

fn spelled(number: &str) -> Option<f64> {
    let small = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
    let others = [("once", 1), ("twice", 2), ("twelve", 12), ("twenty", 20), ("thirty", 30), ("sixty", 60)];
    let named = small.into_iter().zip(1..).chain(others).find(|(word, _)| *word == number);
    named.map(|(_, value)| f64::from(value)).or_else(|| number.replace([',', '_'], "").parse().ok())
}

/// What turns a unit into those that code counts in: seconds and milliseconds, bytes, or a fraction.
fn scales(unit: &str) -> &'static [f64] {
    match unit.strip_suffix('s').filter(|_| unit.len() > 2).unwrap_or(unit) {
        "ms" | "millisecond" => &[0.001],
        "s" | "sec" | "second" | "秒" => &[1e3],
        "m" | "min" | "minute" | "分" => &[60.0, 6e4],
        "h" | "hr" | "hour" => &[60.0, 3600.0, 3.6e6],
        "d" | "day" | "天" => &[24.0, 86_400.0, 8.64e7],
        "%" | "percent" => &[0.01],
        "k" | "kb" | "kib" => &[1e3, 1024.0],
        "mb" | "mib" => &[1e6, 1_048_576.0],
        "gb" | "gib" => &[1e9, 1_073_741_824.0],
        _ => &[],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_a_name_in_any_spelling_but_not_inside_a_word() {
        let statement = Statement::new("Use PyYAML and the max retries setting, not `lodash`; see preact.");
        assert!(statement.affirms("pyyaml") && statement.affirms("MAX_RETRIES"));
        assert!(statement.names("lodash") && !statement.affirms("lodash"));
        assert!(!statement.names("react") && !statement.names(""));
    }

    #[test]
    fn converts_units_and_ignores_a_task_number() {
        let statement = Statement::new("- [ ] 2.5 Wait 5 minutes, retry three times and stop at 80%.");
        assert!([300.0, 300_000.0, 3.0, 0.8].iter().all(|&amount| statement.has_amount(amount)));
        assert!(!statement.has_amount(2.5) && !statement.has_amount(30.0));
    }

    #[test]
    fn matches_a_route_whatever_its_parameters_are_called() {
        let statement = Statement::new("Serve `GET /api/users/{id}`.");
        assert!(statement.has_route("/users/:userId") && !statement.has_route("/users"));
    }
}
