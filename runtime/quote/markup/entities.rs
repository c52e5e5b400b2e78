//! Decodes the HTML entities that are left in text taken from web pages, such as `&amp;`.

/// The longest entity that is looked for, in bytes.
const MAX_LEN: usize = 12;

/// The names in common use. Letters with an accent are built from [`ACCENTS`].
const NAMES: [(&str, char); 66] = [
    ("amp", '&'),
    ("AMP", '&'),
    ("lt", '<'),
    ("gt", '>'),
    ("quot", '"'),
    ("apos", '\''),
    ("nbsp", '\u{a0}'),
    ("ensp", '\u{2002}'),
    ("emsp", '\u{2003}'),
    ("thinsp", '\u{2009}'),
    ("shy", '\u{ad}'),
    ("zwj", '\u{200d}'),
    ("zwnj", '\u{200c}'),
    ("lrm", '\u{200e}'),
    ("rlm", '\u{200f}'),
    ("ndash", '–'),
    ("mdash", '—'),
    ("minus", '−'),
    ("lsquo", '‘'),
    ("rsquo", '’'),
    ("sbquo", '‚'),
    ("ldquo", '“'),
    ("rdquo", '”'),
    ("bdquo", '„'),
    ("laquo", '«'),
    ("raquo", '»'),
    ("hellip", '…'),
    ("bull", '•'),
    ("middot", '·'),
    ("sect", '§'),
    ("para", '¶'),
    ("dagger", '†'),
    ("copy", '©'),
    ("reg", '®'),
    ("trade", '™'),
    ("euro", '€'),
    ("pound", '£'),
    ("yen", '¥'),
    ("cent", '¢'),
    ("dollar", '$'),
    ("deg", '°'),
    ("micro", 'µ'),
    ("permil", '‰'),
    ("plusmn", '±'),
    ("times", '×'),
    ("divide", '÷'),
    ("le", '≤'),
    ("ge", '≥'),
    ("ne", '≠'),
    ("frac14", '¼'),
    ("frac12", '½'),
    ("frac34", '¾'),
    ("sup1", '¹'),
    ("sup2", '²'),
    ("sup3", '³'),
    ("rarr", '→'),
    ("szlig", 'ß'),
    ("aelig", 'æ'),
    ("AElig", 'Æ'),
    ("oelig", 'œ'),
    ("oslash", 'ø'),
    ("Oslash", 'Ø'),
    ("alpha", 'α'),
    ("beta", 'β'),
    ("gamma", 'γ'),
    ("mu", 'μ'),
];

/// The names that follow a letter, as in `&eacute;`, each with its combining mark.
const ACCENTS: [(&str, char); 8] = [
    ("grave", '\u{300}'),
    ("acute", '\u{301}'),
    ("circ", '\u{302}'),
    ("tilde", '\u{303}'),
    ("uml", '\u{308}'),
    ("ring", '\u{30a}'),
    ("caron", '\u{30c}'),
    ("cedil", '\u{327}'),
];

/// An entity that was read.
pub(super) struct Entity {
    pub ch: char,
    /// Its bytes, from the `&` to the `;`.
    pub len: usize,
}

/// The entity that `text` starts with, if it starts with one that is known.
pub(super) fn entity_at(text: &str) -> Option<Entity> {
    let semicolon = text.bytes().take(MAX_LEN).position(|byte| byte == b';')?;
    let name = text[..semicolon].strip_prefix('&')?;
    let ch = match name.strip_prefix('#') {
        Some(number) => numbered(number)?,
        None => named(name)?,
    };
    Some(Entity { ch, len: semicolon + 1 })
}

fn numbered(number: &str) -> Option<char> {
    let code = match number.strip_prefix(['x', 'X']) {
        Some(hex) => u32::from_str_radix(hex, 16).ok()?,
        None => number.parse().ok()?,
    };
    char::from_u32(code)
}

fn named(name: &str) -> Option<char> {
    if let Some((_, ch)) = NAMES.iter().find(|(known, _)| *known == name) {
        return Some(*ch);
    }
    let mut chars = name.chars();
    let letter = chars.next()?;
    let (_, accent) = ACCENTS.iter().find(|(known, _)| *known == chars.as_str())?;
    unicode_normalization::char::compose(letter, *accent)
}
