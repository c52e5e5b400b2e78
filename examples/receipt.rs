//! Turns a picture of a receipt into a struct.
//!
//!     DEEPSEEK_API_KEY=sk-... cargo run --example receipt -- receipt.jpg

use deepseek_typed::prelude::*;
use deepseek_typed::{Image, Input};
use serde::Deserialize;

/// A shop's receipt.
#[derive(Deserialize, JsonOutput)]
#[deepseek(validate = Self::adds_up)]
struct Receipt {
    shop: Option<String>,
    #[deepseek(format = "date")]
    date: Option<String>,
    /// Every charge, with tax and discounts where they are added separately
    lines: Vec<Line>,
    total_cents: i32,
}

#[derive(Deserialize, Schema)]
struct Line {
    name: String,
    cents: i32,
}

impl Receipt {
    fn adds_up(&self) -> Result<(), String> {
        let sum: i64 = self.lines.iter().map(|line| i64::from(line.cents)).sum();
        if sum == i64::from(self.total_cents) {
            Ok(())
        } else {
            Err(format!("the lines add up to {sum}, not to the total"))
        }
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let source =
        std::env::args().nth(1).ok_or("give the path or the URL of an image as the argument")?;
    let image = if source.contains("://") {
        Image::url(&source)
    } else {
        let bytes = std::fs::read(&source).map_err(|why| format!("{source}: {why}"))?;
        Image::bytes(bytes, &format!("image/{}", source.rsplit('.').next().unwrap_or_default()))
    };
    // Of DeepSeek's models only this one reads images; DEEPSEEK_MODEL can still name another.
    let client = Client::builder().model("deepseek-flash").env().build()?;
    let receipt = Receipt::extract(&client, Input::new("Read this receipt.").image(image)).await?;

    println!(
        "{}, {}",
        receipt.shop.as_deref().unwrap_or("unknown shop"),
        receipt.date.as_deref().unwrap_or("no date")
    );
    let lines = receipt.lines.iter().map(|line| (&*line.name, line.cents));
    for (name, cents) in lines.chain([("Total", receipt.total_cents)]) {
        println!("{name:30} {:8.2}", f64::from(cents) / 100.0);
    }
    Ok(())
}
