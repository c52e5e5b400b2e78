//! How connections are opened, reused and closed, over a real socket.

use std::time::Duration;

use deepseek_typed::ErrorKind;
use deepseek_typed::prelude::*;

use crate::server::{Piece, Response, Server, bytes};
use crate::{Count, THREE, deepseek_at};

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
async fn a_refused_connection_names_the_server() {
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let url = format!("http://{}", socket.local_addr().unwrap());
    let client =
        Client::builder().base_url(&url).deadline(Duration::MAX).max_retries(1).build().unwrap();
    let error = Count::extract(&client, "three").await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Transport, "{error}");
    assert!(error.to_string().contains(&url), "{error}");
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
    assert_eq!(error.kind(), ErrorKind::TooLarge);
    assert_eq!(server.requests().len(), 1);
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
