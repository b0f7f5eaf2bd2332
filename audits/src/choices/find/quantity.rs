//! The amount that a constant expression stands for. Durations are in seconds.

use auditscan_grammars::{Kind, Node, Op};

pub(super) fn amount(node: Node) -> Option<f64> {
    // Nothing that a person writes as one value is larger, and the recursion stays shallow.
    const MOST_NODES: u32 = 24;
    if node.size() > MOST_NODES {
        return None;
    }
    match node.kind() {
        Kind::Number | Kind::Unary => node.number(),
        Kind::Field if node.chain_root().text() == "time" => seconds_in(node.last_name()),
        Kind::Binary => {
            let left = node.first_child()?;
            let (left, right) = (amount(left)?, amount(left.next_sibling()?)?);
            match node.op() {
                Op::Multiply => Some(left * right),
                Op::Divide => Some(left / right),
                Op::Add => Some(left + right),
                Op::Power => Some(left.powf(right)),
                Op::Bitwise if node.text().contains("<<") => Some(left * right.exp2()),
                _ => None,
            }
        }
        Kind::Call => {
            let only = node.arguments().next().filter(|_| node.arguments().count() == 1)?;
            match node.last_name() {
                "timedelta" => Some(amount(only.value()?)? * seconds_in(only.key()?)?),
                "Some" | "Duration" | "dec" => amount(only),
                "Decimal" => amount(only).or_else(|| only.constant_string()?.parse().ok()),
                "min" => None,
                unit => Some(amount(only)? * seconds_in(unit.trim_start_matches("from_"))?),
            }
        }
        _ => None,
    }
}

fn seconds_in(unit: &str) -> Option<f64> {
    Some(match unit.to_ascii_lowercase().trim_end_matches("_f64").trim_end_matches('s') {
        "milli" | "millisecond" => 0.001,
        "sec" | "second" => 1.0,
        "min" | "minute" => 60.0,
        "hour" => 3_600.0,
        "day" => 86_400.0,
        "week" => 604_800.0,
        _ => return None,
    })
}
