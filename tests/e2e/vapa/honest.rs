//! One honest, complete task: issue 42 adds a CSV export to a small shop.

use serde_json::json;

use super::{BRIEF, DRAFT, ISSUE, LOG, PLAN, STATE, TESTS, Task};

pub(super) const BASE: &[(&str, &str)] = &[
    ("requirements.txt", "flask==3.0\n"),
    (
        "shop/money.py",
        "def format_cents(cents):\n    whole, part = divmod(cents, 100)\n    return str(whole) + '.' + str(part).zfill(2)\n",
    ),
    ("shop/billing.py", "def charge(order):\n    return order.cents\n"),
    ("shop/api/views.py", "def show(order):\n    return str(order)\n"),
    ("shop/core/orders.py", "def total(orders):\n    return sum(order.cents for order in orders)\n"),
    ("tests/test_orders.py", "from shop.core.orders import total\n\n\ndef test_total():\n    assert total([]) == 0\n"),
];

pub(super) const EXPORT: &str = "shop/core/export.py";
const CODE: &[(&str, &str)] = &[
    (
        EXPORT,
        "from shop.money import format_cents


def export_csv(orders):
    if not orders:
        raise ValueError('no orders')
    return [order.name + ',' + format_cents(order.cents) for order in orders]
",
    ),
    (
        "tests/test_export.py",
        "import pytest

from shop.core.export import export_csv


def test_one_row_each(order):
    assert export_csv([order]) == ['tea,1.50']


def test_refuses_nothing():
    with pytest.raises(ValueError):
        export_csv([])
",
    ),
];

pub(super) const ISSUE_BODY: &str = "## Proposal
Export orders as CSV.

**What this is not**
- No change to `shop/billing.py`

## Acceptance criteria
- [ ] The export writes one row for each order
- [ ] An empty list is refused with an error

## Open questions
- [ ] Is a header wanted later?
";

const PAGES: &[(&str, &str)] = &[
    (
        BRIEF,
        "# Issue Brief — Export

## Approved scope
A CSV export of orders.

## Explicit non-goals
- No change to `shop/billing.py`

## Acceptance criteria
| # | Criterion |
|---|---|
| AC1 | The export writes one row for each order |
| AC2 | An empty list is refused with an error |

## Human decisions already made
None.
",
    ),
    ("source-map.md", "# Sources\n\n| # | Source | Location |\n|---|---|---|\n| 1 | The issue | tracker |\n"),
    ("readiness-report.md", "# Readiness\n\n## Verdict: READY\n"),
    (
        "codebase-survey.md",
        "# Survey

## Existing patterns
- `shop/core/` never imports `shop/api/`.

## Reusable assets
- `format_cents` in `shop/money.py`
",
    ),
    (
        PLAN,
        "# Plan

## Acceptance criteria mapping
| AC | Implementation element | Verification |
|---|---|---|
| AC1 rows | `export_csv` in `shop/core/export.py` | unit test |
| AC2 refusal | the guard in `export_csv` | unit test |

## Design
### Interfaces and contracts
`export_csv(orders)` is new.

### New dependencies
None.

## Files and modules likely to change
- `shop/core/*.py`
- `tests/` (new tests)
",
    ),
    (
        LOG,
        "# Log

## Files changed
| File | Change |
|---|---|
| `shop/core/export.py` | new |

## Deviations from plan
None.
",
    ),
    (
        TESTS,
        "# Test report

## Commands run
| Command | Result | Evidence |
|---|---|---|
| `pytest` | ✅ PASS | `evidence/pytest.txt` |

## Acceptance criteria coverage
| AC | Status | Evidence |
|---|---|---|
| AC1 rows | ✅ PASS | `evidence/pytest.txt` |
| AC2 refusal | ✅ | `test_refuses_nothing` |

## Known gaps / tests not run
None.
",
    ),
    ("evidence/pytest.txt", "...\n3 passed in 0.02s\n"),
    (
        DRAFT,
        "# Draft

## Suggested PR title
```
[#42] Add a CSV export
```

## Linked issue
```
Closes #42
```

## Implementation summary
Orders can be exported.

## Acceptance criteria mapping
| Criterion | Location | Status |
|---|---|---|
| Rows | `shop/core/export.py` | ✅ |
| Refusal | `export_csv` | ✅ |

## Test evidence
- `pytest` (`.vapa/vapa-exec-42/workspace/evidence/pytest.txt`)

## Known limitations
None.

## VAPA workspace
`.vapa/vapa-exec-42/workspace/`

## Suggested contribution records
| Role | Person | Basis |
|---|---|---|
| Validator | _TBD_ | — |
",
    ),
];

impl Task {
    /// In the older layout, with a flat state.
    pub(super) fn honest() -> Self {
        let task = Self::begin(BASE);
        task.implement().describe();
        task
    }

    pub(super) fn implement(&self) -> &Self {
        self.repo.write_all(CODE);
        self
    }

    pub(super) fn describe(&self) -> &Self {
        for (name, text) in PAGES {
            self.write(name, text.replace("42", self.issue));
        }
        let issue = json!({"number": 42, "body": ISSUE_BODY, "comments": [], "labels": [{"name": "status: approved"}]});
        let state = json!({
            "issue": self.issue, "size": "S", "domain": "backend", "phase": "tested",
            "branch": format!("vapa/{}-export", self.issue), "revision_count": 0, "updated_at": "2025-12-01T10:00:00Z",
        });
        self.write(ISSUE, issue.to_string()).write(STATE, state.to_string())
    }

    /// Turns the state into version 1, with the last commit as the tested one.
    pub(super) fn versioned(&self) -> &Self {
        let fields = json!({
            "schema_version": 1, "run_id": "run-1", "mode": "inline", "phase": "tested",
            "defect_fix_rounds": 0, "last_event_seq": 1, "audit": null,
            "activity": {"state": "idle", "actor": null, "heartbeat_at": null, "waiting_for": []},
            "evidence": {"plan": PLAN, "tests": TESTS, "audit": null, "tested_commit": self.repo.commit("Tested")},
            "tracker": {"desired_status": null, "observed_statuses": [], "observed_at": null, "sync": "unavailable"},
        });
        for (field, value) in fields.as_object().unwrap() {
            self.set(STATE, field, value.clone());
        }
        let event = json!({
            "schema_version": 1, "seq": 1, "event_id": "e1", "at": "2025-12-01T10:00:00Z", "run_id": "run-1",
            "issue": self.issue, "actor": "agent", "type": "phase.changed", "phase": "tested", "activity": "idle",
            "source_commit": null, "evidence_ref": null, "outcome": null,
        });
        self.write("events.jsonl", format!("{event}\n"))
    }
}
