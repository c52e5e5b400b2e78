//! A box whose drop code is compiled once.
//!
//! The compiler writes the code that drops a type, and all that it holds, into each unit of code
//! generation that may drop one. For a large type that many modules pass around, these copies add up
//! to far more than the type's own methods. Dropping a [`Boxed`] is one call.

use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};

/// As a `Box<T>`.
pub struct Boxed<T>(ManuallyDrop<Option<Box<T>>>);

impl<T> Boxed<T> {
    /// Moves `value` to the heap.
    #[inline(never)]
    pub fn new(value: T) -> Self {
        Self(ManuallyDrop::new(Some(Box::new(value))))
    }

    /// Takes the value back.
    pub fn into_inner(mut self) -> T {
        *self.0.take().unwrap_or_else(|| is_gone())
    }
}

impl<T> Drop for Boxed<T> {
    #[inline(never)]
    fn drop(&mut self) {
        self.0.take();
    }
}

impl<T> Deref for Boxed<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_deref().unwrap_or_else(|| is_gone())
    }
}

impl<T> DerefMut for Boxed<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0.as_deref_mut().unwrap_or_else(|| is_gone())
    }
}

impl<T: Clone> Clone for Boxed<T> {
    #[inline(never)]
    fn clone(&self) -> Self {
        Self::new(T::clone(self))
    }
}

#[cold]
fn is_gone() -> ! {
    unreachable!("only `drop` and `into_inner` take the value")
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::Boxed;

    #[test]
    fn the_value_is_dropped_with_its_box_unless_it_was_taken_out() {
        let value = Rc::new(());
        let boxed = Boxed::new(Rc::clone(&value));
        let taken = boxed.clone().into_inner();
        assert_eq!(Rc::strong_count(&value), 3);

        drop(boxed);
        assert_eq!(Rc::strong_count(&taken), 2);
    }
}
