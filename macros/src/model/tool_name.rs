//! The name that a type has as a tool.

use proc_macro2::Ident;
use syn::LitStr;
use syn::ext::IdentExt;

use crate::{Derive, Errors};

const RULE: &str = "a tool name is 1 to 64 of the characters A-Z, a-z, 0-9, `_` and `-`";

pub fn choose(
    ident: &Ident,
    given: Option<&LitStr>,
    derive: Derive,
    errors: &mut Errors,
) -> String {
    let name = given.map_or_else(|| snake_case(&ident.unraw().to_string()), LitStr::value);
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    if (1..=64).contains(&name.len()) && name.bytes().all(allowed) {
        return name;
    }
    match given {
        Some(given) => errors.at(given.span(), RULE),
        None if derive == Derive::DeepSeekTool => errors.at(
            ident.span(),
            format!("{RULE}, and `{name}` is not; choose one with `#[deepseek(name = \"..\")]`"),
        ),
        // Such a type is a tool only in `Mode::Tool` or `ask`, where any name serves.
        None => {}
    }
    "answer".to_owned()
}

fn snake_case(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let mut snake = String::new();
    for (index, letter) in letters.iter().enumerate() {
        if letter.is_uppercase() && index > 0 && !snake.ends_with('_') {
            let starts_word = letters.get(index + 1).is_some_and(|next| next.is_lowercase());
            if starts_word || !letters[index - 1].is_uppercase() {
                snake.push('_');
            }
        }
        snake.extend(letter.to_lowercase());
    }
    snake
}

#[cfg(test)]
mod tests {
    #[test]
    fn words_are_split_around_acronyms_and_digits() {
        let names = ["GetWeather", "HTTPRequest", "ParseURL", "Utf8Text", "Save_Order", "A"];
        let snake = ["get_weather", "http_request", "parse_url", "utf8_text", "save_order", "a"];
        assert_eq!(names.map(super::snake_case), snake);
    }
}
