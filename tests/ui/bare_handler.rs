async fn talk(mut chat: deepseek_typed::Chat<()>) {
    let _ = chat.send("Hi.", |()| async { String::new() }).await;
}

fn talk_blocking(mut chat: deepseek_typed::Chat<()>) {
    let _ = chat.send_blocking("Hi.", |()| String::new());
}

fn main() {}
