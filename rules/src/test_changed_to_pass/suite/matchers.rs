//! The assertion calls of unittest, pytest, jest, vitest, chai, node:assert, testify and Rust's macros.

use auditscan_engine::FileView;
use auditscan_engine::vocabulary::words;
use auditscan_grammars::{Family, Kind, Node, Role};

use super::claims::{self, Claim, Relation, claim, conditions, equality, membership, near, ordering};
use super::tokens::{self, quantity};
use crate::test_changed_to_pass::words::CHECKERS;

const RAISES: &str = "<raises>";
/// Words of a matcher's name that do not tell one matcher from another.
const FILLERS: [&str; 13] =
    ["assert", "debug", "to", "be", "have", "been", "is", "strict", "deep", "not", "no", "does", "prop"];

/// An assertion call taken apart.
struct Call<'m> {
    node: Node<'m>,
    /// Its name in lower case, without fillers: `calledwith` for `toHaveBeenCalledWith`.
    matcher: String,
    is_negated: bool,
    operands: Vec<Node<'m>>,
}

/// The claims of the outermost node of a chain, when it is an assertion.
pub(super) fn read<'m>(file: &FileView<'m>, node: Node<'m>) -> Option<Vec<Claim>> {
    let call = take_apart(file, node)?;
    let claims = raising(file, &call).or_else(|| known(file, &call)).or_else(|| unknown(file, &call))?;
    Some(claims.into_iter().map(|claim| claim.unless(call.is_negated)).collect())
}

fn take_apart<'m>(file: &FileView<'m>, node: Node<'m>) -> Option<Call<'m>> {
    let segments = node.segments();
    let (&name, before) = segments.split_last()?;
    let mut operands: Vec<Node> = node.arguments().filter(|argument| !argument.is(Kind::Pair)).collect();
    let mut links = std::iter::successors(node.chain_link(), |link| link.chain_link());
    let expectation =
        links.find(|link| link.is(Kind::Call) && matches!(link.segments()[..], ["expect", ..] | [_, "expect"]));
    let mut name = name.to_owned();
    match file.family() {
        Family::Script if expectation.is_some() => operands.insert(0, expectation?.arguments().next()?),
        Family::Script if before.contains(&"should") => operands.insert(0, node.chain_root()),
        _ if !node.is(Kind::Call) || name == "expect" => return None,
        Family::Go if is_testify(node, before) => {
            operands.retain(|operand| !matches!(operand.last_name(), "t" | "T" | "tb"));
            name = name.strip_suffix('f').filter(|_| !name.ends_with("Of")).unwrap_or(&name).to_owned();
        }
        Family::Python if name.starts_with("assert_") && ["call", "await"].iter().any(|word| name.contains(word)) => {
            operands = node.receiver().into_iter().chain(node.arguments()).collect();
        }
        Family::Python if matches!(name.as_str(), "raises" | "warns") => {}
        _ if before.last() == Some(&"assert") || file.words.starts(&CHECKERS, &name) && is_own_helper(node) => {}
        _ => return None,
    }
    let parts = words(&name);
    let negations = parts.iter().map(|part| part.as_str()).chain(before.iter().copied());
    Some(Call {
        node,
        is_negated: negations.filter(|word| matches!(*word, "not" | "no")).count() % 2 == 1,
        matcher: parts.iter().filter(|part| !FILLERS.contains(&part.as_str())).map(|part| part.as_str()).collect(),
        operands,
    })
}

fn is_testify(call: Node, before: &[&str]) -> bool {
    let is_suite = |name: &str| {
        let receivers = call.ancestors().filter_map(|holder| holder.child(Role::Receiver)?.child(Role::Target));
        receivers.map(Node::text).any(|receiver| receiver == name)
    };
    match before {
        ["assert" | "require" | "is"] | [_, "Require" | "Assert"] => call.last_name() != "New",
        [only] => is_suite(only) && !matches!(call.last_name(), "T" | "Run" | "Require" | "Assert"),
        _ => false,
    }
}

/// `assert_valid(x)` asserts wherever it stands; `verify_token(x)` only when nothing takes its result.
fn is_own_helper(call: Node) -> bool {
    let is_plain = call.receiver().is_none_or(|receiver| matches!(receiver.text(), "self" | "this"));
    call.last_name().to_ascii_lowercase().contains("assert") || is_plain && call.statement() == call
}

fn raising<'m>(file: &FileView<'m>, call: &Call<'m>) -> Option<Vec<Claim>> {
    let error = match call.matcher.as_str() {
        "raises" | "raisesregex" | "warns" | "raisesmessage" => call.operands.first(),
        "throw" | "throws" | "throwerror" | "rejects" | "reject" | "panics" => call.operands.get(1),
        _ => return None,
    };
    let about =
        |what: &str, claim: Claim| Claim { subject: vec![what.to_owned()], origin: vec![what.to_owned()], ..claim };
    let relation = match error {
        Some(several) if several.is(Kind::List) => Relation::OneOf(several.children().count()),
        Some(error) if !matches!(error.text(), "Exception" | "BaseException" | "Error") => Relation::Equal,
        _ => Relation::Exists,
    };
    let message =
        call.node.entry("match").or(call.operands.get(1).copied().filter(|_| call.matcher.starts_with("raises")));
    let message = message.filter(|text| text.is(Kind::Text));
    let message = message.map(|text| about("<message>", claim(file, text, Relation::Partly, Some(text))));
    Some([about(RAISES, claim(file, call.node, relation, error.copied()))].into_iter().chain(message).collect())
}

fn known<'m>(file: &FileView<'m>, call: &Call<'m>) -> Option<Vec<Claim>> {
    let (first, second, third) = (*call.operands.first()?, call.operands.get(1).copied(), call.operands.get(2));
    let plain = |relation| claim(file, first, relation, second);
    let fixed = |relation, token| claim(file, first, relation, None).expecting(token);
    let is_go = file.family() == Family::Go;
    Some(vec![match call.matcher.as_str() {
        "" if call.node.last_name() == "toBe" || call.node.last_name().starts_with("assertIs") => {
            equality(file, first, second?)
        }
        "" | "ok" | "true" | "truthy" => return Some(conditions(file, first, true)),
        "false" | "falsy" => return Some(conditions(file, first, false)),
        "equal" | "equalvalues" | "exactly" | "same" | "jsoneq" if is_go => equality(file, second?, first),
        "equal"
        | "equals"
        | "eq"
        | "eql"
        | "listequal"
        | "dictequal"
        | "setequal"
        | "tupleequal"
        | "countequal"
        | "sequenceequal"
        | "multilineequal"
        | "arrayequal"
        | "frameequal"
        | "equalerror"
        | "elementsmatch"
        | "matchinlinesnapshot" => equality(file, first, second?),
        "error" if call.node.last_name().ends_with("Is") => equality(file, first, second?),
        "ne" => equality(file, first, second?).negated(),
        "closeto" | "close" if call.node.last_name() == "toBeCloseTo" => {
            let digits = third.map_or(Some(2.0), |&digits| quantity(file, digits));
            near(file, first, second, digits.map(claims::digits_as_tolerance))
        }
        "almostequal" | "almostequals" | "arrayalmostequal" if third.is_some() => {
            near(file, first, second, quantity(file, *third?).map(claims::digits_as_tolerance))
        }
        "almostequal" | "almostequals" | "arrayalmostequal" | "allclose" => {
            near(file, first, second, claims::tolerance_of(file, call.node, 2))
        }
        "close" | "approximately" | "indelta" | "inepsilon" | "withinduration" | "relativeeq" | "absdiffeq"
        | "approxeq" => {
            near(file, first, second, call.operands.iter().skip(2).find_map(|&given| quantity(file, given)))
        }
        "contain" | "contains" | "include" | "includes" | "containequal" => membership(file, second?, first),
        "in" | "oneof" => membership(file, first, second?),
        "regexp" => claim(file, second?, Relation::Partly, Some(first)),
        "match" | "matches" | "regex" | "matchobject" | "errorcontains" | "subset" | "textcontent" => {
            plain(Relation::Partly)
        }
        "length" | "lengthof" | "len" => plain(Relation::Equal).of_length(),
        "empty" => fixed(Relation::Equal, "0").of_length(),
        "null" | "none" | "nil" | "undefined" => fixed(Relation::Equal, "null"),
        "inthedocument" | "defined" | "exist" | "exists" | "error" => fixed(Relation::Exists, "null"),
        "instance" | "instanceof" | "type" | "typeof" | "a" | "an" => plain(Relation::Exists),
        "property" if third.is_none() => plain(Relation::Exists),
        "called" | "awaited" => fixed(Relation::Exists, "<called>"),
        "calledonce" | "awaitedonce" => fixed(Relation::Holds, "<once>"),
        "calledtimes" => plain(Relation::Equal).of_length(),
        "calledwith" | "calledoncewith" | "lastcalledwith" | "awaitedwith" | "awaitedoncewith" => Claim {
            expected: call.operands[1..].iter().flat_map(|&operand| tokens::shape(operand)).collect(),
            ..plain(Relation::Equal)
        },
        name if ["greater", "above", "least", "less", "below", "most"].iter().any(|word| name.contains(word)) => {
            let is_below = ["less", "below", "most"].iter().any(|word| name.contains(word));
            claims::bounded(ordering(file, first, second?, is_below), name.contains("equal") || name == "least")
        }
        _ => return None,
    }])
}

/// A matcher or helper of unknown strength. A value written out last is taken for the expected one.
fn unknown<'m>(file: &FileView<'m>, call: &Call<'m>) -> Option<Vec<Claim>> {
    let mut operands = call.operands.iter().copied().filter(|operand| operand.text() != "t");
    let mut claim = claim(file, operands.next().unwrap_or(call.node), Relation::Holds, None);
    claim.expected = [format!("<{}>", call.matcher)].into_iter().chain(operands.flat_map(tokens::shape)).collect();
    Some(vec![claim])
}
