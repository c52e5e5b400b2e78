struct Shop;
struct Ctx;

#[deepseek_typed::tools(ShopTools)]
impl Shop {
    /// Finds an order.
    fn find(&self, _ctx: &Ctx, _id: u32) {}
}

fn main() {}
