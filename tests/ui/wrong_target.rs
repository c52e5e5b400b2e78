use deepseek_typed::{Chat, run_on, tools};

struct Cart(u32);

#[tools(CartTools)]
impl Cart {
    /// Adds one.
    fn add(&mut self) {
        self.0 += 1;
    }
}

async fn talk(mut chat: Chat<CartTools>, cart: Cart) {
    let _ = chat.send("Hi.", run_on(&cart)).await;
}

fn main() {}
