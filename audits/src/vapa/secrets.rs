//! Finding credentials, and keeping them out of everything that is printed or stored.

use std::sync::LazyLock;

use regex::Regex;

const MASK: &str = "(secret)";

pub(super) struct Secret<'t> {
    pub(super) kind: &'static str,
    pub(super) value: &'t str,
    /// Its issuer's format identifies it; otherwise only the name beside it does.
    pub(super) is_certain: bool,
}

/// The first group of each pattern is the secret.
static FORMATS: LazyLock<Vec<(&str, bool, Regex)>> = LazyLock::new(|| {
    let formats = [
        ("an AWS access key", true, r"\b((?:AKIA|ASIA)[0-9A-Z]{16})"),
        ("an AWS secret key", true, r#"(?i:aws_?secret_?access_?key)["'\s]*[:=]["'\s]*([\w/+]{40})"#),
        ("a GitHub token", true, r"\b(gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{22,})"),
        ("a GitLab or npm token", true, r"\b(glpat-[\w-]{20,}|npm_[A-Za-z0-9]{36})"),
        ("a Slack token", true, r"\b(xox[abprs]-[\w-]{10,})"),
        ("a Google API key", true, r"\b(AIza[\w-]{35})"),
        ("an API key", true, r"\b([sr]k_live_\w{16,}|sk-(?:[a-z0-9]+-){0,2}[A-Za-z0-9_]{20}[\w-]*)"),
        ("a private key", true, r"(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----[\w+/=\s\\]*)"),
        ("a signed token", false, r"\b(eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,})"),
        ("a password in an address", false, r"://[\w.%-]*:([\w!%+.~-]{6,})@"),
        ("a bearer token", false, r"(?i)\bbearer ([\w.+/=-]{20,})"),
        (
            "a credential",
            false,
            r#"(?i)(?:password|passwd|secret|token|api[_-]?key|access[_-]?key|private[_-]?key|secret[_-]?key)(?:\\?["'])?(?:\s*(?::=|[:=])\s*\\?["']|=|: )([\w+/=!@#%^&*~-]{10,})(?:[\s"'`\\,;]|$)"#,
        ),
    ];
    // ASCII classes keep the patterns small and fast.
    let compile = |pattern: &str| Regex::new(&format!("(?-u){pattern}")).expect("a valid pattern");
    formats.into_iter().map(|(kind, is_certain, pattern)| (kind, is_certain, compile(pattern))).collect()
});

fn looks_real(value: &str) -> bool {
    const STAND_INS: [&str; 10] =
        ["example", "changeme", "your", "xxxx", "****", "dummy", "placeholder", "redacted", "fake", "test"];
    let lower = value.to_ascii_lowercase();
    let is_constant_name = value.contains('_') && !value.contains(|it: char| it.is_ascii_lowercase());
    value.contains(|it: char| it.is_ascii_digit())
        && value.contains(|it: char| it.is_ascii_alphabetic())
        && !is_constant_name
        && (!STAND_INS.iter().any(|word| lower.contains(word)) || has_random_part(value))
}

/// A key for a test environment says "test" and is real all the same.
fn has_random_part(value: &str) -> bool {
    const SHORTEST: usize = 20;
    let kinds = [char::is_ascii_digit, char::is_ascii_lowercase, char::is_ascii_uppercase];
    value
        .split(['_', '-'])
        .any(|part| part.len() >= SHORTEST && kinds.iter().all(|is_of_kind| part.chars().any(|it| is_of_kind(&it))))
}

pub(super) fn find(text: &str) -> impl Iterator<Item = Secret<'_>> {
    FORMATS.iter().flat_map(move |&(kind, is_certain, ref pattern)| {
        let values = pattern.captures_iter(text).filter_map(|found| Some(found.get(1)?.as_str()));
        let real = values.filter(move |value| if is_certain { !value.contains("xxxxxx") } else { looks_real(value) });
        real.map(move |value| Secret { kind, value, is_certain })
    })
}

pub(super) fn masked(text: &str) -> String {
    find(text).fold(text.to_owned(), |text, secret| text.replace(secret.value.trim_end(), MASK))
}

/// Also masks values found elsewhere, which a message may quote cut short or without the name that gave them away.
pub(super) fn masked_knowing(text: &str, known: &[String]) -> String {
    const TELLING_LENGTH: usize = 6;
    known.iter().fold(masked(text), |text, value| {
        let start =
            (TELLING_LENGTH..value.len()).rev().map(|end| format!("{}…", &value[..end])).find(|it| text.contains(it));
        start.map_or(text.clone(), |start| text.replace(&start, MASK)).replace(value, MASK)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masks_credentials_and_leaves_code_and_placeholders() {
        let value = ["q7Lm2", "Zp9Rt4Vb"].concat();
        assert_eq!(masked(&format!("DB_PASSWORD={value}\n")), "DB_PASSWORD=(secret)\n");
        assert_eq!(masked(&format!("pg://app:{value}@db")), "pg://app:(secret)@db");
        for innocent in [
            "token = read_token2(path)",
            "api_key: 'your-key-here-123'",
            "password=os.environ['P1']",
            "task-runner-for-the-whole-project",
        ] {
            assert_eq!(masked(innocent), innocent);
        }
        assert_eq!(masked_knowing(&format!("`f({}…`", &value[..9]), &[value]), "`f((secret)`");
    }
}
