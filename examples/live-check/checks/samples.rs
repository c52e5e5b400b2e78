//! The texts that the checks extract from, with their types and their right answers.
//!
//! Each text has one reading, so a wrong value is a finding and not a matter of taste.

use deepseek_typed::prelude::*;
use serde::{Deserialize, Serialize};

pub const ORDER_TEXT: &str =
    "Order ABC-0421: 12 hinges, to be sent to Oslo. It has shipped, and is not yet paid.";

/// An order for parts.
#[derive(Debug, PartialEq, Deserialize, Serialize, DeepSeekTool)]
#[deepseek(name = "save_order")]
pub struct Order {
    #[deepseek(pattern = r"^[A-Z]{3}-\d{4}$", example = "XYZ-0001")]
    reference: String,
    #[deepseek(range(min = 1, max = 999))]
    quantity: u32,
    status: Status,
    paid: bool,
    address: Address,
    /// The buyer's phone number, if the text has one
    phone: Option<String>,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, Schema)]
#[serde(rename_all = "snake_case")]
enum Status {
    Open,
    Shipped,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, Schema)]
struct Address {
    city: String,
}

pub fn order() -> Order {
    Order {
        reference: "ABC-0421".to_owned(),
        quantity: 12,
        status: Status::Shipped,
        paid: false,
        address: Address { city: "Oslo".to_owned() },
        phone: None,
    }
}

pub const WORKED_EXAMPLE_TEXT: &str = "Order KLM-7000: 3 bolts for Lima, paid and still open.";

pub fn worked_example() -> Order {
    Order {
        reference: "KLM-7000".to_owned(),
        quantity: 3,
        status: Status::Open,
        paid: true,
        address: Address { city: "Lima".to_owned() },
        phone: None,
    }
}

pub const TEAM_TEXT: &str = "Ada leads the team. Bo and Cy report to Ada, in that order. Di \
    reports to Bo. In an emergency call Cy first, then Di, and Ada last.";

/// A team. It recurses through a list and through an `Option`, which have different schemas.
#[derive(Debug, PartialEq, Deserialize, Serialize, DeepSeekTool)]
#[deepseek(name = "save_team", description = "Saves a team.")]
pub struct Team {
    leader: Member,
    first_to_call: Contact,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, Schema)]
struct Member {
    name: String,
    /// Those who report directly to this member
    reports: Vec<Member>,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, Schema)]
struct Contact {
    name: String,
    /// Who is called after this person
    next: Option<Box<Contact>>,
}

pub fn team() -> Team {
    let member = |name: &str, reports| Member { name: name.to_owned(), reports };
    let bo = member("Bo", vec![member("Di", Vec::new())]);
    let leader = member("Ada", vec![bo, member("Cy", Vec::new())]);

    let mut first_to_call = Contact { name: "Ada".to_owned(), next: None };
    for name in ["Di", "Cy"] {
        first_to_call = Contact { name: name.to_owned(), next: Some(Box::new(first_to_call)) };
    }
    Team { leader, first_to_call }
}

/// One line of a delivery note.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonOutput)]
pub struct Line {
    /// The part's code, as the text writes it
    part: String,
    quantity: u32,
}

/// A delivery note.
#[derive(Debug, PartialEq, Deserialize, Serialize, JsonOutput)]
pub struct DeliveryNote {
    pub lines: Vec<Line>,
}

pub fn lines(count: u32) -> Vec<Line> {
    let line = |index| Line { part: format!("HX-{}", 100 + index), quantity: 5 + 3 * index };
    (0..count).map(line).collect()
}

pub fn text_of(lines: &[Line]) -> String {
    let mut text = "Delivered today:".to_owned();
    for line in lines {
        text += &format!("\n{} pieces of part {}", line.quantity, line.part);
    }
    text
}
