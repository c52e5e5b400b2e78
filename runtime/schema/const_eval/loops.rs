//! Two `for` loops that const code can run. `break`, `continue` and `return` work in both.

/// `each!(item in slice => body)` is `for item in slice { body }`.
///
/// It advances by a slice pattern, which costs the evaluator no call and no bounds check.
#[macro_export]
macro_rules! each {
    ($item:ident in $slice:expr => $body:expr) => {{
        let mut rest: &[_] = $slice;
        while let [$item, tail @ ..] = rest {
            rest = tail;
            $body;
        }
    }};
}

/// `count!(index in start, end => body)` is `for index in start..end { body }`.
macro_rules! count {
    ($index:ident in $start:expr, $end:expr => $body:expr) => {{
        let mut next = $start;
        let end = $end;
        while next < end {
            let $index = next;
            next += 1;
            $body;
        }
    }};
}

pub(crate) use {count, each};
