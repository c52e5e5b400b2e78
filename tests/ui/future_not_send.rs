use deepseek_typed::{Chat, run_on, tools};

struct Shop(std::sync::Mutex<u32>);

#[tools(ShopTools)]
impl Shop {
    /// Counts the stock.
    async fn count(&self, _shelf: &str) -> u32 {
        let stock = self.0.lock().unwrap();
        std::future::ready(()).await;
        *stock
    }
}

async fn talk(mut chat: Chat<ShopTools>, shop: Shop) {
    let _ = chat.send("Hi.", run_on(&shop)).await;
}

fn main() {}
