//! What has been spent, what is reserved for the requests in flight, and who may send next.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use tokio::sync::Notify;

use super::budget::Budget;
use crate::lock::lock;
use crate::outcome::{Prices, Result, Usage};

/// A group of requests that wait for each other when the budget has no room.
///
/// A batch or a stream stands still while nobody reads it, and keeps its reservations. If the code
/// that reads it sent a request and waited for those, neither would ever move. So a request waits
/// only while its own lane has another in flight. The price is that each lane may pass the limit by
/// one request, which is why there are few lanes: the account's two, and one for each batch.
#[derive(Default)]
pub(crate) struct Lane {
    /// Only the request that holds this lock waits for room. The others queue behind it.
    queue: tokio::sync::Mutex<()>,
    /// It changes only while the account's balance is locked.
    in_flight: AtomicUsize,
}

pub(crate) struct Account {
    budget: Option<Budget>,
    balance: Mutex<Balance>,
    request_ended: Notify,
    /// The lane of every call that is simply awaited, such as `extract` or `extract_long`.
    pub awaited_lane: Lane,
    /// The lane of every stream of events. They share one, because a web service has thousands. So
    /// near the limit, a stream that its caller neither reads nor drops holds up the others.
    pub stream_lane: Lane,
}

#[derive(Default)]
struct Balance {
    spent: Usage,
    /// The money set aside for the requests in flight.
    reserved: f64,
    /// How many requests are in flight, in all lanes.
    in_flight: usize,
    /// How many requests have ended with some usage, reported or estimated.
    bills: u64,
    /// The cost of the dearest of those.
    highest_cost: f64,
}

impl Balance {
    /// What will have been spent if each request in flight costs as much as the average so far.
    fn expected_total(&self, prices: Prices) -> f64 {
        let spent = self.spent.cost(prices);
        let average = spent / self.bills.max(1) as f64;
        spent + average * self.in_flight as f64
    }
}

/// One request's claim on the account. Dropping it books `usage` and frees the reservation, so a
/// request that is cancelled is counted too.
pub(crate) struct Charge<'a> {
    account: &'a Account,
    lane: &'a Lane,
    reserved: f64,
    /// What the request has used so far, as reported or as estimated. The request's `Meter` sets it.
    pub usage: Usage,
}

impl Account {
    pub(crate) fn new(budget: Option<Budget>) -> Self {
        Self {
            budget,
            balance: Mutex::default(),
            request_ended: Notify::new(),
            awaited_lane: Lane::default(),
            stream_lane: Lane::default(),
        }
    }

    pub(crate) fn spent(&self) -> Usage {
        lock(&self.balance).spent
    }

    /// Waits until the budget has room for a request that may use `worst_case`, or until `lane`
    /// has nothing in flight. So the limit is soft: the last request may pass it.
    ///
    /// # Errors
    ///
    /// `ErrorKind::Budget` once the budget is spent, or will be by the requests of other lanes.
    pub(crate) async fn admit<'a>(
        &'a self,
        lane: &'a Lane,
        worst_case: Usage,
    ) -> Result<Charge<'a>> {
        let Some(budget) = &self.budget else {
            return Ok(self.open_charge(&mut lock(&self.balance), lane, 0.0));
        };

        let _first_in_queue = lane.queue.lock().await;
        loop {
            // It is made before the balance is read, so that no ending in between is missed.
            let request_ended = self.request_ended.notified();
            if let Some(charge) = self.try_admit(budget, lane, worst_case)? {
                return Ok(charge);
            }
            request_ended.await;
        }
    }

    fn try_admit<'a>(
        &'a self,
        budget: &Budget,
        lane: &'a Lane,
        worst_case: Usage,
    ) -> Result<Option<Charge<'a>>> {
        let mut balance = lock(&self.balance);
        let spent = balance.spent.cost(budget.prices);
        if spent >= budget.limit {
            return Err(budget.used_up(spent));
        }

        // A host may count more tokens than we estimate. So a request reserves at least the highest
        // cost so far, and nothing fits until there is one. Streams do not wait for that, or the
        // reader of a client's first stream could never start a second.
        let reservation = worst_case.cost(budget.prices).max(balance.highest_cost);
        let is_trusted = balance.bills > 0 || std::ptr::eq(lane, &self.stream_lane);
        let fits = is_trusted && spent + balance.reserved + reservation <= budget.limit;

        if !fits {
            if lane.in_flight.load(Ordering::Relaxed) > 0 {
                return Ok(None);
            }
            // The request may not wait for other lanes. Nor may it take the money that they need.
            if balance.expected_total(budget.prices) >= budget.limit {
                return Err(budget.taken_by_requests_in_flight(spent));
            }
        }
        Ok(Some(self.open_charge(&mut balance, lane, reservation)))
    }

    fn open_charge<'a>(
        &'a self,
        balance: &mut Balance,
        lane: &'a Lane,
        reserved: f64,
    ) -> Charge<'a> {
        balance.reserved += reserved;
        balance.in_flight += 1;
        lane.in_flight.fetch_add(1, Ordering::Relaxed);
        Charge { account: self, lane, reserved, usage: Usage::default() }
    }
}

impl Drop for Charge<'_> {
    fn drop(&mut self) {
        let mut balance = lock(&self.account.balance);
        balance.spent += self.usage;
        balance.reserved -= self.reserved;
        balance.in_flight -= 1;
        self.lane.in_flight.fetch_sub(1, Ordering::Relaxed);

        let Some(budget) = &self.account.budget else {
            return;
        };
        if self.usage != Usage::default() {
            let cost = self.usage.cost(budget.prices);
            balance.highest_cost = balance.highest_cost.max(cost);
            balance.bills += 1;
        }
        drop(balance);
        self.account.request_ended.notify_waiters();
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;
    use crate::outcome::ErrorKind;

    /// A million output tokens, which cost 1 in these tests.
    const ONE: Usage = Usage { cache_hit: 0, cache_miss: 0, output: 1_000_000, reasoning: 0 };

    fn account_of(limit: f64) -> Account {
        Account::new(Some(Budget { limit, prices: Prices { output: 1.0, ..Prices::default() } }))
    }

    /// Every charge that can be had without waiting.
    fn admit_all<'a>(account: &'a Account, lane: &'a Lane) -> Vec<Charge<'a>> {
        std::iter::from_fn(|| account.admit(lane, ONE).now_or_never()?.ok()).collect()
    }

    fn pay_for_one(account: &Account) {
        admit_all(account, &account.awaited_lane)[0].usage = ONE;
    }

    #[test]
    fn the_first_request_goes_alone_and_then_as_many_as_the_budget_covers() {
        let account = account_of(5.0);
        assert_eq!(admit_all(&account, &account.awaited_lane).len(), 1);

        pay_for_one(&account);
        assert_eq!(admit_all(&account, &account.awaited_lane).len(), 4);
    }

    #[test]
    fn single_requests_go_on_beside_an_unread_batch_until_they_would_take_its_money() {
        let account = account_of(11.0);
        pay_for_one(&account);

        // Each of these reserves 5, and so they hold all that is left. They will cost 1 each.
        let batch_lane = Lane::default();
        let five = Usage { output: 5 * ONE.output, ..ONE };
        let admit = || account.admit(&batch_lane, five).now_or_never().unwrap().unwrap();
        let mut batch = [admit(), admit()];

        while let Ok(mut charge) = account.admit(&account.awaited_lane, ONE).now_or_never().unwrap()
        {
            charge.usage = ONE;
        }
        for charge in &mut batch {
            charge.usage = ONE;
        }
        drop(batch);
        assert_eq!(account.spent().output, 11 * ONE.output);
    }

    #[test]
    fn streams_do_not_wait_for_the_first_bill() {
        let account = account_of(5.0);
        assert_eq!(admit_all(&account, &account.stream_lane).len(), 5);
    }

    #[test]
    fn a_spent_budget_admits_nothing() {
        let account = account_of(1.0);
        pay_for_one(&account);

        let error =
            account.admit(&account.awaited_lane, ONE).now_or_never().unwrap().err().unwrap();
        assert_eq!(error.kind(), ErrorKind::Budget);
    }
}
