struct Shop;

#[deepseek_typed::tools(ShopTools)]
impl Shop {
    /// Finds an order.
    fn find(&self, _name: Option<&str>) {}

    /// Logs a line.
    fn log(&self, _lines: &mut Vec<String>) {}

    /// Tells the time.
    #[deepseek(name = "clock")]
    fn time() {}
}

fn main() {}
