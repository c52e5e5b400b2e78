//! Checks that await, with `Extractor::check_async`.

use std::error::Error as _;
use std::io;
use std::rc::Rc;

use deepseek_typed::testing::Mock;
use deepseek_typed::{ErrorKind, Extractor, Reject};

use crate::common::ticket::{TICKET, Ticket, router};

/// Stands for a database. It asks again for a count of 1, takes 2, and breaks on any other.
async fn look_up(count: u32) -> Result<(), Reject> {
    tokio::task::yield_now().await;
    match count {
        1 => Err(Reject::ask_again("too few")),
        2 => Ok(()),
        _ => Err(Reject::abort(io::Error::other("password hunter2"))),
    }
}

/// An extractor with `look_up` as the first of two checks.
fn checked_router(mock: &Mock) -> Extractor<Ticket> {
    router(mock)
        .check_async(|ticket: &Ticket| look_up(ticket.labels["a"]))
        .check_async(|_| async { Ok(()) })
}

fn ticket_with_count(count: u32) -> String {
    TICKET.replace('1', &count.to_string())
}

#[tokio::test]
async fn an_async_check_can_ask_again() {
    let mock = Mock::new().reply(ticket_with_count(1)).reply(ticket_with_count(2));

    let task = tokio::spawn(checked_router(&mock).extract(".."));
    let done = task.await.unwrap().unwrap();

    assert_eq!(done.attempts[0].problems[0].message, "too few");
    assert_eq!(mock.requests().len(), 2);
}

#[tokio::test]
async fn an_async_check_can_abort_and_its_cause_stays_out_of_the_message() {
    let mock = Mock::new().reply(ticket_with_count(3));

    let error = checked_router(&mock).extract("..").await.unwrap_err();

    assert_eq!(error.kind(), ErrorKind::Aborted);
    assert_eq!(error.attempts().len(), 1);
    assert_eq!(mock.requests().len(), 1);
    assert!(error.source().unwrap().is::<io::Error>());
    assert!(!error.to_string().contains("hunter2"));
}

/// A check is awaited while a value exists. This must not make the future hold that value.
const _: fn(Extractor<Rc<u8>>) = |extractor| {
    fn require_send(_: impl Send) {}
    require_send(extractor.extract(".."));
};
