//! The identifiers of WGSL text, by which a place in the linked text is found in its source.

/// Between the parts of a linked name. Users' names may not have it.
pub(super) const SEPARATOR: &str = "_0_";

/// Each of these ends a line comment in WGSL.
const LINE_BREAKS: [char; 7] = ['\n', '\u{b}', '\u{c}', '\r', '\u{85}', '\u{2028}', '\u{2029}'];

/// The text with spaces in place of its comments, so that offsets stay true.
pub(super) fn without_comments(text: &str) -> String {
    let (mut out, mut rest) = (String::new(), text);
    let (mut depth, mut in_line) = (0_usize, false);
    while let Some(letter) = rest.chars().next() {
        let (was_hidden, mut length) = (depth > 0, letter.len_utf8());
        match rest.as_bytes() {
            _ if LINE_BREAKS.contains(&letter) => in_line = false,
            [b'/', b'/', ..] if depth == 0 => in_line = true,
            [b'/', b'*', ..] if !in_line => (depth, length) = (depth + 1, 2),
            [b'*', b'/', ..] if depth > 0 => (depth, length) = (depth - 1, 2),
            _ => {}
        }
        match was_hidden || depth > 0 || in_line {
            true => out.extend(std::iter::repeat_n(' ', length)),
            false => out.push(letter),
        }
        rest = &rest[length..];
    }
    out
}

/// Beyond ASCII, code that parses has only blanks and the letters and marks of names.
fn is_in_word(letter: char) -> bool {
    match letter {
        '\u{200e}' | '\u{200f}' => false,
        _ if letter.is_ascii() => letter.is_ascii_alphanumeric() || letter == '_',
        _ => !letter.is_whitespace(),
    }
}

/// Each identifier and keyword, with its offset.
pub(super) fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let pieces = text.split(|it| !is_in_word(it));
    let words = pieces.filter(|it| it.starts_with(|first: char| !first.is_ascii_digit()));
    words.map(move |word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
}

/// A linked name as it was written.
pub(super) fn written(name: &str) -> &str {
    name.rsplit(SEPARATOR).next().unwrap_or(name)
}

/// A message with each linked name as it was written.
pub(super) fn as_written(message: &str) -> String {
    let (mut out, mut copied) = (String::new(), 0);
    for (at, word) in words(message) {
        out += &message[copied..at];
        out += written(word);
        copied = at + word.len();
    }
    out + &message[copied..]
}

/// The offset in `source` of the word at or before `offset` in `printed`, which is the same
/// declaration after linking.
pub(super) fn find_again(printed: &str, offset: usize, source: &str) -> Option<usize> {
    let named = || words(printed).filter(|(_, word)| !written(word).is_empty());
    let starts_here = named().find(|(at, _)| *at >= offset).filter(|(at, _)| {
        // Only brackets, signs and a linked prefix may lie before the word that is meant.
        words(&printed[offset..*at]).count() > 0
            || printed[offset..*at].chars().all(|it| "(-!&*@ \n".contains(it))
    });
    let (at, word) = starts_here.or_else(|| named().take_while(|(at, _)| *at < offset).last())?;
    let earlier = named().filter(|(other, it)| *other < at && written(it) == written(word)).count();
    words(source).filter(|(_, it)| *it == written(word)).nth(earlier).map(|(at, _)| at)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_nest_and_keep_their_length() {
        let text = "a /* b /* é */ c */ d // e /*\nf";
        let bare = without_comments(text);
        assert_eq!(bare.len(), text.len());
        assert_eq!(words(&bare).map(|it| it.1).collect::<Vec<_>>(), ["a", "d", "f"]);
    }

    #[test]
    fn comments_and_words_end_where_the_parser_ends_them() {
        let bare = without_comments("// a\rb\u{200e}c // d\u{2028}e\u{301}1 f\u{b7}g");
        let found: Vec<_> = words(&bare).map(|it| it.1).collect();
        assert_eq!(found, ["b", "c", "e\u{301}1", "f\u{b7}g"]);
    }

    #[test]
    fn a_word_is_found_by_how_often_it_came_before() {
        let (printed, source) = ("fn m_0_f() { m_0_g(); m_0_g(1.0); }", "fn f() {\ng();\ng(1.);}");
        assert_eq!(find_again(printed, 22, source), Some(14));
        assert_eq!(find_again(printed, 28, source), Some(14));
    }
}
