//! Each fault of the service, over a real socket. The texts are synthetic, after public reports.

use std::time::Duration;

use deepseek_typed::prelude::*;
use deepseek_typed::{ErrorKind, Mode};
use serde_json::json;

use crate::server::{Piece, Response, Server};
use crate::{Count, KEY, THREE, deepseek_at};

const QUEUE_TIMEOUT: &str =
    "We were unable to start processing your request within the 900-second timeout limit.";

fn bytes(text: &str) -> Piece {
    Piece::Bytes(text.into())
}

fn transient_faults() -> Vec<(Response, ErrorKind)> {
    vec![
        (Response::error(408, "slow"), ErrorKind::Timeout),
        (Response::error(429, "Too many requests."), ErrorKind::RateLimited),
        (Response::error(500, "oops"), ErrorKind::Unavailable),
        (Response::new(502, "<html>Bad Gateway</html>"), ErrorKind::Unavailable),
        (Response::pieces(vec![Piece::Break]).status(503), ErrorKind::Unavailable),
        (Response::pieces(vec![bytes("{\"choices\": ["), Piece::Break]), ErrorKind::Transport),
        (Response::new(200, "{\"choices\": ["), ErrorKind::Transport),
        (Response::new(200, "<html>Welcome</html>"), ErrorKind::Transport),
        (Response::new(200, "\n\n"), ErrorKind::Unavailable),
        (Response::new(200, json!({"choices": []})), ErrorKind::Unavailable),
        (Response::error(200, QUEUE_TIMEOUT).after(bytes("\n\n")), ErrorKind::Unavailable),
        (
            Response::new(200, json!({"error": {"code": 429, "message": "slow down"}})),
            ErrorKind::RateLimited,
        ),
    ]
}

#[tokio::test]
async fn a_transient_fault_is_resent_unchanged() {
    for (fault, _) in transient_faults() {
        let server = Server::script([fault.header("retry-after", "0"), Response::content(THREE)]);
        let done = deepseek_at(&server)
            .build()
            .unwrap()
            .extractor::<Count>()
            .max_attempts(1)
            .extract("three")
            .await
            .unwrap();
        assert_eq!((done.value.count, done.attempts.len()), (3, 1));
        assert_eq!(server.requests()[0].raw, server.requests()[1].raw);
    }
}

#[tokio::test]
async fn a_transient_fault_that_lasts_has_its_kind() {
    for (fault, kind) in transient_faults() {
        let server = Server::script([
            Response::error(503, "busy").header("retry-after", "Thu, 01 Jan 1970 00:00:00 GMT"),
            fault,
        ]);
        let error = Count::extract(&deepseek_at(&server).max_retries(1).build().unwrap(), "three")
            .await
            .unwrap_err();
        assert!(
            error.kind() == kind
                && error.is_transient()
                && error.to_string().contains("sent 2 times"),
            "{error:?}"
        );
    }
}

#[tokio::test]
async fn a_refusal_fails_at_once_with_the_servers_words() {
    for (status, words, kind, remedy) in [
        (400, "Failed to deserialize the JSON body", ErrorKind::BadRequest, ""),
        (
            400,
            "This model's maximum context length is 1048565 tokens.",
            ErrorKind::ContextTooLong,
            "shorten",
        ),
        (400, "Content Exists Risk", ErrorKind::Filtered, ""),
        (
            400,
            "The supported API model names are x, but you passed deepseek-chat.",
            ErrorKind::BadRequest,
            "retired",
        ),
        (401, "Authentication Fails", ErrorKind::Auth, "key"),
        (402, "Insufficient Balance", ErrorKind::Balance, "top up"),
        (200, "Insufficient Balance", ErrorKind::Balance, "top up"),
        (301, "Moved", ErrorKind::BadRequest, "base URL"),
    ] {
        let server = Server::script([Response::error(status, words)
            .header("x-ds-trace-id", "t-1")
            .header("location", "/moved")]);
        let error =
            Count::extract(&deepseek_at(&server).model("deepseek-chat").build().unwrap(), "three")
                .await
                .unwrap_err();
        assert_eq!(
            (error.kind(), error.status(), error.trace_id(), server.requests().len()),
            (kind, Some(status), Some("t-1"), 1)
        );
        assert!(
            [words, remedy, "t-1"].iter().all(|part| error.to_string().contains(part)),
            "{error}"
        );
    }
}

#[tokio::test]
async fn a_key_that_the_server_echoes_is_struck_out() {
    let server = Server::script([
        Response::error(401, &format!("{} Bad key {KEY}", "x".repeat(580))),
        Response::new(200, KEY),
    ]);
    let client = deepseek_at(&server).max_retries(0).build().unwrap();
    for _ in 0..2 {
        let error = Count::extract(&client, "three").await.unwrap_err().to_string();
        assert!(error.contains("[the key]") && !error.contains(&KEY[..6]), "{error}");
    }
}

#[tokio::test]
async fn a_refused_tool_choice_is_left_out_and_remembered_once_that_helps() {
    let refusal = || Response::error(400, "Thinking mode does not support this tool_choice");
    let server = Server::script([
        refusal(),
        refusal(),
        refusal(),
        Response::content(THREE),
        Response::content(THREE),
    ]);
    let extractor =
        deepseek_at(&server).max_retries(0).build().unwrap().extractor::<Count>().mode(Mode::Tool);
    assert_eq!(extractor.extract("three").await.unwrap_err().kind(), ErrorKind::BadRequest);
    for _ in 0..2 {
        assert_eq!(extractor.extract("three").await.unwrap().value.count, 3);
    }
    let forced: Vec<_> =
        server.bodies().iter().map(|body| body.get("tool_choice").is_some()).collect();
    assert_eq!(forced, [true, false, true, false, false]);
}

#[tokio::test]
async fn keep_alive_lines_are_skipped_and_the_connection_is_kept() {
    let server =
        Server::recording(|_| Response::content(THREE).after(bytes("\n\r\n: keep-alive\n\n")));
    let client = deepseek_at(&server).build().unwrap();
    for client in [client.clone(), client] {
        assert_eq!(Count::extract(&client, "three").await.unwrap().count, 3);
    }
    assert_eq!(server.connections(), 1);
}

#[tokio::test]
async fn the_deadline_ends_a_request_that_is_never_idle() {
    let queued = (0..1000).flat_map(|_| [bytes("\n"), Piece::Pause(Duration::from_millis(10))]);
    let server = Server::script([
        Response::pieces(queued.collect()),
        Response::error(429, "wait").header("retry-after", "3600"),
    ]);
    let client = deepseek_at(&server).deadline(Duration::from_millis(200)).build().unwrap();
    let error = Count::extract(&client, "three").await.unwrap_err();
    assert!(error.kind() == ErrorKind::Timeout && error.to_string().contains("deadline"));
    let client = deepseek_at(&server).build().unwrap();
    assert_eq!(Count::extract(&client, "three").await.unwrap_err().kind(), ErrorKind::RateLimited);
}

#[tokio::test]
async fn a_refused_connection_names_the_server() {
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let url = format!("http://{}", socket.local_addr().unwrap());
    let client =
        Client::builder().base_url(&url).deadline(Duration::MAX).max_retries(1).build().unwrap();
    let error = Count::extract(&client, "three").await.unwrap_err();
    assert!(error.kind() == ErrorKind::Transport && error.to_string().contains(&url), "{error}");
    let cause = std::error::Error::source(&error).unwrap();
    assert!(cause.downcast_ref::<deepseek_typed::reqwest::Error>().unwrap().is_connect());
}

#[tokio::test]
async fn dropping_the_future_hangs_up() {
    let server = Server::script([Response::pieces(vec![Piece::Hang])]);
    let client = deepseek_at(&server).build().unwrap();
    let task = tokio::spawn(async move { Count::extract(&client, "three").await });
    while server.requests().is_empty() {
        tokio::task::yield_now().await;
    }
    task.abort();
    let hung_up = async {
        while server.hang_ups() == 0 {
            tokio::task::yield_now().await;
        }
    };
    tokio::time::timeout(Duration::from_secs(30), hung_up).await.unwrap();
}

#[tokio::test]
async fn a_body_past_the_limit_is_refused_before_it_ends() {
    let server = Server::script([Response::pieces(vec![
        bytes("{"),
        bytes(&" ".repeat(16 << 20)),
        Piece::Hang,
    ])]);
    let error = Count::extract(&deepseek_at(&server).build().unwrap(), "three").await.unwrap_err();
    assert_eq!((error.kind(), server.requests().len()), (ErrorKind::TooLarge, 1));
}

#[tokio::test]
async fn a_connection_that_is_never_accepted_times_out() {
    // With its queue full, the listener leaves further attempts unanswered.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let listener = socket.listen(1).unwrap();
    let address = listener.local_addr().unwrap();
    let connect =
        |_| std::net::TcpStream::connect_timeout(&address, Duration::from_millis(100)).ok();
    let _queue: Vec<_> = (0..64).map_while(connect).collect();
    let builder = Client::builder().base_url(format!("http://{address}")).max_retries(0);
    let client = builder
        .connect_timeout(Duration::from_millis(50))
        .deadline(Duration::from_secs(5))
        .build()
        .unwrap();
    let error = Count::extract(&client, "three").await.unwrap_err();
    assert!(
        error.kind() == ErrorKind::Timeout && error.to_string().contains("connection"),
        "{error}"
    );
}

#[tokio::test]
async fn the_callers_own_pool_is_used() {
    let server = Server::script([Response::content(THREE)]);
    let own = [("x-pool".try_into().unwrap(), "mine".try_into().unwrap())];
    let pool = deepseek_typed::reqwest::Client::builder()
        .no_proxy()
        .default_headers(own.into_iter().collect());
    let client = deepseek_at(&server).http_client(pool.build().unwrap()).build().unwrap();
    assert_eq!(Count::extract(&client, "three").await.unwrap().count, 3);
    assert_eq!(server.requests()[0].header("x-pool"), Some("mine"));
}

#[tokio::test]
async fn a_body_that_stalls_after_its_headers_is_given_up() {
    for (status, start, kind) in [
        (503, "", ErrorKind::Unavailable),
        (200, "", ErrorKind::Timeout),
        (200, "{\"choices", ErrorKind::Timeout),
    ] {
        let server =
            Server::script([Response::pieces(vec![bytes(start), Piece::Hang]).status(status)]);
        let client = deepseek_at(&server).max_retries(0).stall_timeout(Duration::from_millis(50));
        assert_eq!(
            Count::extract(&client.build().unwrap(), "three").await.unwrap_err().kind(),
            kind
        );
    }
}

#[tokio::test]
async fn every_secret_is_struck_out_wherever_it_is_echoed() {
    let all = format!("{KEY} header-secret q+secret/1 q%2Bsecret%2F1");
    let server = Server::script([
        Response::error(400, &all).header("x-request-id", &all),
        Response::new(307, "").header("location", "http://127.0.0.1/moved?token=q%2Bsecret%2F1"),
        Response::message(json!({"refusal": all}), "stop"),
        Response::message(
            json!({"content": format!("{{\"count\": \"{KEY}\"}}"), "reasoning": all}),
            "stop",
        ),
    ]);
    let builder = deepseek_at(&server).base_url(format!("{}?token=q%2Bsecret%2F1", server.url));
    let client = builder.header("X-Auth", "Bearer header-secret").build().unwrap();
    for words in [
        "[the key] [a secret]",
        "redirected to http://127.0.0.1/moved?token=[a secret]",
        "the model refused",
        "count",
    ] {
        let error = client.extractor::<Count>().max_attempts(1).extract("three").await.unwrap_err();
        let shown = format!("{error} {:?} {:?}", error.trace_id(), error.attempts());
        assert!(shown.contains(words), "{shown}");
        assert!(
            ![KEY, "header-secret", "secret/1", "secret%2F1"]
                .iter()
                .any(|secret| shown.contains(secret)),
            "{shown}"
        );
    }
}

/// Runs again in a child process, since the proxy is read from the environment.
#[tokio::test]
async fn a_loopback_url_skips_the_proxy() {
    let server = Server::recording(|_| Response::content(THREE));
    if std::env::var_os("PROXY_TEST_CHILD").is_some() {
        Count::extract(&deepseek_at(&server).build().unwrap(), "three").await.unwrap();
        return assert_eq!(server.requests().len(), 1);
    }
    let mut child = std::process::Command::new(std::env::current_exe().unwrap());
    child
        .arg("a_loopback_url_skips_the_proxy")
        .env("PROXY_TEST_CHILD", "1")
        .env("HTTP_PROXY", &server.url);
    child.env_remove("NO_PROXY").env_remove("no_proxy");
    let output = tokio::task::spawn_blocking(move || child.output()).await.unwrap().unwrap();
    assert!(
        String::from_utf8_lossy(&output.stdout).contains("1 passed")
            && server.requests().is_empty()
    );
}
