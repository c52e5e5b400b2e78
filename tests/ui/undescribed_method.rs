use deepseek_typed::{Chat, run_on, tools};

struct Shop;

#[tools(ShopTools)]
impl Shop {
    // Not a doc comment.
    fn wipe(&self) {}
}

async fn talk(mut chat: Chat<ShopTools>) {
    let _ = chat.send("Hi.", run_on(&Shop)).await;
}

fn main() {}
