//! The handles that stand for JSON values. They mean something only to the tree that made them.
//!
//! The decoder passes a handle for every value of a reply, so handles are small and `Copy`.

use std::ops::Range;

/// One JSON value.
///
/// A node is a tag and at most one word, so that it is passed in two registers. That is why there
/// is no `Bool(bool)`: a payload of another size would force every node through memory.
///
/// Two nodes are equal if they point to the same place. To compare values, compare the texts
/// from `Tree::canonical`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// `null`
    Null,
    /// `false`
    False,
    /// `true`
    True,
    /// The digits of a number, as text.
    Number(ByteRange),
    /// The text of a string, with its escapes resolved.
    String(ByteRange),
    /// A string that serde is given as bytes. A `String` reads those, and most dates do not, so it
    /// gets past an untagged variant that would misread it.
    Bytes(ByteRange),
    /// A list, with the range of its items.
    Array(ByteRange),
    /// The members in the order written. A key may occur more than once.
    Object(ByteRange),
    /// A string that was found in the input. This is the index of its record in the tree.
    Quote(usize),
    /// A list of `{"key": .., "value": ..}` objects, which serde sees as a map.
    Entries(ByteRange),
    /// A string that holds JSON, which serde sees as the value of that JSON. Its two items are the
    /// string and the value.
    Embedded(ByteRange),
}

impl Node {
    /// The items, if the node is written as a JSON list.
    pub fn items(self) -> Option<ByteRange> {
        match self {
            Self::Array(items) | Self::Entries(items) => Some(items),
            _ => None,
        }
    }
}

/// One key of an object, with its value.
#[derive(Clone, Copy)]
pub struct Member {
    /// The text of its key.
    pub key: ByteRange,
    /// Its value.
    pub value: Node,
}

/// A run in one of a tree's stores: bytes of text, items of a list or members of an object.
///
/// The start is in the high 32 bits and the length is in the low 32, which keeps a [`Node`] to one
/// word of payload. The decoder's limits on the size of a reply and on JSON nested in strings keep
/// both far below 4 GiB.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ByteRange(u64);

impl ByteRange {
    #[inline]
    pub(super) fn new(start: usize, len: usize) -> Self {
        Self((start as u64) << u32::BITS | len as u64)
    }

    #[inline]
    pub(super) fn start(self) -> usize {
        (self.0 >> u32::BITS) as usize
    }

    /// How many bytes, items or members it has.
    #[inline]
    pub fn len(self) -> usize {
        self.0 as u32 as usize
    }

    /// Whether it has none.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub(super) fn range(self) -> Range<usize> {
        self.start()..self.start() + self.len()
    }

    /// The `len` bytes that begin `offset` bytes into this run.
    pub(crate) fn part(self, offset: usize, len: usize) -> Self {
        Self::new(self.start() + offset, len)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_is_two_words_with_or_without_an_option() {
        assert!(size_of::<Node>() <= 2 * size_of::<u64>());
        assert_eq!(size_of::<Option<Node>>(), size_of::<Node>());
    }

    #[test]
    fn a_large_start_and_length_do_not_disturb_each_other() {
        let run = ByteRange::new(0x7fff_fff1, 0x7fff_fff2);
        assert_eq!(run.start(), 0x7fff_fff1);
        assert_eq!(run.len(), 0x7fff_fff2);
    }

    #[test]
    fn a_part_counts_from_the_start_of_its_run() {
        assert_eq!(ByteRange::new(10, 8).part(2, 3).range(), 12..15);
    }
}
