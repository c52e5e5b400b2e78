//! The assignment problem, by the Hungarian method.

/// For each column its row, so that the sum of `likeness(row, column)` is the greatest possible.
pub(super) fn best_pairs(size: usize, likeness: impl Fn(usize, usize) -> i64) -> Vec<usize> {
    let cost: Vec<_> = (0..size * size).map(|cell| -likeness(cell / size, cell % size)).collect();
    // The extra column holds the row that is being placed.
    let mut row_of = vec![None; size + 1];
    let (mut row_price, mut column_price) = (vec![0; size], vec![0; size + 1]);
    for new in 0..size {
        row_of[size] = Some(new);
        let (mut slack, mut came_from) = (vec![i64::MAX; size], vec![size; size]);
        let (mut column, mut reached) = (size, vec![false; size + 1]);
        while let Some(row) = row_of[column] {
            reached[column] = true;
            let mut nearest = (i64::MAX, size);
            for other in (0..size).filter(|other| !reached[*other]) {
                let reduced = cost[row * size + other] - row_price[row] - column_price[other];
                if reduced < slack[other] {
                    (slack[other], came_from[other]) = (reduced, column);
                }
                nearest = nearest.min((slack[other], other));
            }
            for other in 0..=size {
                match row_of[other].filter(|_| reached[other]) {
                    Some(row) => {
                        row_price[row] += nearest.0;
                        column_price[other] -= nearest.0;
                    }
                    None => slack[other] -= nearest.0,
                }
            }
            column = nearest.1;
        }
        while column != size {
            row_of[column] = row_of[came_from[column]];
            column = came_from[column];
        }
    }
    row_of[..size].iter().flatten().copied().collect()
}
