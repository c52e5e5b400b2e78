//! What the model is told of a tool's error, and of a tool that returns nothing.

use std::error::Error;
use std::{fmt, io};

use deepseek_typed::run_on;
use deepseek_typed::testing::Mock;
use serde_json::Value;

use crate::chats::{OSLO, Weather};
use crate::common::shop::results;

const WITH_CAUSE: &str = "Error: could not read the file: No such file";
const SUCCEEDED: &str = "The call succeeded.";

/// An error whose cause is only in `source`, unless its message quotes it.
#[derive(Debug)]
struct ReadError {
    message: &'static str,
    cause: io::Error,
}

fn read_error(message: &'static str) -> ReadError {
    ReadError { message, cause: io::Error::other("No such file") }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message)
    }
}

impl Error for ReadError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(&self.cause)
    }
}

/// Shows its cause only in the alternate form, as `anyhow::Error` does.
struct Report;

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("could not read the file")?;
        if f.alternate() { f.write_str(": No such file") } else { Ok(()) }
    }
}

struct Disk;

#[deepseek_typed::tools(DiskTools)]
impl Disk {
    /// Fails with an error type.
    async fn typed(&self) -> Result<(), ReadError> {
        Err(read_error("could not read the file"))
    }

    /// Fails with a boxed error.
    fn boxed(&self) -> Result<(), Box<dyn Error>> {
        Err(read_error("could not read the file").into())
    }

    /// Fails with an error that quotes its cause, in a future.
    fn quoting(&self) -> impl Future<Output = Result<(), ReadError>> {
        std::future::ready(Err(read_error("could not read the file: No such file")))
    }

    /// Fails with a report.
    fn reported(&self) -> Result<(), Report> {
        Err(Report)
    }

    /// Returns nothing.
    fn unit(&self) {}

    /// Returns nothing, and may fail.
    async fn ok_unit(&self) -> io::Result<()> {
        Ok(())
    }

    /// Finds nothing.
    fn none(&self) -> Option<u8> {
        None
    }

    /// Reads a null.
    fn null(&self) -> Value {
        Value::Null
    }
}

/// What the model is told after it calls each of `tools`.
async fn told_of(tools: [&str; 4]) -> Vec<String> {
    let mock = Mock::new().calls(tools.map(|tool| (tool, "{}"))).reply("I see.");
    mock.client().chat::<DiskTools>().send("Go.", run_on(&Disk)).await.unwrap();
    results(&mock)
}

#[tokio::test]
async fn a_methods_error_has_its_cause_once() {
    assert_eq!(told_of(["typed", "boxed", "quoting", "reported"]).await, [WITH_CAUSE; 4]);
}

#[tokio::test]
async fn a_unit_is_a_success_and_any_other_null_stays() {
    let told = told_of(["unit", "ok_unit", "none", "null"]).await;
    assert_eq!(told, [SUCCEEDED, SUCCEEDED, "null", "null"]);
}

#[tokio::test]
async fn a_closure_reports_in_the_same_way() {
    let mock = Mock::new().calls([("weather", OSLO); 2]).reply("I see.");
    let mut outcomes = vec![Ok(()), Err(Report)];
    let handler = |_: Weather| std::future::ready(outcomes.remove(0));

    mock.client().chat().send("Go.", handler).await.unwrap();

    assert_eq!(results(&mock), [SUCCEEDED, WITH_CAUSE]);
}
