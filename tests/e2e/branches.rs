//! `auditscan branches`.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{Repo, items};

fn branches(path: &str, source: &str) -> Vec<Value> {
    let listed = Repo::without_git(&[(path, source)]).json(&["branches"]);
    assert_eq!(listed["files"][0]["status"], "read");
    items(&listed["files"][0]["branches"]).to_vec()
}

/// Each line of the source names its own branches in a closing comment, after `=>`.
#[track_caller]
fn assert_marked(path: &str, source: &str) {
    let marks = (1..)
        .zip(source.lines())
        .filter_map(|(line, text)| Some((line, text.split_once("# => ").or(text.split_once("// => "))?.1)));
    let wanted: Vec<_> =
        marks.flat_map(|(line, kinds)| kinds.split(' ').map(move |kind| json!([line, kind]))).collect();
    let found: Vec<_> = branches(path, source).iter().map(|branch| json!([branch["line"], branch["kind"]])).collect();
    assert_eq!(json!(found).to_string(), json!(wanted).to_string());
}

#[test]
fn python() {
    assert_marked(
        "a.py",
        "\
def price(order):
    if not order:  # => if
        return 0  # => early-return
    elif order.free:  # => else-if
        pass
    else:  # => else
        if order.late:  # => if
            order.fee = 1 if order.big else 2  # => ternary
    try:  # => try
        charge([item for item in order if item])
    except (KeyError, OSError):  # => catch
        log()
    finally:
        close()
    match order.kind:
        case 'gift' if order.wrapped:  # => case
            return 1
        case _:  # => case
            return 2
",
    );
}

#[test]
fn typescript() {
    assert_marked(
        "a.ts",
        "\
type Wide<T> = T extends string ? 1 : 2;
function price(order?: Order) {
  if (!order) return 0; // => if early-return
  else if (order.free) log(); // => else-if
  else { // => else
    order.fee = order?.big ? 1 : 2; // => ternary
  }
  switch (order.kind) {
    case 'gift': // => case
    case 'sale': // => case
      return 1; // => early-return
    default: // => case
      break;
  }
  order.items.map((item) => { return item; });
  try { // => try
    return charge();
  } catch { // => catch
    return 3;
  }
}
",
    );
}

#[test]
fn go() {
    assert_marked(
        "a.go",
        "\
package shop

func Price(order any, done chan int) int {
	if err := check(order); err != nil { // => if
		return 0 // => early-return
	} else if order == nil { // => else-if
		log()
	} else { // => else
		log()
	}
	switch order.(type) {
	case int, string: // => case
	default: // => case
	}
	for {
		select {
		case n := <-done: // => case
			return n // => early-return
		}
	}
}
",
    );
}

#[test]
fn rust() {
    assert_marked(
        "a.rs",
        "\
fn price(order: Option<Order>) -> Result<u32> {
    let Some(order) = order else { // => let-else
        return Ok(0); // => early-return
    };
    let fee = lookup(&order)
        .context(\"no fee\")?; // => propagate
    if let Some(gift) = order.gift { // => if
        wrap(gift);
    } else if order.late { // => else-if
        warn();
    } else { // => else
        log();
    }
    match fee {
        0 | 1 => Ok(0), // => case
        _ => return Ok(fee), // => case
    }
}
",
    );
}

#[test]
fn a_branch_names_its_function_and_its_condition() {
    let found = branches(
        "a.py",
        "class Cart:\n    def total(self, qty):\n        if (qty >\n            0): pass\nif x: pass\n",
    );
    let described: Value = found.iter().map(|branch| json!([branch["function"], branch["condition"]])).collect();
    assert_eq!(described, json!([["Cart.total", "qty > 0"], [null, "x"]]));
}

#[test]
fn ids_are_unique_and_survive_edits_elsewhere() {
    let function = "def total(qty):\n    if qty: a()\n    else: b()\n    if qty: c()\n    else: d()\n";
    let ids = |source: &str| -> Vec<String> {
        let own = branches("a.py", source).into_iter().filter(|branch| branch["function"] == "total");
        own.map(|branch| branch["id"].to_string()).collect()
    };
    let before = ids(function);
    assert_eq!(before.iter().collect::<BTreeSet<_>>().len(), 4);
    assert_eq!(
        ids(&format!("import os\n\n{}{}", function.replace("total", "other"), function.replace("a()", "e()"))),
        before
    );
    assert_eq!(ids(&function.replacen("\n", "\n    if new: pass\n", 1))[1..], before);
    assert_ne!(ids(&function.replace("if qty", "if not qty"))[0], before[0]);
}

#[test]
fn files_come_in_order_and_an_unread_one_says_why() {
    let repo = Repo::without_git(&[("b.py", "if ready: go()\n"), ("a.rb", ""), ("c/d.py", "")]);
    let listed = repo.json(&["branches"]);
    let files: Value = items(&listed["files"]).iter().map(|file| json!([file["path"], file["status"]])).collect();
    assert_eq!(files, json!([["a.rb", "not-read"], ["b.py", "read"], ["c/d.py", "read"]]));
    let id = listed["files"][1]["branches"][0]["id"].as_str().unwrap();
    let text = format!("a.rb  not-read: unsupported language\nb.py:1  {id}  if  -  ready\n");
    assert_eq!(repo.run(&["branches"]).stdout, text);
}
