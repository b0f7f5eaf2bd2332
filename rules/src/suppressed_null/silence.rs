//! Calls that change something, and whose failure nothing will notice.

use auditscan_engine::FileView;
use auditscan_grammars::{Family, Kind, Node, Role};

use crate::reading::calls::{is_awaited, is_log, is_notice, is_print};
use crate::reading::promise::{EFFECTS, first_effect};
use crate::reading::reads;

const CHANGING_METHODS: [&str; 4] = ["post", "put", "patch", "delete"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Silence {
    /// An HTTP client, which hands an error status back like any other reply.
    Status,
    /// A library of this name, which returns its errors.
    Returned(&'static str),
    Swallowed,
    Discarded,
}

impl Silence {
    /// Why a failure of this statement goes unnoticed.
    pub(super) fn of<'m>(file: &FileView<'m>, statement: Node<'m>) -> Option<Self> {
        let call = if statement.is(Kind::Assign) { statement.value()? } else { statement };
        let silence = match file.family() {
            Family::Script => in_script(file, call),
            Family::Python => in_python(file, call),
            Family::Go => in_go(file, statement, call),
            Family::Rust => in_rust(file, statement, call),
        };
        silence.filter(|&silence| silence == Self::Discarded || !is_read(file, statement))
    }

    pub(super) fn reason(self) -> String {
        match self {
            Self::Status => "An error status does not make this request fail, and its reply is never read".to_owned(),
            Self::Returned(library) => format!("{library} returns a failed call's error, which is never read"),
            Self::Swallowed => "The error of this call is swallowed".to_owned(),
            Self::Discarded => "The error of this call is discarded".to_owned(),
        }
    }

    /// Its author did not write the silence out, and so probably expects an error to be raised.
    pub(super) fn is_oversight(self) -> bool {
        matches!(self, Self::Status | Self::Returned(_))
    }
}

/// The statement keeps the outcome in a variable, and something other than a log looks at it.
fn is_read<'m>(file: &FileView<'m>, statement: Node<'m>) -> bool {
    let Some(target) = statement.child(Role::Target).filter(|_| statement.is(Kind::Assign)) else { return false };
    let is_idle = |read: Node<'m>| {
        let chain = read.lineage().take_while(|link| link.chain_root() == read).last().unwrap_or(read);
        chain.last_name() == "Close" || read.lineage().any(|link| is_log(file, link) || is_print(link))
    };
    let is_variable = matches!(target.kind(), Kind::Name | Kind::Pattern);
    !is_variable || target.bound_names().any(|name| name.text() != "_" && !reads(file, name).into_iter().all(is_idle))
}

fn imports(file: &FileView, package: &str) -> bool {
    file.model.imports.iter().any(|import| import.module.contains(package))
}

fn in_script<'m>(file: &FileView<'m>, call: Node<'m>) -> Option<Silence> {
    if !is_awaited(call) {
        return None;
    }
    match call.segments().as_slice() {
        [.., "catch"] => {
            let handler = call.arguments().next().filter(|handler| handler.is(Kind::Function))?;
            let speaks = |part: Node| matches!(part.kind(), Kind::Throw | Kind::Assign) || is_notice(file, part);
            let is_mute = first_effect(file, handler).is_none() && !handler.subtree().any(speaks);
            (is_mute && is_write(file, call.receiver()?)).then_some(Silence::Swallowed)
        }
        ["fetch"] => {
            let is_own = !file.locals.bindings(call.chain_root()).is_empty()
                || file.model.imports.iter().any(|import| import.local == "fetch");
            (!is_own && changes_by_method(call)).then_some(Silence::Status)
        }
        [client, "emails", "send"] if client.to_lowercase().contains("resend") => Some(Silence::Returned("Resend")),
        segments => {
            let is_supabase =
                segments.iter().any(|part| part.to_lowercase().contains("supabase")) || imports(file, "supabase");
            let is_handled = segments.iter().any(|part| matches!(*part, "throwOnError" | "then" | "catch"));
            (is_supabase && !is_handled && changes_table(call)).then_some(Silence::Returned("Supabase"))
        }
    }
}

fn in_python<'m>(file: &FileView<'m>, call: Node<'m>) -> Option<Silence> {
    let is_library = |name: &str| matches!(name, "requests" | "httpx" | "aiohttp");
    // `with httpx.AsyncClient() as client`, unless the client is told to raise.
    let is_session = || {
        let opened = file.locals.bindings(call.chain_root()).first().and_then(|binding| binding.value);
        opened.is_some_and(|it| is_library(it.chain_root().text()) && !it.text().contains("raise_for_status"))
    };
    let is_request = matches!(call.segments().as_slice(), [client, method]
        if call.is(Kind::Call) && CHANGING_METHODS.contains(method) && (is_library(client) || is_session()));
    (is_request && call.entry("raise_for_status").is_none()).then_some(Silence::Status)
}

fn in_go<'m>(file: &FileView<'m>, statement: Node<'m>, call: Node<'m>) -> Option<Silence> {
    let mut targets = statement.children_as(Role::Target).peekable();
    targets.peek()?;
    if targets.all(|target| target.text() == "_") {
        return is_write(file, call).then_some(Silence::Discarded);
    }
    let is_changing_request = || {
        let built = call.arguments().next().and_then(|request| file.locals.bindings(request).first()?.value);
        built.into_iter().flat_map(Node::arguments).any(|method| {
            let method = method.constant_string().unwrap_or(method.last_name().trim_start_matches("Method"));
            CHANGING_METHODS.iter().any(|it| method.eq_ignore_ascii_case(it))
        })
    };
    let is_request = match call.segments().as_slice() {
        [.., client, "Post" | "PostForm"] => client.to_lowercase().contains("http") || call.arguments().count() == 3,
        [.., "Do"] => is_changing_request(),
        _ => false,
    };
    (is_request && imports(file, "net/http")).then_some(Silence::Status)
}

fn in_rust<'m>(file: &FileView<'m>, statement: Node<'m>, call: Node<'m>) -> Option<Silence> {
    let links = || std::iter::successors(Some(call), |link| link.chain_link());
    let has = |method: &str| links().any(|link| link.is(Kind::Call) && link.last_name() == method);
    let is_request =
        has("send") && CHANGING_METHODS.iter().any(|method| has(method)) && file.model.text.contains("reqwest");
    let is_dropped = statement.text().starts_with("let _ =") && !call.is(Kind::Propagate)
        || statement == call && call.last_name() == "ok";
    if is_dropped {
        return (is_request || has("execute")).then_some(Silence::Discarded);
    }
    let looks = ["error_for_status", "status", "json", "text", "bytes"].iter().any(|method| has(method));
    (is_request && !looks).then_some(Silence::Status)
}

pub(super) fn is_write(file: &FileView, call: Node) -> bool {
    let is_setter = file.family() == Family::Go && call.last_name().starts_with("Set") && call.segments().len() > 2;
    call.is(Kind::Call)
        && (is_setter
            || file.words.starts(&EFFECTS, call.last_name())
            || changes_by_method(call)
            || changes_table(call))
}

pub(super) fn changes_by_method(call: Node) -> bool {
    let method = call.arguments().find_map(|options| options.entry("method")?.constant_string());
    method.is_some_and(|method| CHANGING_METHODS.iter().any(|it| method.eq_ignore_ascii_case(it)))
}

fn changes_table(call: Node) -> bool {
    call.segments().windows(2).any(|pair| matches!(pair, ["from", "insert" | "update" | "upsert" | "delete"]))
}
