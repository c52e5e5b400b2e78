//! Chooses the name that a type has as a tool: the given one, or else its own in snake case.

use proc_macro2::Ident;
use syn::LitStr;
use syn::ext::IdentExt;

use super::container::Derive;
use crate::errors::Errors;

/// The longest name that DeepSeek accepts.
const MAX_LEN: usize = 64;
const NAME_RULE: &str = "a tool name is 1 to 64 of the characters A-Z, a-z, 0-9, `_` and `-`";

/// The name of a type whose own name is not valid.
const FALLBACK: &str = "answer";

pub fn choose(
    ident: &Ident,
    given: Option<&LitStr>,
    derive: Derive,
    errors: &mut Errors,
) -> String {
    let name = match given {
        Some(given) => given.value(),
        None => snake_case(&ident.unraw().to_string()),
    };
    if is_valid(&name) {
        return name;
    }

    // A type with another derive is a tool only in `Mode::Tool` or `ask`, where any name serves.
    if let Some(given) = given {
        errors.at(given.span(), NAME_RULE);
    } else if derive == Derive::DeepSeekTool {
        let remedy = "choose one with `#[deepseek(name = \"..\")]`";
        errors.at(ident.span(), format!("{NAME_RULE}, and `{name}` is not; {remedy}"));
    }
    FALLBACK.to_owned()
}

fn is_valid(name: &str) -> bool {
    let is_allowed = |ch: char| ch.is_ascii_alphanumeric() || ch == '_' || ch == '-';
    (1..=MAX_LEN).contains(&name.len()) && name.chars().all(is_allowed)
}

fn snake_case(name: &str) -> String {
    let chars: Vec<char> = name.chars().collect();
    let mut snake = String::new();
    for (index, ch) in chars.iter().enumerate() {
        if starts_later_word(&chars, index) && !snake.ends_with('_') {
            snake.push('_');
        }
        snake.extend(ch.to_lowercase());
    }
    snake
}

/// True at the `W` of `GetWeather` and at the `R` of `HTTPRequest`.
fn starts_later_word(chars: &[char], index: usize) -> bool {
    if index == 0 || !chars[index].is_uppercase() {
        return false;
    }
    let follows_capital = chars[index - 1].is_uppercase();
    let precedes_lowercase = chars.get(index + 1).is_some_and(|next| next.is_lowercase());
    !follows_capital || precedes_lowercase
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
