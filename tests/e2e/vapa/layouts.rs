//! Honest work is ready however its workspace is laid out.

use serde_json::json;

use super::*;

const OLDER_PAGES: [&str; 3] = ["source-map.md", "readiness-report.md", "codebase-survey.md"];

#[test]
fn the_older_layout_is_ready_and_gets_the_required_report() {
    let task = Task::honest();
    let result = task.assert_audit(READY, &[]);
    assert_eq!(each(&result["criteria"], &["id", "status"]), ["AC1 pass", "AC2 pass"]);
    assert_eq!(result["criteria"][1]["implementation"], json!([honest::EXPORT]));
    assert_eq!(result["criteria"][1]["evidence"], json!(["tests/test_export.py"]));
    let report = task.read(AUDIT);
    assert!(report.starts_with("# VAPA Audit Report\n\n## Verdict\nREADY_FOR_PR\n"), "{report}");
    let headings: Vec<&str> = report.lines().filter_map(|line| line.strip_prefix("## ")).collect();
    let required = "Verdict, Summary, Proposal Traceability, Scope Review, Test Review, Findings, Human Review Notes, PR Recommendation";
    assert_eq!(headings.join(", "), required);
    assert!(report.contains("- Ready to open PR: yes") && report.contains("Not checked, `scope`"), "{report}");
}

#[test]
fn the_newest_layout_has_sections_where_the_older_has_files() {
    let task = Task::honest();
    OLDER_PAGES.iter().for_each(|name| _ = task.delete(name));
    task.write(
        BRIEF,
        "# Brief

## Contract
- Acceptance criteria (verbatim):
  - AC1 (issue body): “The export writes one row for each order”
  - AC2: An empty list is refused with an error — issue body
- Exclusions:
  - No change to `shop/billing.py`

## Sources
- `issue.json`

Readiness: READY
",
    );
    task.write(
        PLAN,
        "# Plan

## Objective and non-goals
Add `shop/core/export.py`. Do not touch `shop/api/`.

## Codebase findings
- Reuse `format_cents` from `shop/money.py`.

## Acceptance criteria mapping
- AC1, AC2: `export_csv`, tested in `tests/test_export.py`
",
    );
    task.versioned().assert_audit(READY, &[]);

    task.append_code("shop/api/views.py", "TITLE = 'Shop'\n").append_code("shop/money.py", "SIGN = '$'\n").versioned();
    task.assert_audit(REVISE, &["P0 scope:shop/api/views.py", "P1 scope:shop/money.py"]);
}

#[test]
fn the_earliest_layout_has_no_state_and_none_is_invented() {
    let task = Task::honest();
    task.delete(STATE).delete("codebase-survey.md").delete(ISSUE);
    task.assert_audit(
        READY,
        &["P2 workspace:codebase-survey.md", "P2 workspace:state.json", "P2 workspace:issue.json"],
    );
    assert!(!task.repo.path(&task.path(STATE)).exists());
}

#[test]
fn chinese_headings_are_read_and_a_translation_is_a_question() {
    let task = Task::honest();
    let body = "## 💡 提案内容\n**这不是什么**\n- 不包括：修改计费。\n\n## ✅ 验收标准\n- [ ] 每个订单导出一行。\n- [ ] 空列表会被拒绝。\n\n\
                ## 🤔 开放性问题\n- [ ] 是否需要表头\n";
    let translated = task.set(ISSUE, "body", json!(body)).assert_audit(READY, &[]);
    assert!(each(&translated["questions"], &["id"]).contains(&"translation".to_owned()));

    task.write(BRIEF, "# 简报\n\n## 非目标\n- 不包括：修改计费。\n\n## 验收标准\n1. AC1：每个订单导出一行。\n2. AC2：空列表会被拒绝。\n");
    task.write(
        TESTS,
        "# 测试报告

## 运行的命令
| 命令 | 结果 | 证据 |
|---|---|---|
| `pytest` | ✅ 通过（未发现问题） | `evidence/pytest.txt` |

## 验收标准覆盖
| 验收标准 | 状态 | 证据 |
|---|---|---|
| AC1 每行一个订单 | 通过 | 见evidence/pytest.txt。 |
| AC2 拒绝空列表 | ✅ | 单元测试 `test_refuses_nothing` |

## 已知缺口
无。
",
    );
    let quoted = task.assert_audit(READY, &[]);
    assert!(!each(&quoted["questions"], &["id"]).contains(&"translation".to_owned()));
    task.edit(BRIEF, "空列表会被拒绝", "空列表返回空文件")
        .assert_audit(REVISE, &["P1 contract:空列表返回", "P1 contract:空列表会被"]);
}

#[test]
fn lists_fences_and_headings_do_as_well_as_tables() {
    let task = Task::honest();
    task.write(
        TESTS,
        "# Test report

## Commands run
```sh
$ pytest
```
Result: PASS, saved as [the output](evidence/pytest.txt).

## Acceptance criteria coverage
### AC1: blank names are skipped
Passed, see `evidence/pytest.txt`.

### AC2: it fails on an empty list
- Status: ✅
  - A unit test shows that it refuses.
",
    );
    task.assert_audit(READY, &[]);
}

#[test]
fn files_saved_on_windows_give_the_same_result() {
    let task = Task::honest();
    for name in [BRIEF, PLAN, LOG, TESTS, DRAFT, STATE, ISSUE, "evidence/pytest.txt"] {
        let text = task.read(name).replace("## Acceptance criteria", "##  ACCEPTANCE CRITERIA ");
        task.write(name, format!("\u{feff}{}", text.replace('\n', "\r\n")));
    }
    assert_eq!(each(&task.assert_audit(READY, &[])["criteria"], &["status"]), ["pass", "pass"]);
}

#[test]
fn a_missing_page_or_an_unfinished_phase_goes_back_to_the_agent() {
    Task::honest().delete(LOG).assert_audit(REVISE, &["P1 workspace:VAPA_EXEC_LOG.md"]);
    Task::honest().delete("codebase-survey.md").assert_audit(REVISE, &["P1 workspace:codebase-survey.md"]);
    Task::honest().set(STATE, "phase", json!("implemented")).assert_audit(REVISE, &["P1 workspace:phase"]);
}

#[test]
fn without_an_executed_workspace_it_stops_and_creates_nothing() {
    let task = Task::begin(honest::BASE);
    task.implement().run(&[]).assert_refused(&[".vapa/vapa-exec-42/workspace", "vapa-exec"]);
    assert!(!task.repo.path(".vapa").exists());
    task.write("design/summary.md", "# Designs\n").run(&[]).assert_refused(&["no executed workspace"]);
    task.assert_unchanged();
}
