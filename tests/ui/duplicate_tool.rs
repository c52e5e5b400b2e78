use deepseek_typed::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, DeepSeekTool)]
struct Find {
    id: u32,
}

#[derive(Deserialize, DeepSeekTool)]
#[deepseek(name = "find")]
struct Search {
    query: String,
}

#[derive(Toolset)]
enum Tools {
    Find(Find),
    Search(Search),
}

fn main() {}
