//! Checks that await, with `Extractor::check_async`.

use std::error::Error as _;
use std::rc::Rc;

use deepseek_typed::testing::Mock;
use deepseek_typed::{ErrorKind, Reject};

use crate::common::ticket::{TICKET, Ticket, router};

#[tokio::test]
async fn an_async_check_asks_again_or_aborts() {
    let lookup = |ticket: &Ticket| {
        let count = ticket.labels["a"];
        async move {
            tokio::task::yield_now().await;
            match count {
                1 => Err(Reject::ask_again("too few")),
                2 => Ok(()),
                _ => Err(Reject::abort(std::io::Error::other("password hunter2"))),
            }
        }
    };
    let mock =
        Mock::new().reply(TICKET).reply(TICKET.replace('1', "2")).reply(TICKET.replace('1', "3"));
    let extractor = router(&mock).check_async(lookup).check_async(|_| async { Ok(()) });
    assert_eq!(
        tokio::spawn(extractor.extract("..")).await.unwrap().unwrap().attempts[0].problems[0]
            .message,
        "too few"
    );
    let error = extractor.extract("..").await.unwrap_err();
    assert_eq!(
        (error.kind(), error.attempts().len(), mock.requests().len()),
        (ErrorKind::Aborted, 1, 3)
    );
    assert!(
        error.source().unwrap().is::<std::io::Error>() && !error.to_string().contains("hunter2")
    );

    fn is_send(_: impl Send) {}
    is_send(mock.client().extractor::<Rc<u8>>().extract(".."));
}
