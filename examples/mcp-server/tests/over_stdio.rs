//! Runs the server as an MCP client would: as a child process, with one JSON message to a line.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

struct Connection {
    server: Child,
    responses: BufReader<ChildStdout>,
    requests_sent: u32,
}

impl Connection {
    fn open() -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mcp-server"));
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let responses = BufReader::new(server.stdout.take().unwrap());
        let mut connection = Self { server, responses, requests_sent: 0 };

        let client = json!({"name": "test", "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        connection.request("initialize", hello);
        connection.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        connection
    }

    fn send(&mut self, message: Value) {
        writeln!(self.server.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    /// Sends a request, and gives its result.
    fn request(&mut self, method: &str, params: Value) -> Value {
        self.requests_sent += 1;
        let id = self.requests_sent;
        self.send(json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));

        let mut line = String::new();
        self.responses.read_line(&mut line).unwrap();
        serde_json::from_str::<Value>(&line).unwrap()["result"].take()
    }
}

impl Drop for Connection {
    /// `wait` closes the server's input, on which it ends.
    fn drop(&mut self) {
        self.server.wait().unwrap();
    }
}

#[test]
fn the_tools_are_listed_with_their_schemas() {
    let listed = Connection::open().request("tools/list", json!({}));
    let price = &listed["tools"][0];
    assert_eq!(price["name"], "quote_price");
    assert_eq!(price["description"], "Gives the price of some hinges.");
    assert_eq!(price["inputSchema"]["required"], json!(["quantity"]));
}

#[test]
fn calls_are_repaired_checked_and_run() {
    let mut connection = Connection::open();
    let mut call = |params| connection.request("tools/call", params);

    let repaired = call(json!({"name": "quote_price", "arguments": {"quantity": "4"}}));
    assert_eq!(repaired["content"][0]["text"], "1000 cents");

    let without_arguments = call(json!({"name": "opening_hours"}));
    assert_eq!(without_arguments["isError"], false);

    let rejected = call(json!({"name": "quote_price", "arguments": {"quantity": 400}}));
    assert_eq!(rejected["isError"], true);
    assert!(rejected["content"][0]["text"].as_str().unwrap().contains("quantity: expected"));
}
