//! The language server, driven as an editor would drive it.

use std::io::{BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::projects::{LAYERS, one_leak};
use crate::support::{Repo, Run, items};

/// Only a server that will never answer takes this long.
const PATIENCE: Duration = Duration::from_secs(120);
const PUBLISH: &str = "textDocument/publishDiagnostics";

struct Editor {
    server: Child,
    inbox: Receiver<Value>,
    /// What the server sent while the test waited for something else.
    unread: Vec<Value>,
    folder: String,
    version: u32,
}

impl Editor {
    fn on(repo: &Repo) -> Self {
        Self::start(&mut repo.command(&["lsp"]), repo.root())
    }

    fn start(command: &mut Command, folder: &Path) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (mut output, (sender, inbox)) = (BufReader::new(server.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            std::iter::from_fn(|| Message::read(&mut output).unwrap()).try_for_each(|it| sender.send(json!(it)))
        });
        let mut editor =
            Self { server, inbox, unread: Vec::new(), folder: format!("file://{}", folder.display()), version: 0 };
        let capabilities = json!({"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}}});
        let answer = editor.ask("initialize", json!({"rootUri": editor.folder, "capabilities": capabilities}));
        assert_eq!(answer["result"]["capabilities"]["textDocumentSync"]["change"], 1);
        editor.tell("initialized", json!({}));
        editor
    }

    fn uri(&self, path: &str) -> String {
        format!("{}/{path}", self.folder)
    }

    fn send(&mut self, message: impl Into<Message>) {
        message.into().write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn tell(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.into(), params));
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(Request::new(method.to_owned().into(), method.into(), params));
        self.wait(|message| message["id"] == method)
    }

    #[track_caller]
    fn wait(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(position) = self.unread.iter().position(&is_wanted) {
                return self.unread.remove(position);
            }
            let message = self.inbox.recv_timeout(PATIENCE);
            self.unread.push(message.unwrap_or_else(|error| panic!("{error}, after {:?}", self.unread)));
        }
    }

    fn open(&mut self, path: &str, text: &str) {
        self.tell("textDocument/didOpen", json!({"textDocument": {"uri": self.uri(path), "version": 0, "text": text}}));
    }

    fn change(&mut self, path: &str, text: &str) {
        self.version += 1;
        let document = json!({"uri": self.uri(path), "version": self.version});
        self.tell("textDocument/didChange", json!({"textDocument": document, "contentChanges": [{"text": text}]}));
    }

    fn act(&mut self, action: &str, path: &str) {
        self.tell(&format!("textDocument/{action}"), json!({"textDocument": {"uri": self.uri(path)}}));
    }

    /// The next diagnostics that are published for a file.
    #[track_caller]
    fn diagnostics(&mut self, path: &str) -> Value {
        let uri = self.uri(path);
        self.wait(|message| message["method"] == PUBLISH && message["params"]["uri"] == uri)["params"]["diagnostics"]
            .take()
    }

    /// The same, each as `RULE:LINE`.
    #[track_caller]
    fn codes(&mut self, path: &str) -> Vec<String> {
        let describe = |it: &Value| format!("{}:{}", it["code"].as_str().unwrap_or("-"), it["range"]["start"]["line"]);
        items(&self.diagnostics(path)).iter().map(describe).collect()
    }

    fn exit(mut self) -> Option<i32> {
        self.tell("exit", Value::Null);
        self.server.wait().unwrap().code()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}

#[test]
fn diagnostics_follow_opening_typing_saving_and_closing() {
    let (repo, path) = (one_leak(), "data/store.py");
    let mut editor = Editor::on(&repo);
    editor.open(path, &repo.read(path));
    assert_eq!(editor.codes(path), ["boundary-leak:0"]);
    editor.change(path, "import os\n");
    assert_eq!(editor.codes(path), [""; 0]);
    editor.change(path, "import os\r\nimport ui.table\r\n");
    assert_eq!(editor.codes(path), ["boundary-leak:1"]);
    editor.act("didSave", path);
    assert_eq!(editor.codes(path), ["boundary-leak:1"]);
    editor.open("ui/table.py", "");
    editor.act("didClose", path);
    assert_eq!(editor.codes(path), ["boundary-leak:0"], "the file on disk counts again");
    editor.act("didClose", "ui/table.py");
    assert_eq!(editor.codes(path), [""; 0], "a project with no open file is left");
    assert_eq!(editor.ask("shutdown", Value::Null), json!({"id": "shutdown", "result": null}));
    assert_eq!(editor.exit(), Some(0));
}

#[test]
fn an_unsaved_edit_makes_a_finding_in_a_file_that_is_not_open() {
    let repo = Repo::new(&[LAYERS, ("ui/table.py", ""), ("bridge.py", ""), ("data/my é.py", "import bridge\n")]);
    let mut editor = Editor::on(&repo);
    editor.open("bridge.py", "import os\nimport ui.table\n");
    let found = editor.diagnostics("data/my%20%C3%A9.py");
    assert_eq!((&found[0]["code"], &found[0]["severity"]), (&json!("boundary-leak"), &json!(1)));
    let step =
        items(&found[0]["relatedInformation"]).iter().find(|it| it["location"]["uri"] == editor.uri("bridge.py"));
    assert_eq!(step.unwrap()["location"]["range"]["start"]["line"], 1);
    editor.change("bridge.py", "");
    assert_eq!(editor.codes("data/my%20%C3%A9.py"), [""; 0]);
    assert_eq!(repo.read("bridge.py"), "");
}

#[test]
fn a_new_file_has_utf16_positions_a_fix_and_the_explanation_on_hover() {
    let (repo, path) = (one_leak(), "ui/new/risk.py");
    let mut editor = Editor::on(&repo);
    editor.open(path, "def blocks(score):\n    note = '😀'; return score > 0.82\n");
    let found = editor.diagnostics(path)[0].take();
    assert_eq!(found["range"], json!({"start": {"line": 1, "character": 24}, "end": {"line": 1, "character": 36}}));
    let rule = repo.json(&["explain", "hardcoded-prior"]);
    let part = |name: &str| rule[name].as_str().unwrap();
    assert!(found["severity"] == 2 && found["message"].as_str().unwrap().contains(part("summary")), "{found}");
    let document = json!({"uri": editor.uri(path)});
    let mut hover = |line: u32| {
        let params = json!({"textDocument": document, "position": {"line": line, "character": 30}});
        editor.ask("textDocument/hover", params)["result"].take()
    };
    assert!(hover(1)["contents"]["value"].as_str().unwrap().contains(part("explanation")));
    assert_eq!(hover(0), Value::Null);
}

#[test]
fn a_broken_config_is_told_once_and_its_repair_is_noticed() {
    let (repo, path) = (one_leak(), "data/store.py");
    repo.write("auditscan.toml", "layr = []\n");
    let mut editor = Editor::on(&repo);
    editor.wait(|message| message["method"] == "client/registerCapability");
    editor.open(path, &repo.read(path));
    let is_shown = |message: &Value| message["method"] == "window/showMessage";
    assert!(editor.wait(is_shown)["params"]["message"].as_str().unwrap().contains("layr"));
    assert_eq!(editor.codes(path), [""; 0]);
    editor.act("didSave", path);
    assert_eq!(editor.codes(path), [""; 0]);
    repo.write(LAYERS.0, LAYERS.1);
    editor.tell("workspace/didChangeWatchedFiles", json!({"changes": [{"uri": editor.uri(LAYERS.0), "type": 2}]}));
    assert_eq!(editor.codes(path), ["boundary-leak:0"]);
    assert!(!editor.unread.iter().any(is_shown));
}

#[test]
fn only_the_projects_own_files_are_judged() {
    let prior = "def blocks(score):\n    return score > 0.82\n";
    let repo = Repo::without_git(&[("app/venv/lib.py", prior), ("app/own.py", prior), ("library/far.py", prior)]);
    let mut editor = Editor::start(&mut repo.command(&["lsp", "--stdio"]), &repo.path("app"));
    editor.folder = format!("file://{}", repo.root().display());
    for (path, found) in [("app/venv/lib.py", 0), ("app/venv/new.py", 0), ("library/far.py", 0), ("app/own.py", 1)] {
        editor.open(path, prior);
        assert_eq!(editor.codes(path).len(), found, "{path}");
    }
    editor.open("app/api.py", "# @generated\n");
    assert_eq!(editor.diagnostics("app/api.py")[0]["message"], "This file was not read: generated.");
}

#[cfg(unix)]
#[test]
fn a_folder_opened_through_a_link_keeps_its_spelling() {
    let (repo, elsewhere) = (one_leak(), Repo::without_git(&[]));
    std::os::unix::fs::symlink(repo.root(), elsewhere.path("link")).unwrap();
    let mut editor = Editor::start(&mut repo.command(&["lsp"]), &elsewhere.path("link"));
    editor.open("ui/table.py", "");
    assert_eq!(editor.codes("data/store.py"), ["boundary-leak:0"]);
}

#[test]
fn the_baseline_and_the_cache_options_are_honoured() {
    let (repo, path) = (one_leak(), "data/store.py");
    assert_eq!(repo.run(&["baseline", "--no-cache"]).code, 0);
    for (option, found, is_cached) in [("--no-cache", 1, false), ("--baseline=auditscan-baseline.jsonl", 0, true)] {
        let cache = Repo::without_git(&[]);
        let mut editor =
            Editor::start(repo.command(&["lsp", option]).env("AUDITSCAN_CACHE_DIR", cache.root()), repo.root());
        editor.open(path, &repo.read(path));
        assert_eq!(editor.codes(path).len(), found);
        assert_eq!(cache.root().read_dir().unwrap().next().is_some(), is_cached);
    }
}

#[test]
fn wrong_messages_do_not_stop_the_server() {
    let repo = one_leak();
    let mut editor = Editor::on(&repo);
    editor.tell("textDocument/didOpen", json!({"textDocument": {"uri": "untitled:1", "text": "x"}}));
    editor.tell("textDocument/didOpen", json!([1]));
    editor.change("never/opened.py", "");
    assert_eq!(editor.ask("textDocument/rename", json!({}))["error"]["code"], -32601);
    assert_eq!(editor.ask("textDocument/hover", json!({}))["result"], Value::Null);
    editor.open("ui/table.py", "def (:\0");
    assert_eq!(editor.codes("data/store.py"), ["boundary-leak:0"]);
    assert_eq!(editor.exit(), Some(1), "the protocol's code for `exit` without `shutdown`");
}

#[test]
fn a_stream_that_is_not_the_protocol_is_refused() {
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(b"hello\n").unwrap();
    drop(writer);
    Run::of(one_leak().command(&["lsp"]).stdin(reader)).assert_refused(&["`initialize`"]);
}
