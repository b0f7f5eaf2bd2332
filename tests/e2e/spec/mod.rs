//! `auditscan spec`.

mod answers;
mod classes;
mod mapping;
mod modes;
mod script;
mod validation;

use serde_json::Value;

use crate::support::{Repo, items};

const AUDIT: &str = ".workflow/audits/2026-01-01";
const CONFIG: &str = "openspec/.audit-config.json";
const LOGIN_SPEC: &str = "openspec/specs/login/spec.md";

const LOCKOUT: &str = "### Requirement: Account lockout
The system SHALL lock an account after 5 failed attempts.

#### Scenario: Locked account is refused
- **WHEN** a locked account signs in
- **THEN** show the error \"This account is locked for today\"
";
const LOGIN_CODE: &str = "def sign_in(account, password):
    # Lock the account after too many failed attempts.
    if account.failed_attempts >= 5:
        account.lock()
    if account.locked:
        raise Refused(\"This account is locked for today\")
    if account.country == \"AQ\":
        raise Refused(\"Service is unavailable in your region at present\")
    if account.plan.tier(password) == account.expected:
        account.promote()
";
const INVOICE: &str = "### Requirement: Invoice total
The system SHALL add up the invoice lines into a total.

#### Scenario: Empty invoice
- **WHEN** an invoice has no lines
- **THEN** its total is zero
";

fn spec(requirements: &str) -> String {
    format!(
        "## Purpose\nWhat the shop's customers can rely on, said at sufficient length.\n\n## Requirements\n{requirements}"
    )
}

/// Two capabilities and four modules, committed.
pub(crate) fn shop() -> Repo {
    let repo = Repo::new(&[
        (LOGIN_SPEC, &spec(LOCKOUT)),
        ("openspec/specs/sales/billing/spec.md", &spec(INVOICE)),
        ("access/session.py", LOGIN_CODE),
        (
            "money/invoice.go",
            "package money\n\n// Total adds up the invoice lines.\nfunc Total(lines []int) int {\n\treturn sum(lines)\n}\n",
        ),
        ("paint/brush.ts", "export function stroke(wide: boolean) {\n  return wide ? thick() : thin();\n}\n"),
        ("sound/lib.rs", "pub fn beep() -> Result<u8, Fault> {\n    Ok(device()?.tone())\n}\n"),
    ]);
    repo.commit("Open the shop");
    repo
}

/// The findings of an audit that writes nothing, each as `STATUS RULE PATH:LINE`.
fn findings(repo: &Repo, arguments: &[&str]) -> Vec<String> {
    let describe = |finding: &Value| {
        let [status, rule, path] = ["status", "rule", "path"].map(|key| finding[key].as_str().unwrap());
        format!("{status} {rule} {path}:{}", finding["line"])
    };
    items(&repo.json(&[&["spec", "--dry-run"], arguments].concat())["findings"]).iter().map(describe).collect()
}

fn read_json(repo: &Repo, path: &str) -> Value {
    serde_json::from_str(&repo.read(path)).unwrap()
}
