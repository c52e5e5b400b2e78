//! A program holds only the prompts of the modes that it uses. This one looks into its own file.

use deepseek_typed::{Schema, Session};

#[derive(serde::Deserialize, Schema)]
struct Line {
    part: String,
}

#[test]
fn a_program_without_the_mode_has_no_prompt_for_rows() {
    let mut session = Session::<Vec<Line>>::builder().start("a bolt").unwrap();
    session.request().unwrap();
    let done = session.receive_text(r#"{"items": [{"part": "bolt"}]}"#).unwrap().unwrap();
    assert_eq!(done.value[0].part, "bolt");

    let program = std::fs::read(std::env::current_exe().unwrap()).unwrap();
    let program = String::from_utf8_lossy(&program);
    // Each example is put together here, so that the search cannot find itself.
    let has_example = |start: &str| program.contains(&format!("Example: {{\"{start}\"part\""));
    assert!(has_example(r#"items":[{"#));
    assert!(!has_example(r#"columns":["#));
}
