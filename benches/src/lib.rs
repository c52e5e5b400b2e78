//! What the benchmark programs share. `run.sh` runs them all.

pub mod clients;
pub mod replies;
#[path = "../../tests/support/server.rs"]
pub mod server;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

/// The `serve` program, in a process of its own so that its time and memory are not counted.
pub struct Remote {
    child: Child,
    pub url: String,
}

impl Remote {
    pub fn start(latency: Duration) -> Self {
        let program = std::env::current_exe().unwrap().with_file_name("serve");
        let mut command = Command::new(program);
        let mut child = command
            .arg(latency.as_millis().to_string())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let url = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { child, url }
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        self.child.wait().unwrap();
    }
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}
