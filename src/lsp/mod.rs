//! `auditscan lsp`: findings as an editor's diagnostics. This thread answers the editor while another one scans.

mod checker;
mod diagnostic;
mod uri;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, mpsc};

use anyhow::{Context, Result};
use auditscan_engine::Catalogue;
use clap::Args;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use self::checker::{Checker, Document, Editor, Published};
use crate::commands::Outcome;
use crate::terminal::complain;

/// The kind of synchronisation in which each change carries the whole text.
const FULL_TEXT: u8 = 1;
/// Source files, and the files that decide how they are read.
const WATCHED: &str = "**/*.{py,pyi,pyw,ts,tsx,mts,cts,js,jsx,mjs,cjs,go,rs,toml,json,jsonl,mod,work,gitignore}";

#[derive(Args)]
pub(crate) struct Lsp {
    /// Leave out the findings recorded in this file; a relative path starts at each project's root
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Worker threads [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Neither read nor write the cache
    #[arg(long)]
    no_cache: bool,
    /// Some clients add this to every server's arguments
    #[arg(long, hide = true)]
    stdio: bool,
}

pub(crate) fn run(options: Lsp, catalogue: Catalogue) -> Result<Outcome> {
    let (connection, threads) = Connection::stdio();
    let connection = Arc::new(connection);
    let client = greet(&connection).context("the editor did not start the conversation with `initialize`")?;
    let listed = client["workspaceFolders"].as_array().map(|_| folders(&client["workspaceFolders"]));
    let editor = Editor {
        folders: listed.unwrap_or_else(|| client["rootUri"].as_str().and_then(uri::to_path).into_iter().collect()),
        documents: BTreeMap::new(),
    };
    let (states, inbox) = mpsc::channel();
    let published = Arc::<Mutex<Published>>::default();
    let (line, shared) = (Arc::downgrade(&connection), published.clone());
    let send = move |notification: Notification| {
        if let Some(line) = line.upgrade() {
            let _ = line.sender.send(notification.into());
        }
    };
    // It is never joined: leaving the editor does not wait for a scan.
    std::thread::spawn(move || {
        let checker = Checker::new(options, catalogue, shared, Box::new(send));
        checker.serve(inbox).inspect_err(|error| complain(&format!("{error:#}")))
    });
    let was_shut_down = Server { editor, states, published }.serve(&connection)?;
    drop(connection);
    threads.join().context("cannot follow the editor's messages")?;
    // The protocol asks for exit code 1 when the editor leaves without `shutdown`.
    Ok(Outcome::of(!was_shut_down))
}

/// Returns what the client said of itself.
fn greet(connection: &Connection) -> Result<Value> {
    let (id, client) = connection.initialize_start()?;
    let capabilities = json!({
        "textDocumentSync": {"openClose": true, "change": FULL_TEXT, "save": true},
        "hoverProvider": true,
        "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
    });
    let server = json!({"name": "auditscan", "version": env!("CARGO_PKG_VERSION")});
    connection.initialize_finish(id, json!({"capabilities": capabilities, "serverInfo": server}))?;
    if client["capabilities"]["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true {
        let registrations = json!({"registrations": [{
            "id": "files",
            "method": "workspace/didChangeWatchedFiles",
            "registerOptions": {"watchers": [{"globPattern": WATCHED}]},
        }]});
        connection.sender.send(Request::new(1.into(), "client/registerCapability".into(), registrations).into())?;
    }
    Ok(client)
}

fn folders(list: &Value) -> Vec<PathBuf> {
    list.as_array().into_iter().flatten().filter_map(|folder| uri::to_path(folder["uri"].as_str()?)).collect()
}

struct Server {
    editor: Editor,
    states: mpsc::Sender<Editor>,
    published: Arc<Mutex<Published>>,
}

impl Server {
    /// Whether the conversation ended as it should, after `shutdown`.
    fn serve(mut self, connection: &Connection) -> Result<bool> {
        let mut is_shut_down = false;
        for message in &connection.receiver {
            match message {
                Message::Request(request) => {
                    let refuse =
                        |code: ErrorCode, why: &str| Response::new_err(request.id.clone(), code as i32, why.into());
                    let response = match request.method.as_str() {
                        _ if is_shut_down => refuse(ErrorCode::InvalidRequest, "the server is shut down"),
                        "shutdown" => Response::new_ok(request.id, ()),
                        "textDocument/hover" => Response::new_ok(request.id, self.hover(&request.params)),
                        _ => refuse(ErrorCode::MethodNotFound, "auditscan offers only diagnostics and hover"),
                    };
                    is_shut_down |= request.method == "shutdown";
                    connection.sender.send(response.into())?;
                }
                Message::Notification(notification) if notification.method == "exit" => break,
                Message::Notification(notification) if !is_shut_down && self.follow(&notification).is_some() => {
                    self.states.send(self.editor.clone()).ok().context("the scanning thread has stopped")?;
                }
                _ => {}
            }
        }
        Ok(is_shut_down)
    }

    /// `None` for a notification that can change no finding.
    fn follow(&mut self, Notification { method, params }: &Notification) -> Option<()> {
        let (document, Editor { documents, folders: open }) = (&params["textDocument"], &mut self.editor);
        let uri = document["uri"].as_str().unwrap_or_default();
        let revision =
            |text: &Value| Some(Document::new(uri::to_path(uri)?, document["version"].as_i64(), text.as_str()?));
        match method.as_str() {
            "textDocument/didOpen" => drop(documents.insert(uri.to_owned(), revision(&document["text"])?)),
            "textDocument/didChange" => {
                *documents.get_mut(uri)? = revision(&params["contentChanges"].as_array()?.last()?["text"])?;
            }
            "textDocument/didSave" => documents.get_mut(uri)?.saves += 1,
            "textDocument/didClose" => drop(documents.remove(uri)?),
            "workspace/didChangeWatchedFiles" => {}
            "workspace/didChangeWorkspaceFolders" => {
                let removed = folders(&params["event"]["removed"]);
                open.retain(|folder| !removed.contains(folder));
                open.extend(folders(&params["event"]["added"]));
            }
            _ => return None,
        }
        Some(())
    }

    fn hover(&self, params: &Value) -> Option<Value> {
        let published = self.published.lock().ok()?;
        diagnostic::hover(published.get(params["textDocument"]["uri"].as_str()?)?, &params["position"])
    }
}
