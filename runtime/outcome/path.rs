//! The place of a value inside an answer. It is data, and becomes text only to be shown.

use std::fmt;
use std::sync::Arc;

/// One step from a value to a part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Segment<'a> {
    /// To the value of this key.
    Key(&'a str),
    /// To the item at this index.
    Index(usize),
}

/// How a [`Path`] stores a [`Segment`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Stored {
    Key(Box<str>),
    Index(usize),
}

impl Stored {
    fn of(segment: Segment) -> Self {
        match segment {
            Segment::Key(key) => Self::Key(key.into()),
            Segment::Index(index) => Self::Index(index),
        }
    }

    fn segment(&self) -> Segment<'_> {
        match self {
            Self::Key(key) => Segment::Key(key),
            Self::Index(index) => Segment::Index(*index),
        }
    }
}

/// The steps from the root of an answer to a value. The root's wrapper counts as a step.
///
/// In sorted order, a path comes right before all those inside it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Path {
    steps: Arc<[Stored]>,
}

impl Path {
    /// The path that `segments` lead along.
    pub fn new<'a>(segments: impl IntoIterator<Item = Segment<'a>>) -> Self {
        Self::along(&mut segments.into_iter())
    }

    fn along(segments: &mut dyn Iterator<Item = Segment>) -> Self {
        Self { steps: segments.map(Stored::of).collect() }
    }

    /// The path from the enclosing value, from which `segment` leads to this one's root.
    pub(crate) fn under(&self, segment: Segment) -> Self {
        Self::new([segment].into_iter().chain(self.segments()))
    }

    /// Whether it has no steps.
    pub fn is_root(&self) -> bool {
        self.steps.is_empty()
    }

    /// Its steps, from the root.
    pub fn segments(&self) -> impl DoubleEndedIterator<Item = Segment<'_>> {
        self.steps.iter().map(Stored::segment)
    }

    /// The path one step further in.
    pub fn child(&self, segment: Segment) -> Self {
        Self::new(self.segments().chain([segment]))
    }

    /// The enclosing value, and the step from there to here. The root has neither.
    pub fn split_last(&self) -> Option<(Self, Segment<'_>)> {
        let last = self.steps.last()?;
        Some((self.first_steps(self.steps.len() - 1), last.segment()))
    }

    /// This path, and then each one around it, out to the root.
    pub fn outwards(&self) -> impl Iterator<Item = Self> {
        (0..=self.steps.len()).rev().map(|count| self.first_steps(count))
    }

    fn first_steps(&self, count: usize) -> Self {
        Self::new(self.segments().take(count))
    }

    /// Whether this is `outer`, or lies inside it.
    pub fn is_within(&self, outer: &Self) -> bool {
        self.steps.starts_with(&outer.steps)
    }

    /// The steps that lead here from `outer`, which this is within.
    pub fn relative_to(&self, outer: &Self) -> Self {
        let inner = self.steps.strip_prefix(&outer.steps[..]).unwrap_or_default();
        Self::new(inner.iter().map(Stored::segment))
    }

    /// Whether its last step is an index.
    pub fn is_list_item(&self) -> bool {
        matches!(self.steps.last(), Some(Stored::Index(_)))
    }
}

/// Writes a path such as `lines[2].quantity`. The root's is empty.
impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, segment) in self.segments().enumerate() {
            match segment {
                Segment::Key(key) if position == 0 => f.write_str(key)?,
                Segment::Key(key) => write!(f, ".{key}")?,
                Segment::Index(index) => write!(f, "[{index}]")?,
            }
        }
        Ok(())
    }
}

/// The text of the path that `segments` make.
pub(crate) fn path<'a>(segments: impl IntoIterator<Item = Segment<'a>>) -> String {
    Path::new(segments).to_string()
}

#[cfg(test)]
mod tests {
    use super::Path;
    use super::Segment::{Index, Key};

    #[test]
    fn keys_are_joined_by_dots_and_indexes_are_in_brackets() {
        let path = Path::new([Key("lines"), Index(2), Key("quantity")]);
        assert_eq!(path.to_string(), "lines[2].quantity");
    }

    #[test]
    fn a_path_may_start_with_an_index() {
        assert_eq!(Path::new([Index(0), Index(1), Key("name")]).to_string(), "[0][1].name");
    }

    #[test]
    fn the_path_of_the_value_itself_is_empty() {
        assert_eq!(Path::default().to_string(), "");
    }
}
