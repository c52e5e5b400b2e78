//! Solves the assignment problem: given a weight for each pair of a row and a column, it chooses
//! the pairs whose total weight is greatest.
//!
//! This is the Hungarian method. Each row and each column has a price, and a row's price plus a
//! column's is never less than their weight. A pair is *tight* if the two are equal. An assignment
//! that uses only tight pairs is the best one. So the solver matches as many rows as it can through
//! tight pairs, changes the prices to make more pairs tight, and repeats.
//!
//! It changes the prices for all unmatched rows at once. Scores have few distinct weights, so a few
//! rounds are then enough even for thousands of rows.
//!
//! Weights are costly, so it asks for few. It reads a row only when a search reaches it, and makes
//! do with an upper bound until it wants to use a pair. Prices that cover a bound also cover the
//! true weight, so the result is still the best.

use super::effort::{Effort, PastLimit, check_pairs};

/// A weight for each pair of a row and a column. None is negative.
pub(super) trait Weights {
    fn weight(&self, row: usize, column: usize, effort: &mut Effort) -> Result<i64, PastLimit>;

    fn bounds(&self, row: usize, effort: &mut Effort) -> Result<Bounds, PastLimit>;
}

/// For each column, a number that its weight in one row does not exceed.
pub(super) struct Bounds {
    weights: Vec<i64>,
    /// For each column, whether the bound is known to be the weight itself.
    is_exact: Vec<bool>,
}

impl Bounds {
    pub fn exact(weights: Vec<i64>) -> Self {
        Self { is_exact: vec![true; weights.len()], weights }
    }

    pub fn at_most(weights: Vec<i64>) -> Self {
        Self { is_exact: vec![false; weights.len()], weights }
    }
}

/// The column that a row is given, and the weight of that pair.
#[derive(Clone, Copy)]
pub(super) struct Assigned {
    pub column: usize,
    pub weight: i64,
}

/// Gives each row a column, so that the total weight is greatest. Where all weights are equal, rows
/// and columns are paired in order.
///
/// `head_start` has an entry for each row, and there must be at least as many `columns`. An entry
/// may name a column that no other entry names, if no column weighs more in that row.
pub(super) fn best_assignment(
    weights: &dyn Weights,
    head_start: &[Option<Assigned>],
    columns: usize,
    effort: &mut Effort,
) -> Result<Vec<Assigned>, PastLimit> {
    let open_rows = head_start.iter().filter(|start| start.is_none()).count();
    check_pairs(open_rows, columns)?;

    let rows = head_start.len();
    let mut solver = Solver {
        weights,
        effort,
        rows: std::iter::repeat_with(Row::default).take(rows).collect(),
        kept_rows: 0,
        column_prices: vec![0; columns],
        row_of_column: vec![None; columns],
    };
    solver.start(head_start)?;
    solver.solve()
}

struct Solver<'a> {
    weights: &'a dyn Weights,
    effort: &'a mut Effort,
    rows: Vec<Row>,
    /// How many rows hold their bounds.
    kept_rows: usize,
    column_prices: Vec<i64>,
    row_of_column: Vec<Option<usize>>,
}

#[derive(Default)]
struct Row {
    price: i64,
    column: Option<usize>,
    /// Kept from the time that they are first needed.
    bounds: Option<Bounds>,
    /// The columns whose bounds were tight when a search first came here at the current prices.
    tight: Option<Vec<usize>>,
}

/// The rows and columns that one round of searches has reached.
struct Reached {
    rows: Vec<usize>,
    /// For each column, the row from which it was reached.
    column_from: Vec<Option<usize>>,
}

impl Solver<'_> {
    /// Prices each row at its greatest weight, and gives it such a column if one is free.
    fn start(&mut self, head_start: &[Option<Assigned>]) -> Result<(), PastLimit> {
        for (row, start) in head_start.iter().enumerate() {
            if let Some(start) = start {
                self.rows[row].price = start.weight;
                self.assign(row, start.column);
            }
        }

        for row in (0..head_start.len()).filter(|row| head_start[*row].is_none()) {
            self.rows[row].price = self.greatest_weight(row)?;
            let tight = self.take_tight_columns(row)?;
            if let Some(column) = self.free_column(row, &tight)? {
                self.assign(row, column);
                // Most such rows are never looked at again.
                self.rows[row].bounds = None;
                self.kept_rows -= 1;
            }
        }
        Ok(())
    }

    fn solve(mut self) -> Result<Vec<Assigned>, PastLimit> {
        while self.rows.iter().any(|row| row.column.is_none()) {
            if let Some(reached) = self.match_tight_pairs()? {
                self.change_prices(&reached)?;
            }
        }

        let assigned = self.rows.iter().filter_map(|row| {
            let column = row.column?;
            Some(Assigned { column, weight: row.price + self.column_prices[column] })
        });
        Ok(assigned.collect())
    }

    /// Searches once from each unmatched row. If none finds a column, gives all that they reached.
    fn match_tight_pairs(&mut self) -> Result<Option<Reached>, PastLimit> {
        let columns = self.column_prices.len();
        self.effort.spend(columns)?;
        let mut reached = Reached { rows: Vec::new(), column_from: vec![None; columns] };
        let mut has_grown = false;

        for row in 0..self.rows.len() {
            if self.rows[row].column.is_none()
                && let Some(column) = self.search(row, &mut reached)?
            {
                self.rematch_along_path(column, &reached);
                has_grown = true;
            }
        }
        Ok(if has_grown { None } else { Some(reached) })
    }

    /// Searches from an unmatched row for an unmatched column. A column that is taken leads on to
    /// the row that has it, since that row might move to another.
    fn search(&mut self, start: usize, reached: &mut Reached) -> Result<Option<usize>, PastLimit> {
        reached.rows.push(start);
        let mut path = vec![start];

        while let Some(&row) = path.last() {
            let Some(column) = self.next_column(row, reached)? else {
                path.pop();
                continue;
            };
            reached.column_from[column] = Some(row);

            let Some(owner) = self.row_of_column[column] else {
                return Ok(Some(column));
            };
            reached.rows.push(owner);
            path.push(owner);
        }
        Ok(None)
    }

    /// A tight column: a free one if there is one, and else one that no search has reached.
    fn next_column(&mut self, row: usize, reached: &Reached) -> Result<Option<usize>, PastLimit> {
        let tight = self.take_tight_columns(row)?;
        self.effort.spend(tight.len())?;

        let mut next = self.free_column(row, &tight)?;
        if next.is_none() {
            for &column in &tight {
                if reached.column_from[column].is_none() && self.is_tight(row, column)? {
                    next = Some(column);
                    break;
                }
            }
        }
        self.rows[row].tight = Some(tight);
        Ok(next)
    }

    fn free_column(&mut self, row: usize, among: &[usize]) -> Result<Option<usize>, PastLimit> {
        for &column in among {
            if self.row_of_column[column].is_none() && self.is_tight(row, column)? {
                return Ok(Some(column));
            }
        }
        Ok(None)
    }

    /// Goes back from a free column to the search's start, and gives each row its next column.
    fn rematch_along_path(&mut self, free_column: usize, reached: &Reached) {
        let mut next = Some(free_column);
        while let Some(column) = next
            && let Some(row) = reached.column_from[column]
        {
            next = self.rows[row].column;
            self.assign(row, column);
        }
    }

    fn assign(&mut self, row: usize, column: usize) {
        self.rows[row].column = Some(column);
        self.row_of_column[column] = Some(row);
    }

    /// Makes the bound of at least one reached row and unreached column tight. Pairs that are
    /// matched stay tight.
    fn change_prices(&mut self, reached: &Reached) -> Result<(), PastLimit> {
        let unreached: Vec<usize> = (0..self.column_prices.len())
            .filter(|column| reached.column_from[*column].is_none())
            .collect();
        self.effort.spend(reached.rows.len() * unreached.len())?;

        let mut least_slack = i64::MAX;
        for &row in &reached.rows {
            let row = &self.rows[row];
            let bounds = row.bounds.as_ref().expect("a search reads each row that it reaches");
            for &column in &unreached {
                let slack = row.price + self.column_prices[column] - bounds.weights[column];
                least_slack = least_slack.min(slack);
            }
        }

        for &row in &reached.rows {
            self.rows[row].price -= least_slack;
        }
        for (price, from) in self.column_prices.iter_mut().zip(&reached.column_from) {
            if from.is_some() {
                *price += least_slack;
            }
        }
        for row in &mut self.rows {
            row.tight = None;
        }
        Ok(())
    }
}

/// Reading weights.
impl Solver<'_> {
    /// Makes sure that the row holds its bounds.
    fn read_row(&mut self, row: usize) -> Result<(), PastLimit> {
        if self.rows[row].bounds.is_none() {
            self.kept_rows += 1;
            check_pairs(self.kept_rows, self.column_prices.len())?;
            self.rows[row].bounds = Some(self.weights.bounds(row, self.effort)?);
        }
        Ok(())
    }

    fn bounds(&self, row: usize) -> &[i64] {
        &self.rows[row].bounds.as_ref().expect("the row has been read").weights
    }

    /// The true weight of a pair, which takes the place of its bound.
    fn weight(&mut self, row: usize, column: usize) -> Result<i64, PastLimit> {
        let bounds = self.rows[row].bounds.as_mut().expect("the row has been read");
        if !bounds.is_exact[column] {
            bounds.weights[column] = self.weights.weight(row, column, self.effort)?;
            bounds.is_exact[column] = true;
        }
        Ok(bounds.weights[column])
    }

    fn is_tight(&mut self, row: usize, column: usize) -> Result<bool, PastLimit> {
        Ok(self.weight(row, column)? == self.rows[row].price + self.column_prices[column])
    }

    fn greatest_weight(&mut self, row: usize) -> Result<i64, PastLimit> {
        self.read_row(row)?;

        // The column with the greatest bound goes first, since it rules out the most others.
        let bounds = self.bounds(row);
        let mut likeliest = 0;
        for (column, bound) in bounds.iter().enumerate() {
            if *bound > bounds[likeliest] {
                likeliest = column;
            }
        }

        let mut greatest = self.weight(row, likeliest)?;
        if self.bounds(row).iter().all(|bound| *bound <= greatest) {
            return Ok(greatest);
        }
        for column in 0..self.column_prices.len() {
            if self.bounds(row)[column] > greatest {
                greatest = greatest.max(self.weight(row, column)?);
            }
        }
        Ok(greatest)
    }

    /// The columns that may be tight. The row no longer holds them.
    fn take_tight_columns(&mut self, row: usize) -> Result<Vec<usize>, PastLimit> {
        if let Some(tight) = self.rows[row].tight.take() {
            return Ok(tight);
        }
        self.read_row(row)?;
        self.effort.spend(self.column_prices.len())?;

        let row_price = self.rows[row].price;
        let column_prices = self.column_prices.as_slice();
        let mut tight = Vec::new();
        for (column, bound) in self.bounds(row).iter().enumerate() {
            // With a head start, a row's price covers its weights but perhaps not their bounds.
            if *bound >= row_price + column_prices[column] {
                tight.push(column);
            }
        }
        Ok(tight)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    /// Weights whose bounds are too high by `excess`.
    struct Table {
        rows: Vec<Vec<i64>>,
        excess: Vec<i64>,
    }

    impl Weights for Table {
        fn weight(&self, row: usize, column: usize, _: &mut Effort) -> Result<i64, PastLimit> {
            Ok(self.rows[row][column])
        }

        fn bounds(&self, row: usize, _: &mut Effort) -> Result<Bounds, PastLimit> {
            let bounds = self.rows[row].iter().zip(&self.excess);
            Ok(Bounds::at_most(bounds.map(|(weight, excess)| weight + excess).collect()))
        }
    }

    /// The best total, found by trying every assignment.
    fn best_by_trial(rows: &[Vec<i64>], taken: &mut [bool]) -> i64 {
        let Some((row, others)) = rows.split_first() else {
            return 0;
        };
        let mut best = 0;
        for column in 0..taken.len() {
            if !taken[column] {
                taken[column] = true;
                best = best.max(row[column] + best_by_trial(others, taken));
                taken[column] = false;
            }
        }
        best
    }

    #[test]
    fn no_other_assignment_weighs_more() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let columns = rng.usize(..7);
            let row_count = rng.usize(..=columns);
            let limit = rng.i64(1..30);
            let mut random_row = || Vec::from_iter((0..columns).map(|_| rng.i64(0..limit)));
            let excess = random_row();
            let table = Table { rows: (0..row_count).map(|_| random_row()).collect(), excess };

            let mut head_start = vec![None; row_count];
            for (row, weights) in table.rows.iter().enumerate() {
                if weights.iter().all(|weight| *weight <= weights[row]) {
                    head_start[row] = Some(Assigned { column: row, weight: weights[row] });
                }
            }

            let assigned =
                best_assignment(&table, &head_start, columns, &mut Effort::default()).unwrap();
            let distinct: BTreeSet<_> = assigned.iter().map(|pair| pair.column).collect();
            assert_eq!([assigned.len(), distinct.len()], [row_count; 2]);
            for (pair, weights) in assigned.iter().zip(&table.rows) {
                assert_eq!(pair.weight, weights[pair.column]);
            }

            let total: i64 = assigned.iter().map(|pair| pair.weight).sum();
            let best = best_by_trial(&table.rows, &mut vec![false; columns]);
            assert_eq!(total, best, "{:?}", table.rows);
        }
    }

    #[test]
    fn equal_weights_are_paired_in_order() {
        let table = Table { rows: vec![vec![0; 4]; 3], excess: vec![0; 4] };
        let assigned = best_assignment(&table, &[None; 3], 4, &mut Effort::default()).unwrap();
        assert_eq!(Vec::from_iter(assigned.iter().map(|pair| pair.column)), [0, 1, 2]);
    }
}
