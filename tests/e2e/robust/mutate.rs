//! Random damage to a file.

use fastrand::Rng;

/// Syntax of the formats that auditscan reads and writes, and characters that break careless slicing.
pub(super) const TOKENS: &[&str] = &[
    "\n",
    "\r\n",
    "\r",
    "\t",
    " ",
    "\u{a0}",
    "\u{2028}",
    "\u{202e}",
    "\u{feff}",
    "é",
    "İ",
    "ß",
    "😀",
    "—",
    "✅",
    "\u{301}",
    "\u{1b}]0;x\u{7}",
    "\\u001b]0;x\\u0007",
    "\"",
    "'",
    "`",
    "```",
    "\\",
    "|",
    "||",
    "|---|",
    "#",
    "## ",
    "### ",
    "---",
    "- ",
    "- [x] ",
    "> ",
    "**",
    "*",
    "&a ",
    "*a",
    ":",
    ": ",
    "::",
    ",",
    ".",
    "..",
    "../",
    "/",
    "=",
    ";",
    "&&",
    "%",
    "%0A",
    "$",
    "${",
    "$$$",
    "@",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "{0}",
    "[a](1)",
    "[]",
    "{}",
    "\"\"",
    "<",
    ">",
    "<!--",
    "-->",
    "<script>",
    "</pre>",
    "/*",
    "*/",
    "//",
    "null",
    "true",
    "0",
    "-1",
    "1e999",
    "4294967295",
    "18446744073709551615",
    "99999999999999999999999",
    "9999-12-31",
];

pub(super) fn token(random: &mut Rng) -> &'static str {
    TOKENS[random.usize(..TOKENS.len())]
}

/// Most results are still text, since anything else is refused before a parser sees it.
pub(super) fn damaged(original: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut text = String::from_utf8_lossy(original).into_owned();
    for _ in 0..1 << random.u8(..3) {
        edit(&mut text, random);
    }
    let mut bytes = text.into_bytes();
    if random.u8(..20) == 0 {
        let at = random.usize(..=bytes.len());
        bytes.splice(at..at, (0..random.u8(1..40)).map(|_| random.u8(..)).collect::<Vec<_>>());
    }
    bytes
}

fn edit(text: &mut String, random: &mut Rng) {
    let [at, other] = [(); 2].map(|()| text.floor_char_boundary(random.usize(..=text.len())));
    let around = |at: usize, ends: &dyn Fn(char) -> bool| {
        text[..at].trim_end_matches(|c| !ends(c)).len()..text[at..].find(ends).map_or(text.len(), |length| at + length)
    };
    let (line, word) = (|at| around(at, &|c| c == '\n'), |at| around(at, &|c| !c.is_alphanumeric()));
    let value = around(at, &|c| "\n\"'`|:=,[]{}".contains(c));
    let (range, new) = match random.u8(..14) {
        0..=2 => (at..at, token(random).to_owned()),
        3 | 4 => (word(at), token(random).to_owned()),
        5 => (word(at), text[word(other)].to_owned()),
        6 => (value, token(random).to_owned()),
        7 => (value, String::new()),
        8 => (line(at), String::new()),
        9 => (line(at).start..line(at).start, format!("{}\n", &text[line(other)])),
        10 => (at..line(at).end, String::new()),
        11 => (at..text.floor_char_boundary(at + random.usize(1..8)), String::new()),
        12 => (at..text.len(), String::new()),
        _ => (at..at, token(random).repeat(1 << random.u8(..12))),
    };
    text.replace_range(range, &new);
}
