struct Shop;
struct Order;
struct Failure;

#[deepseek_typed::tools(ShopTools)]
impl Shop {
    /// Finds an order.
    fn find(&self) -> Order {
        Order
    }

    /// Counts the orders.
    async fn count(&self) -> Result<u32, Failure> {
        Err(Failure)
    }
}

fn main() {}
