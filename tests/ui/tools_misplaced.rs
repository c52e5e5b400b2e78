/// Tells the time.
#[deepseek_typed::tools]
fn time() {}

#[deepseek_typed::tools(ShopTools)]
struct Shop;

#[deepseek_typed::tools]
impl Shop {
    /// Opens the door.
    fn open(&self) {}
}

fn main() {}
