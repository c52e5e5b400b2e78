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

/// A weight for each pair of a row and a column.
pub(super) struct Weights {
    rows: usize,
    columns: usize,
    cells: Vec<i64>,
}

/// A row and the column that it was given.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub row: usize,
    pub column: usize,
}

impl Weights {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self { rows, columns, cells: vec![0; rows * columns] }
    }

    pub fn row(&self, row: usize) -> &[i64] {
        &self.cells[row * self.columns..][..self.columns]
    }

    pub fn row_mut(&mut self, row: usize) -> &mut [i64] {
        &mut self.cells[row * self.columns..][..self.columns]
    }

    /// The pairs of the greatest total weight. Every row is in one, or else every column is.
    /// Where all weights are equal, rows and columns are paired in order.
    pub fn best_assignment(&self) -> Vec<Cell> {
        if self.rows <= self.columns {
            return Solver::new(self).solve();
        }

        let transposed = self.transposed();
        let cells = Solver::new(&transposed).solve();
        cells.into_iter().map(|cell| Cell { row: cell.column, column: cell.row }).collect()
    }

    /// The total weight of the best assignment.
    pub fn best_total(&self) -> i64 {
        self.best_assignment().iter().map(|cell| self.row(cell.row)[cell.column]).sum()
    }

    fn transposed(&self) -> Self {
        let mut transposed = Self::zeros(self.columns, self.rows);
        for row in 0..self.rows {
            for (column, weight) in self.row(row).iter().enumerate() {
                transposed.cells[column * self.rows + row] = *weight;
            }
        }
        transposed
    }
}

/// Needs at least as many columns as rows.
struct Solver<'a> {
    weights: &'a Weights,
    row_prices: Vec<i64>,
    column_prices: Vec<i64>,
    column_of_row: Vec<Option<usize>>,
    row_of_column: Vec<Option<usize>>,
}

/// The rows and columns that one round of searches has reached.
struct Reached {
    rows: Vec<usize>,
    /// For each column, the row from which it was reached.
    column_from: Vec<Option<usize>>,
}

impl<'a> Solver<'a> {
    fn new(weights: &'a Weights) -> Self {
        let greatest_weight = |row| weights.row(row).iter().copied().max().unwrap_or(0);
        Self {
            weights,
            row_prices: (0..weights.rows).map(greatest_weight).collect(),
            column_prices: vec![0; weights.columns],
            column_of_row: vec![None; weights.rows],
            row_of_column: vec![None; weights.columns],
        }
    }

    fn solve(mut self) -> Vec<Cell> {
        loop {
            let reached = self.match_tight_pairs();
            if reached.rows.is_empty() {
                break;
            }
            self.change_prices(&reached);
        }

        let rows = self.column_of_row.iter().enumerate();
        rows.filter_map(|(row, column)| Some(Cell { row, column: (*column)? })).collect()
    }

    /// Matches as many rows as tight pairs allow. Gives all that the other rows can reach, which is
    /// nothing if no row is left.
    fn match_tight_pairs(&mut self) -> Reached {
        let tight: Vec<_> = (0..self.weights.rows).map(|row| self.tight_columns(row)).collect();
        loop {
            let mut reached =
                Reached { rows: Vec::new(), column_from: vec![None; self.weights.columns] };
            let mut has_grown = false;

            for row in 0..self.weights.rows {
                if self.column_of_row[row].is_none()
                    && let Some(column) = self.find_free_column(row, &tight, &mut reached)
                {
                    self.rematch_along_path(column, &reached);
                    has_grown = true;
                }
            }

            if !has_grown {
                return reached;
            }
        }
    }

    fn tight_columns(&self, row: usize) -> Vec<usize> {
        let row_price = self.row_prices[row];
        let mut columns = Vec::new();
        for (column, weight) in self.weights.row(row).iter().enumerate() {
            if row_price + self.column_prices[column] == *weight {
                columns.push(column);
            }
        }
        columns
    }

    /// Searches from an unmatched row for an unmatched column. A column that is taken leads on to
    /// the row that has it, since that row might move to another.
    fn find_free_column(
        &self,
        start: usize,
        tight: &[Vec<usize>],
        reached: &mut Reached,
    ) -> Option<usize> {
        reached.rows.push(start);
        let mut path = vec![start];

        while let Some(&row) = path.last() {
            let Some(column) = self.next_column(&tight[row], reached) else {
                path.pop();
                continue;
            };
            reached.column_from[column] = Some(row);

            let Some(owner) = self.row_of_column[column] else {
                return Some(column);
            };
            reached.rows.push(owner);
            path.push(owner);
        }
        None
    }

    /// A free column if there is one, and else one that no search has reached.
    fn next_column(&self, columns: &[usize], reached: &Reached) -> Option<usize> {
        let mut unreached = None;
        for &column in columns {
            if self.row_of_column[column].is_none() {
                return Some(column);
            }
            if unreached.is_none() && reached.column_from[column].is_none() {
                unreached = Some(column);
            }
        }
        unreached
    }

    /// Goes back from a free column to the search's start, and gives each row its next column.
    fn rematch_along_path(&mut self, free_column: usize, reached: &Reached) {
        let mut next = Some(free_column);
        while let Some(column) = next
            && let Some(row) = reached.column_from[column]
        {
            self.row_of_column[column] = Some(row);
            next = self.column_of_row[row].replace(column);
        }
    }

    /// Makes at least one pair of a reached row and an unreached column tight. Pairs that are
    /// matched stay tight.
    fn change_prices(&mut self, reached: &Reached) {
        let unreached: Vec<usize> = (0..self.weights.columns)
            .filter(|column| reached.column_from[*column].is_none())
            .collect();

        let mut least_slack = i64::MAX;
        for &row in &reached.rows {
            let weights = self.weights.row(row);
            let row_price = self.row_prices[row];
            for &column in &unreached {
                let slack = row_price + self.column_prices[column] - weights[column];
                if slack < least_slack {
                    least_slack = slack;
                }
            }
        }

        for &row in &reached.rows {
            self.row_prices[row] -= least_slack;
        }
        for (price, from) in self.column_prices.iter_mut().zip(&reached.column_from) {
            if from.is_some() {
                *price += least_slack;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::Weights;

    /// The best total for the rows from `row` on, found by trying every assignment.
    fn best_by_trial(weights: &Weights, row: usize, taken: &mut [bool]) -> i64 {
        if row == weights.rows {
            return 0;
        }
        let mut best = best_by_trial(weights, row + 1, taken);
        for column in 0..weights.columns {
            if !taken[column] {
                taken[column] = true;
                best = best.max(weights.row(row)[column] + best_by_trial(weights, row + 1, taken));
                taken[column] = false;
            }
        }
        best
    }

    #[test]
    fn no_other_assignment_weighs_more() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let mut weights = Weights::zeros(rng.usize(..7), rng.usize(..7));
            let limit = rng.i64(1..30);
            weights.cells.fill_with(|| rng.i64(0..limit));

            let cells = weights.best_assignment();
            let rows: BTreeSet<_> = cells.iter().map(|cell| cell.row).collect();
            let columns: BTreeSet<_> = cells.iter().map(|cell| cell.column).collect();
            let pairs = weights.rows.min(weights.columns);
            assert_eq!([cells.len(), rows.len(), columns.len()], [pairs; 3]);

            let best = best_by_trial(&weights, 0, &mut vec![false; weights.columns]);
            assert_eq!(weights.best_total(), best, "{:?}", weights.cells);
        }
    }

    #[test]
    fn equal_weights_are_paired_in_order() {
        let cells = Weights::zeros(4, 3).best_assignment();
        assert_eq!(cells.len(), 3);
        assert!(cells.iter().all(|cell| cell.row == cell.column));
    }
}
