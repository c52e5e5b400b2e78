//! What has been spent, what is reserved for the requests in flight, and who may send next.
//!
//! A request's *worst case* is the most that it can use (see `estimate.rs`). While it is in flight,
//! that much money is set aside as its *reservation*. It starts when its reservation fits in what is
//! neither spent nor reserved, or when no other is in flight. So the limit is passed by one request
//! at most.
//!
//! Requests wait for each other here, and one that is admitted holds money at once. Each must
//! therefore run whether or not its caller polls it, which `client/background.rs` sees to.

use std::collections::{HashMap, VecDeque};
use std::sync::Mutex;

use deepseek_typed_runtime::lock;
use tokio::sync::oneshot;

use super::budget::Budget;
use crate::outcome::{Result, Usage};

/// A request that does not fit lets later ones go first, but only this many. Otherwise a large
/// request would wait for as long as small ones keep coming.
const MAX_OVERTAKERS: u64 = 256;

/// Some hosts ignore `max_tokens`. Until a reply has shown how this one bills, each request
/// reserves at least this much output.
const OUTPUT_BEFORE_FIRST_REPLY: u64 = 8192;

pub(crate) struct Account {
    budget: Option<Budget>,
    balance: Mutex<Balance>,
}

/// A request's place in the order of arrival.
type Ticket = u64;

#[derive(Default)]
struct Balance {
    spent: Usage,
    next_ticket: Ticket,
    /// In the order of their tickets.
    waiting: VecDeque<Waiter>,
    /// The money set aside for each request in flight.
    reservations: HashMap<Ticket, f64>,
    /// The sum of `reservations`.
    reserved: f64,
    /// The most by which a reply has cost more than its worst case, as with a host that ignores
    /// `max_tokens`. Later reservations add it. `None` before the first reply.
    overrun: Option<f64>,
}

struct Waiter {
    ticket: Ticket,
    worst_case: Usage,
    /// Sending admits the request. Dropping it refuses the request.
    admit: oneshot::Sender<()>,
}

/// One request's claim on the account. Dropping it books `usage` and frees the reservation, so a
/// request that is cancelled is counted too.
pub(crate) struct Charge<'a> {
    account: &'a Account,
    /// `None` without a budget.
    ticket: Option<Ticket>,
    worst_case: Usage,
    /// What the request has used, as reported or as estimated. The request's `Meter` sets it.
    pub usage: Usage,
    /// Whether `usage` is that of a whole reply. Only those show how the host bills.
    pub is_answered: bool,
}

impl Account {
    pub(crate) fn new(budget: Option<Budget>) -> Self {
        Self { budget, balance: Mutex::default() }
    }

    #[cfg(feature = "cache")]
    pub(crate) fn has_budget(&self) -> bool {
        self.budget.is_some()
    }

    pub(crate) fn spent(&self) -> Usage {
        lock(&self.balance).spent
    }

    /// Fails with `ErrorKind::Budget` once the budget is spent.
    pub(crate) fn check_not_spent(&self) -> Result<()> {
        match &self.budget {
            Some(budget) if budget.is_used_up_by(self.spent()) => Err(budget.used_up(self.spent())),
            _ => Ok(()),
        }
    }

    /// Waits until a request that may use `worst_case` can start.
    ///
    /// # Errors
    ///
    /// `ErrorKind::Budget` if the budget is spent before then.
    pub(crate) async fn admit(&self, worst_case: Usage) -> Result<Charge<'_>> {
        let mut charge = Charge {
            account: self,
            ticket: None,
            worst_case,
            usage: Usage::default(),
            is_answered: false,
        };
        let Some(budget) = &self.budget else {
            return Ok(charge);
        };

        let (admit, admitted) = oneshot::channel();
        let ticket = lock(&self.balance).enqueue(worst_case, admit, budget);
        // The charge has its ticket during the wait, so a request that is dropped leaves the queue.
        charge.ticket = Some(ticket);

        match admitted.await {
            Ok(()) => Ok(charge),
            Err(_) => Err(budget.used_up(self.spent())),
        }
    }
}

impl Balance {
    fn enqueue(
        &mut self,
        worst_case: Usage,
        admit: oneshot::Sender<()>,
        budget: &Budget,
    ) -> Ticket {
        let ticket = self.next_ticket;
        self.next_ticket += 1;
        self.waiting.push_back(Waiter { ticket, worst_case, admit });
        self.serve_waiters(budget);
        ticket
    }

    /// Admits each waiting request that may start, or refuses them all if nothing is left.
    fn serve_waiters(&mut self, budget: &Budget) {
        if budget.is_used_up_by(self.spent) {
            self.waiting.clear();
            return;
        }
        while let Some(index) = self.next_to_start(budget)
            && let Some(waiter) = self.waiting.remove(index)
        {
            let reservation = self.reservation_for(waiter.worst_case, budget);
            self.reservations.insert(waiter.ticket, reservation);
            self.reserved += reservation;
            waiter.admit.send(()).ok();
        }
    }

    /// The index of the oldest request that fits. With none in flight, it is the oldest, whether it
    /// fits or not.
    fn next_to_start(&self, budget: &Budget) -> Option<usize> {
        let oldest = self.waiting.front()?.ticket;
        if self.reservations.is_empty() {
            return Some(0);
        }
        let room = budget.limit - self.spent.cost(budget.prices) - self.reserved;
        let mut candidates =
            self.waiting.iter().take_while(|it| it.ticket <= oldest + MAX_OVERTAKERS);
        candidates.position(|it| self.reservation_for(it.worst_case, budget) <= room)
    }

    /// The money to set aside for a request.
    fn reservation_for(&self, worst_case: Usage, budget: &Budget) -> f64 {
        match self.overrun {
            Some(overrun) => worst_case.cost(budget.prices) + overrun,
            None => {
                let output = worst_case.output.max(OUTPUT_BEFORE_FIRST_REPLY);
                Usage { output, ..worst_case }.cost(budget.prices)
            }
        }
    }

    /// Forgets a request, whether it was waiting or in flight.
    fn release(&mut self, ticket: Ticket) {
        if let Ok(index) = self.waiting.binary_search_by_key(&ticket, |waiter| waiter.ticket) {
            self.waiting.remove(index);
        }
        self.reserved -= self.reservations.remove(&ticket).unwrap_or_default();
        if self.reservations.is_empty() {
            // Rounding errors must not add up.
            self.reserved = 0.0;
        }
    }
}

impl Drop for Charge<'_> {
    fn drop(&mut self) {
        let mut balance = lock(&self.account.balance);
        balance.spent += self.usage;

        let (Some(budget), Some(ticket)) = (&self.account.budget, self.ticket) else {
            return;
        };
        if self.is_answered {
            let overrun = self.usage.cost(budget.prices) - self.worst_case.cost(budget.prices);
            balance.overrun = Some(balance.overrun.unwrap_or_default().max(overrun));
        }
        balance.release(ticket);
        balance.serve_waiters(budget);
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;
    use crate::outcome::{ErrorKind, Prices};

    /// The usage that costs `amount` in these tests.
    fn costing(amount: u64) -> Usage {
        Usage { output: amount * 1_000_000, ..Usage::default() }
    }

    fn account_of(limit: f64) -> Account {
        Account::new(Some(Budget { limit, prices: Prices { output: 1.0, ..Prices::default() } }))
    }

    fn admit_now(account: &Account, amount: u64) -> Option<Charge<'_>> {
        account.admit(costing(amount)).now_or_never()?.ok()
    }

    /// Every charge of 1 that can be had without waiting.
    fn admit_all(account: &Account) -> Vec<Charge<'_>> {
        std::iter::from_fn(|| admit_now(account, 1)).collect()
    }

    fn pay(mut charge: Charge, amount: u64) {
        charge.usage = costing(amount);
        charge.is_answered = true;
    }

    #[test]
    fn as_many_requests_start_as_the_rest_of_the_budget_covers() {
        let account = account_of(9.0);
        assert_eq!(admit_all(&account).len(), 9);

        pay(admit_now(&account, 5).unwrap(), 5);
        assert_eq!(admit_all(&account).len(), 4);
    }

    #[test]
    fn a_request_that_does_not_fit_goes_alone() {
        let account = account_of(5.0);
        let small = admit_now(&account, 1);
        assert!(admit_now(&account, 6).is_none());

        drop(small);
        let _large = admit_now(&account, 6).unwrap();
        assert!(admit_all(&account).is_empty());
    }

    #[test]
    fn a_bill_above_its_worst_case_raises_later_reservations() {
        let account = account_of(9.0);
        pay(admit_now(&account, 1).unwrap(), 3);
        assert_eq!(admit_all(&account).len(), 2);
    }

    #[test]
    fn small_requests_pass_a_waiting_large_one_but_not_for_ever() {
        let account = account_of(5.0);
        let first = admit_now(&account, 1);
        let mut large = Box::pin(account.admit(costing(5)));
        assert!(large.as_mut().now_or_never().is_none());

        let overtakers = std::iter::from_fn(|| admit_now(&account, 1)).take(1000).count();
        assert_eq!(overtakers as u64, MAX_OVERTAKERS);

        drop(first);
        assert!(large.now_or_never().unwrap().is_ok());
    }

    #[test]
    fn a_spent_budget_refuses_those_that_wait_and_those_that_come() {
        let account = account_of(1.0);
        let first = admit_now(&account, 1).unwrap();
        let mut waiting = Box::pin(account.admit(costing(1)));
        assert!(waiting.as_mut().now_or_never().is_none());

        pay(first, 1);
        for outcome in [waiting.now_or_never(), account.admit(costing(1)).now_or_never()] {
            assert_eq!(outcome.unwrap().err().unwrap().kind(), ErrorKind::Budget);
        }
    }
}
