//! What a client takes from its surroundings: proxies, and CA certificates.
//!
//! Both are read from environment variables, so each test runs again in a child process that has them.

use std::process::Command;
use std::time::Duration;

use deepseek_typed::prelude::*;
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};

use crate::server::{Response, Server};
use crate::{Count, THREE, deepseek_at};

const CHILD_MARK: &str = "ENVIRONMENT_TEST_CHILD";

/// A reserved name that no resolver knows. Only the test's proxy can reach it.
const HIDDEN_HOST: &str = "model.invalid";

fn is_child() -> bool {
    std::env::var_os(CHILD_MARK).is_some()
}

/// Runs the test `name` with `variables`, and with no other setting of a proxy. It must pass.
async fn run_in_child(name: &str, variables: &[(&str, &str)]) {
    let mut child = Command::new(std::env::current_exe().unwrap());
    for proxy in ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"] {
        child.env_remove(proxy).env_remove(proxy.to_lowercase());
    }
    child.arg(name).env(CHILD_MARK, "1").envs(variables.iter().copied());

    let output = tokio::task::spawn_blocking(move || child.output()).await.unwrap().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(printed.contains("1 passed"), "{printed}");
}

#[tokio::test]
async fn a_loopback_url_skips_the_proxy() {
    let server = Server::recording(|_| Response::content(THREE));
    if is_child() {
        Count::extract(&deepseek_at(&server).build().unwrap(), "three").await.unwrap();
        return assert_eq!(server.requests().len(), 1);
    }
    run_in_child("a_loopback_url_skips_the_proxy", &[("HTTP_PROXY", &server.url)]).await;
    assert!(server.requests().is_empty());
}

/// Serves one SOCKS5 connection (RFC 1928), and relays it to `server` whatever it asks for. Gives the
/// host that it asked for, as bytes.
async fn relay_socks(listener: TcpListener, server: String) -> std::io::Result<Vec<u8>> {
    const NO_AUTHENTICATION: [u8; 2] = [5, 0];
    const CONNECTED: [u8; 10] = [5, 0, 0, 1, 0, 0, 0, 0, 0, 0];
    const IPV4: u8 = 1;

    let (mut client, _) = listener.accept().await?;
    assert_eq!(client.read_u8().await?, 5, "the version of SOCKS");
    let mut methods = vec![0; client.read_u8().await?.into()];
    client.read_exact(&mut methods).await?;
    client.write_all(&NO_AUTHENTICATION).await?;

    let [_version, _command, _, address_type] = client.read_u32().await?.to_be_bytes();
    let length = if address_type == IPV4 { 4 } else { client.read_u8().await? };
    let mut host = vec![0; length.into()];
    client.read_exact(&mut host).await?;
    let _port = client.read_u16().await?;
    client.write_all(&CONNECTED).await?;

    let mut upstream = TcpStream::connect(server.trim_start_matches("http://")).await?;
    tokio::spawn(async move { copy_bidirectional(&mut client, &mut upstream).await });
    Ok(host)
}

#[tokio::test]
async fn all_proxy_may_name_a_socks_proxy() {
    if is_child() {
        let builder = Client::builder().base_url(format!("http://{HIDDEN_HOST}"));
        let client = builder.max_retries(0).deadline(Duration::from_secs(30)).build().unwrap();
        return assert_eq!(Count::extract(&client, "three").await.unwrap().count, 3);
    }
    let server = Server::script([Response::content(THREE)]);
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let proxy_url = format!("socks5h://{}", listener.local_addr().unwrap());
    let proxy = tokio::spawn(relay_socks(listener, server.url.clone()));

    run_in_child("all_proxy_may_name_a_socks_proxy", &[("ALL_PROXY", &proxy_url)]).await;

    assert_eq!(proxy.await.unwrap().unwrap(), HIDDEN_HOST.as_bytes());
}

/// With `socks5://` the client looks the host up itself, so it has to be on loopback here. Only a
/// pool of one's own sends that to a proxy.
#[tokio::test]
async fn a_socks5_proxy_is_given_the_servers_address() {
    let server = Server::script([Response::content(THREE)]);
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let proxy_url = format!("socks5://{}", listener.local_addr().unwrap());
    let proxy = tokio::spawn(relay_socks(listener, server.url.clone()));

    let setting = deepseek_typed::reqwest::Proxy::all(proxy_url).unwrap();
    let pool = deepseek_typed::reqwest::Client::builder().proxy(setting).build().unwrap();
    let builder = deepseek_at(&server).http_client(pool).deadline(Duration::from_secs(30));
    assert_eq!(Count::extract(&builder.build().unwrap(), "three").await.unwrap().count, 3);

    let asked_for = tokio::time::timeout(Duration::from_secs(30), proxy).await.unwrap();
    assert_eq!(asked_for.unwrap().unwrap(), [127, 0, 0, 1]);
}

/// Other systems keep their certificates where no variable can hide them.
#[cfg(all(target_os = "linux", feature = "rustls", not(feature = "native-tls")))]
#[tokio::test]
async fn without_ca_certificates_only_https_fails() {
    if !is_child() {
        let nowhere = [("SSL_CERT_FILE", "/dev/null"), ("SSL_CERT_DIR", "")];
        return run_in_child("without_ca_certificates_only_https_fails", &nowhere).await;
    }
    let server = Server::script([Response::content(THREE)]);
    let client = deepseek_at(&server).build().unwrap();
    assert_eq!(Count::extract(&client, "three").await.unwrap().count, 3);

    let error = Client::builder().base_url("https://localhost").build().unwrap_err();
    assert_eq!(error.kind(), deepseek_typed::ErrorKind::Config);
    assert!(error.to_string().contains("CA certificates"), "{error}");
}
