//! Audited text in a Markdown report or a terminal: it must not become a heading, a link, HTML or a command.

use auditscan_engine::one_line;

pub(crate) fn as_code(text: &str) -> String {
    format!("`{}`", one_line(text).replace('`', "'"))
}

/// One line of Markdown that shows the text. Its code spans stay code spans.
pub(crate) fn as_text(text: &str) -> String {
    let line = one_line(text);
    let pieces: Vec<&str> = line.split('`').collect();
    let has_spans = pieces.len() % 2 == 1 && !line.contains("``");
    let piece = |(at, piece): (usize, &&str)| if at % 2 == 1 { format!("`{piece}`") } else { escaped(piece) };
    let mut text = if has_spans { pieces.iter().enumerate().map(piece).collect() } else { escaped(&line) };
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    if text.starts_with(['#', '-', '+', '='])
        || digits > 0 && [". ", ") "].iter().any(|it| text[digits..].starts_with(it))
    {
        text.insert(digits, '\\');
    }
    text
}

fn escaped(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        let is_inside_word =
            || text[..at].ends_with(char::is_alphanumeric) && text[at + 1..].starts_with(char::is_alphanumeric);
        match character {
            '<' => result.push_str("&lt;"),
            '>' => result.push_str("&gt;"),
            '&' if !text[at + 1..].starts_with(' ') => result.push_str("&amp;"),
            '_' if is_inside_word() => result.push('_'),
            '\\' | '`' | '*' | '_' | '[' | ']' | '~' => result.extend(['\\', character]),
            _ => result.push(character),
        }
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_is_shown_and_plain_text_is_left_alone() {
        assert_eq!(as_text("Use ROUND_HALF_UP in `a<b>`."), "Use ROUND_HALF_UP in `a<b>`.");
        assert_eq!(as_text("# A\n\n<img> [x](y) `"), "\\# A &lt;img&gt; \\[x\\](y) \\`");
        assert_eq!(as_text("1. red \u{1b}[31m"), "1\\. red \u{fffd}\\[31m");
    }
}
