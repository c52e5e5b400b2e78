//! A stable sort that is compiled once.
//!
//! The standard library's sort is compiled anew for each item type and each closure, at about 6 KB
//! a copy. This one sorts positions, and reaches the items through two callbacks.

use std::cmp::Ordering;

/// As [`slice::sort_by_key`].
pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    sort_by(items, |first, second| key(first).cmp(&key(second)));
}

/// As [`slice::sort_by`].
pub(crate) fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let order = sorted_order(items.len(), &|first, second| compare(&items[first], &items[second]));
    if let Some(order) = order {
        rearrange(order, &mut |first, second| items.swap(first, second));
    }
}

/// For each place in sorted order, the position of its item. `None` if nothing has to move.
#[inline(never)]
fn sorted_order(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Option<Vec<usize>> {
    if (1..len).all(|position| compare(position - 1, position).is_le()) {
        return None;
    }
    let mut order = Vec::from_iter(0..len);
    order.sort_by(|first, second| compare(*first, *second));
    Some(order)
}

/// Brings the items into `order`, one cycle of it at a time.
#[inline(never)]
fn rearrange(mut order: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..order.len() {
        let mut place = start;
        while order[place] != start {
            let next = order[place];
            swap(place, next);
            order[place] = place;
            place = next;
        }
        order[place] = place;
    }
}

#[cfg(test)]
mod tests {
    use super::sort_by_key;

    #[test]
    fn it_agrees_with_the_standard_stable_sort() {
        let mut random = fastrand::Rng::with_seed(1);
        for len in 0..200 {
            let mut ours = Vec::from_iter((0..len).map(|position| (random.u8(..8), position)));
            let mut standard = ours.clone();
            sort_by_key(&mut ours, |(key, _)| *key);
            standard.sort_by_key(|(key, _)| *key);
            assert_eq!(ours, standard);
        }
    }
}
