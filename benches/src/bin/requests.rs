//! Prints the request that each client sends for the job, for `tokens.py`.

use benches::clients::{self, Contender, TEXT, ours};
use benches::server::{Response, Server};
use deepseek_typed::Mode;

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let server = Server::recording(|_| Response::content(clients::ANSWER));
    let print = |name: &str| println!("{name}\t{}", server.requests().pop().unwrap().raw);
    for contender in Contender::all(&server.url) {
        contender.extract().await;
        print(contender.name());
    }
    clients::our_client(&server.url)
        .extractor::<ours::BugReport>()
        .mode(Mode::Tool)
        .extract(TEXT)
        .await
        .unwrap();
    print("deepseek-typed, strict tool");
}
