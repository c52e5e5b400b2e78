//! Turns the steps from a value to one of its parts into the path that a message shows.

use std::fmt::Write;

/// One step from a value to a part of it.
#[derive(Clone, Copy)]
pub(crate) enum Segment<'a> {
    Key(&'a str),
    Index(usize),
}

/// Writes a path such as `lines[2].quantity`. The path of the value itself is empty.
pub(crate) fn path<'a>(segments: impl IntoIterator<Item = Segment<'a>>) -> String {
    let mut path = String::new();
    for segment in segments {
        match segment {
            Segment::Key(key) => {
                if !path.is_empty() {
                    path.push('.');
                }
                path.push_str(key);
            }
            Segment::Index(index) => {
                write!(path, "[{index}]").expect("writing to a `String` cannot fail");
            }
        }
    }
    path
}

#[cfg(test)]
mod tests {
    use super::Segment::{Index, Key};
    use super::path;

    #[test]
    fn keys_are_joined_by_dots_and_indexes_are_in_brackets() {
        assert_eq!(path([Key("lines"), Index(2), Key("quantity")]), "lines[2].quantity");
    }

    #[test]
    fn a_path_may_start_with_an_index() {
        assert_eq!(path([Index(0), Index(1), Key("name")]), "[0][1].name");
    }

    #[test]
    fn the_path_of_the_value_itself_is_empty() {
        assert_eq!(path([]), "");
    }
}
