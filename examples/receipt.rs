//! Turns a picture of a receipt into a struct.
//!
//! It shows an image as input, and a `validate` function that makes the model correct its sums.
//!
//!     DEEPSEEK_API_KEY=sk-... cargo run --example receipt -- receipt.jpg
//!
//! The argument is the path or the URL of the image.

use std::error::Error;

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
    /// If this fails, the model is sent the message and asked again.
    fn adds_up(&self) -> Result<(), String> {
        let sum: i64 = self.lines.iter().map(|line| i64::from(line.cents)).sum();
        if sum != i64::from(self.total_cents) {
            return Err(format!("the lines add up to {sum}, not to the total"));
        }
        Ok(())
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let source =
        std::env::args().nth(1).ok_or("give the path or the URL of an image as the argument")?;
    let input = Input::new("Read this receipt.").image(load_image(&source)?);

    // Of DeepSeek's models only this one reads images. DEEPSEEK_MODEL can still name another.
    let client = Client::builder().model("deepseek-flash").env().build()?;
    let receipt = Receipt::extract(&client, input).await?;

    print_receipt(&receipt);
    Ok(())
}

fn load_image(source: &str) -> Result<Image, String> {
    if source.contains("://") {
        return Ok(Image::url(source));
    }

    let bytes = std::fs::read(source).map_err(|error| format!("{source}: {error}"))?;
    let extension = source.rsplit('.').next().unwrap_or_default();
    Ok(Image::bytes(bytes, &format!("image/{extension}")))
}

fn print_receipt(receipt: &Receipt) {
    let shop = receipt.shop.as_deref().unwrap_or("unknown shop");
    let date = receipt.date.as_deref().unwrap_or("no date");
    println!("{shop}, {date}");

    for line in &receipt.lines {
        print_amount(&line.name, line.cents);
    }
    print_amount("Total", receipt.total_cents);
}

fn print_amount(name: &str, cents: i32) {
    let amount = f64::from(cents) / 100.0;
    println!("{name:30} {amount:8.2}");
}
