//! Fields that the model never sees, with `#[deepseek(skip)]`.

use deepseek_typed::parse;
use deepseek_typed::testing::Mock;
use serde_json::json;

use crate::common::ticket::{TICKET, Ticket, router};

#[test]
fn a_hidden_field_is_stored_and_no_reply_can_set_it() {
    let ticket = Ticket { id: 7, ..parse(TICKET).unwrap() };
    assert_eq!(serde_json::from_value::<Ticket>(json!(ticket)).unwrap().id, 7);
    let error = parse::<Ticket>(&TICKET.replace("{\"queue", "{\"id\": 7, \"queue")).unwrap_err();
    assert!(error.to_string().contains("id: unknown key"), "{error}");
}

#[tokio::test]
async fn a_hidden_field_is_not_scored() {
    let label = Ticket { id: 7, ..parse(TICKET).unwrap() };
    let report = router(&Mock::new().reply(TICKET)).evaluate([("..", label)], 1).await;
    assert_eq!(report.right, 1);
    assert_eq!(report.fields.len(), 2);
}
