//! A PostgreSQL server on loopback, for the tests and the benchmark. It ends with the process that started it.

#![allow(dead_code, reason = "each user needs a part")]

use std::io::{BufRead, BufReader, Lines, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{ChildStdin, ChildStdout, Command, Stdio};

pub const PASSWORD: &str = "s3cret-of-the-store";

/// Each line of input restarts the server, as after a crash. The end of the input removes it.
const SCRIPT: &str = r#"
    set -e
    data=$(mktemp -d) && cd "$data"
    trap '"$BIN/pg_ctl" -D "$data/db" stop -m immediate >/dev/null; rm -rf "$data"' EXIT
    umask 077
    printf %s "$PASSWORD" >password
    "$BIN/initdb" -D db -U agent --pwfile password --auth scram-sha-256 --no-sync -E UTF8 --locale C >/dev/null
    printf %s "$CERTIFICATE" >db/server.crt
    printf %s "$KEY" >db/server.key
    while "$BIN/pg_ctl" -D db -l log -o "-h 127.0.0.1 -p $PORT -k $data $SETTINGS" start >/dev/null; do
        echo ready
        read -r _
        "$BIN/pg_ctl" -D db stop -m immediate >/dev/null
        sleep 3
    done
"#;

pub struct Server {
    pub port: u16,
    input: ChildStdin,
    output: Lines<BufReader<ChildStdout>>,
}

fn programs() -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let debians = std::fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let mut folders = debians.map(|version| version.path().join("bin")).chain(std::env::split_paths(&path));
    folders.find(|folder| folder.join("initdb").exists())
}

impl Server {
    /// `settings` are its command line's, and `tls` a certificate and its key. `None` if it is not installed.
    pub fn start(settings: &str, tls: (&str, &str)) -> Option<Self> {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let mut command = Command::new("sh");
        command
            .args(["-c", SCRIPT])
            .env("BIN", programs()?)
            .env("PORT", port.to_string())
            .env_remove("TMPDIR");
        command.envs([
            ("PASSWORD", PASSWORD),
            ("SETTINGS", settings),
            ("CERTIFICATE", tls.0),
            ("KEY", tls.1),
        ]);
        // PostgreSQL refuses to run as root.
        #[cfg(unix)]
        if Command::new("id").arg("-u").output().unwrap().stdout == b"0\n" {
            std::os::unix::process::CommandExt::uid(&mut command, 65534).current_dir("/");
        }
        let mut script = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, output) =
            (script.stdin.take().unwrap(), BufReader::new(script.stdout.take().unwrap()).lines());
        std::thread::spawn(move || script.wait());
        let mut server = Self { port, input, output };
        server.wait_until_ready();
        Some(server)
    }

    pub fn url(&self, database: &str) -> String {
        format!("postgres://agent:{PASSWORD}@127.0.0.1:{}/{database}", self.port)
    }

    pub fn restart(&mut self) {
        self.input.write_all(b"\n").unwrap();
        self.wait_until_ready();
    }

    fn wait_until_ready(&mut self) {
        assert_eq!(
            self.output.next().and_then(Result::ok).as_deref(),
            Some("ready"),
            "PostgreSQL did not start"
        );
    }
}
