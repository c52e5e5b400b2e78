//! What has been spent, what is reserved for the requests in flight, and who may send next.

use std::pin::pin;
use std::sync::Mutex;

use tokio::sync::Notify;

use super::budget::Budget;
use crate::lock::lock;
use crate::outcome::{Result, Usage};

/// The kind of caller that a request comes from.
///
/// A batch or a stream stands still while nobody reads it, and keeps its reservations. If the code
/// that reads it sends a request of its own and waits for those, neither will ever move. So one
/// request of each lane may always be in flight, until the budget is spent.
#[derive(Clone, Copy)]
pub(crate) enum Lane {
    Single,
    Stream,
    Batch,
}

const LANES: usize = 3;

pub(crate) struct Account {
    budget: Option<Budget>,
    balance: Mutex<Balance>,
    /// Only the request that holds its lane's lock waits for room. The others queue behind it.
    queues: [tokio::sync::Mutex<()>; LANES],
    request_ended: Notify,
}

#[derive(Default)]
struct Balance {
    spent: Usage,
    /// The money set aside for the requests in flight.
    reserved: f64,
    in_flight: [usize; LANES],
    /// The cost of the dearest request so far. It is `None` until one has been paid for.
    dearest: Option<f64>,
}

/// One request's claim on the account. Dropping it books `usage` and frees the reservation, so a
/// request that is cancelled is counted too.
pub(crate) struct Charge<'a> {
    account: &'a Account,
    lane: Lane,
    reserved: f64,
    /// What the request has used so far, as reported or as estimated.
    pub usage: Usage,
}

impl Account {
    pub(crate) fn new(budget: Option<Budget>) -> Self {
        Self {
            budget,
            balance: Mutex::default(),
            queues: Default::default(),
            request_ended: Notify::new(),
        }
    }

    pub(crate) fn spent(&self) -> Usage {
        lock(&self.balance).spent
    }

    /// Waits until the budget has room for a request that may use `worst_case`.
    ///
    /// # Errors
    ///
    /// `Budget` once it is spent.
    pub(crate) async fn admit(&self, lane: Lane, worst_case: Usage) -> Result<Charge<'_>> {
        let Some(budget) = &self.budget else {
            return Ok(self.open_charge(&mut lock(&self.balance), lane, 0.0));
        };

        let _first_in_queue = self.queues[lane as usize].lock().await;
        loop {
            // It is made before the balance is read, so that no ending in between is missed.
            let request_ended = pin!(self.request_ended.notified());
            if let Some(charge) = self.try_admit(budget, lane, worst_case)? {
                return Ok(charge);
            }
            request_ended.await;
        }
    }

    fn try_admit(
        &self,
        budget: &Budget,
        lane: Lane,
        worst_case: Usage,
    ) -> Result<Option<Charge<'_>>> {
        let mut balance = lock(&self.balance);
        let spent = balance.spent.cost(budget.prices);
        if spent >= budget.limit {
            return Err(budget.used_up(spent));
        }

        // A host may count more tokens than we estimate. Until one bill has shown how it counts,
        // requests go one at a time.
        let reservation = worst_case.cost(budget.prices).max(balance.dearest.unwrap_or(0.0));
        let fits =
            balance.dearest.is_some() && spent + balance.reserved + reservation <= budget.limit;
        if !fits && balance.in_flight[lane as usize] > 0 {
            return Ok(None);
        }
        Ok(Some(self.open_charge(&mut balance, lane, reservation)))
    }

    fn open_charge(&self, balance: &mut Balance, lane: Lane, reserved: f64) -> Charge<'_> {
        balance.reserved += reserved;
        balance.in_flight[lane as usize] += 1;
        Charge { account: self, lane, reserved, usage: Usage::default() }
    }
}

impl Drop for Charge<'_> {
    fn drop(&mut self) {
        let mut balance = lock(&self.account.balance);
        balance.spent += self.usage;
        balance.reserved -= self.reserved;
        balance.in_flight[self.lane as usize] -= 1;

        let Some(budget) = &self.account.budget else {
            return;
        };
        if self.usage != Usage::default() {
            let cost = self.usage.cost(budget.prices);
            balance.dearest = Some(cost.max(balance.dearest.unwrap_or(0.0)));
        }
        drop(balance);
        self.account.request_ended.notify_waiters();
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;
    use crate::outcome::{ErrorKind, Prices};

    /// A million output tokens, which cost 1 in these tests.
    const ONE: Usage = Usage { cache_hit: 0, cache_miss: 0, output: 1_000_000, reasoning: 0 };

    fn account_of(limit: f64) -> Account {
        Account::new(Some(Budget { limit, prices: Prices { output: 1.0, ..Prices::default() } }))
    }

    /// Every charge that can be had without waiting.
    fn admit_all(account: &Account, lane: Lane) -> Vec<Charge<'_>> {
        std::iter::from_fn(|| account.admit(lane, ONE).now_or_never()?.ok()).collect()
    }

    fn pay_for_one(account: &Account) {
        admit_all(account, Lane::Batch)[0].usage = ONE;
    }

    #[test]
    fn the_first_request_goes_alone_and_then_as_many_as_the_budget_covers() {
        let account = account_of(5.0);
        assert_eq!(admit_all(&account, Lane::Batch).len(), 1);

        pay_for_one(&account);
        assert_eq!(admit_all(&account, Lane::Batch).len(), 4);
    }

    #[test]
    fn a_batch_that_holds_the_whole_budget_does_not_stop_a_single_request() {
        let account = account_of(5.0);
        pay_for_one(&account);

        let _batch = admit_all(&account, Lane::Batch);
        assert_eq!(admit_all(&account, Lane::Single).len(), 1);
    }

    #[test]
    fn a_spent_budget_admits_nothing() {
        let account = account_of(1.0);
        pay_for_one(&account);

        let error = account.admit(Lane::Single, ONE).now_or_never().unwrap().err().unwrap();
        assert_eq!(error.kind(), ErrorKind::Budget);
    }
}
