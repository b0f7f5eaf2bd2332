//! A sign-in that is given a password, and never holds it against anything.

use auditscan_engine::vocabulary::{Table, words};
use auditscan_engine::{FileView, code};
use auditscan_grammars::{Kind, Node, Op, Role};

use super::Suppression;
use crate::reading::calls::{is_log, is_print, is_pure};
use crate::reading::guards::is_opted_in;
use crate::reading::success::{self, endings};
use crate::reading::{Site, extent, reads, routes};

pub(super) static SIGN_INS: Table = Table::new(
    "sign-in-words",
    "Words of the functions and routes that let somebody in for a password.",
    "login log_in signin sign_in authenticate authorize",
);
const LARGEST_SIGN_IN: u32 = 600;

pub(super) fn unchecked<'m>(file: &FileView<'m>, function: Node<'m>) -> Option<Suppression> {
    let is_marked = |name: &&str| ["ogin", "ign", "uth"].iter().any(|mark| name.contains(mark));
    let names = function.name().into_iter().chain(routes(function).take(1).filter(|_| function.name().is_none()));
    let name = names.filter(is_marked).find(|name| file.words.within(&SIGN_INS, name))?;
    let is_password = |node: &Node| node.is(Kind::Name) && words(node.text())[..] == ["password"];
    // `{ password: "***" }` in a log line says nothing of what the function is given.
    let is_logged_key =
        |it: &Node| it.role() == Role::Key && it.ancestors().any(|call| is_log(file, call) || is_print(call));
    let mentions: Vec<Node> = function.subtree().filter(|it| is_password(it) && !is_logged_key(it)).collect();
    if mentions.is_empty() || function.size() > LARGEST_SIGN_IN {
        return None;
    }
    // `credentials`, of `credentials.password`, may be handed on whole.
    let holders =
        mentions.iter().filter_map(|it| it.parent().filter(|field| field.is(Kind::Field))).map(Node::chain_root);
    let is_handed_on = holders
        .flat_map(|holder| reads(file, holder))
        .any(|read| function.contains(read) && read.role() != Role::Object && !is_only_tested(file, read));
    // `const { password, ...rest } = user` only keeps a stored one out of the answer.
    let is_stripped =
        |mention: &Node| mention.lineage().any(|it| it.role() == Role::Target && it.text().contains("..."));
    let is_checked = is_handed_on
        || mentions.iter().any(is_stripped)
        || !mentions.iter().all(|&mention| is_only_tested(file, mention));
    if is_checked {
        return None;
    }
    let grant = function.subtree().find(|&node| lets_in(file, function, node))?;
    (!is_opted_in(file, grant)).then(|| Suppression {
        site: Site::new(function, extent(function)),
        key: "unchecked password".into(),
        message: format!(
            "{} lets a user in, and never checks the password that it is given. Any password will do.",
            code(name)
        ),
        is_plain: false,
        note: Some((grant.span(), "the user is let in here".to_owned())),
    })
}

/// It is only declared, logged, or tested for being there or long enough.
fn is_only_tested(file: &FileView, mention: Node) -> bool {
    let is_access =
        |link: &Node| *link == mention || link.is(Kind::Field) || link.is(Kind::Call) && link.last_name() == "trim";
    let value = mention.lineage().take_while(is_access).last().unwrap_or(mention);
    let is_tested = |link: Node| link.role() == Role::Condition;
    let tests = value.lineage().take_while(|link| *link == value || matches!(link.op(), Op::Not | Op::And | Op::Or));
    mention
        .lineage()
        .any(|link| matches!(link.role(), Role::Param | Role::Target) || is_log(file, link) || is_print(link))
        || tests.into_iter().any(is_tested)
        || value.last_name() == "length"
        || value.parent().is_some_and(|call| call.is(Kind::Call) && call.last_name() == "len")
}

fn lets_in<'m>(file: &FileView<'m>, function: Node<'m>, node: Node<'m>) -> bool {
    let is_user = |value: Node<'m>| {
        let record = file.locals.resolved(value);
        record
            .subtree()
            .flat_map(Node::entries)
            .any(|(key, _)| matches!(words(key).last().map(|it| it.as_str()), Some("email" | "token" | "user")))
    };
    let starts_session =
        matches!(node.last_name(), "setUser" | "setCurrentUser" | "setIsAuthenticated" | "setIsLoggedIn")
            && node.is(Kind::Call)
            && !is_pure(file, node)
            && node.arguments().all(|given| given.boolean() != Some(false) && !given.is(Kind::Null));
    starts_session
        || matches!(node.kind(), Kind::Return | Kind::Call)
            && node.children().any(is_user)
            && !success::is_refusal(node)
            && endings(file, function).contains(&node)
}
