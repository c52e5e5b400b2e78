//! A `Vec` of fixed capacity, for const code.

pub(crate) struct Stack<T, const CAPACITY: usize> {
    items: [T; CAPACITY],
    len: usize,
}

impl<T: Copy, const CAPACITY: usize> Stack<T, CAPACITY> {
    /// An empty stack. `filler` occupies the unused places and is never read.
    pub(crate) const fn new(filler: T) -> Self {
        Self { items: [filler; CAPACITY], len: 0 }
    }

    pub(crate) const fn len(&self) -> usize {
        self.len
    }

    pub(crate) const fn is_full(&self) -> bool {
        self.len == CAPACITY
    }

    pub(crate) const fn as_slice(&self) -> &[T] {
        self.items.split_at(self.len).0
    }

    /// Adds `item`, or fails the compilation with the message `when_full`.
    pub(crate) const fn push(&mut self, item: T, when_full: &str) {
        if self.len == CAPACITY {
            panic!("{}", when_full);
        }
        self.items[self.len] = item;
        self.len += 1;
    }

    pub(crate) const fn pop(&mut self) -> Option<T> {
        if self.len == 0 {
            return None;
        }
        self.len -= 1;
        Some(self.items[self.len])
    }

    pub(crate) const fn clear(&mut self) {
        self.len = 0;
    }
}
