//! What the sections and columns of a workspace's pages are called. No syntax is fixed, so a heading matches when
//! it holds one of these phrases, in any letter case.

pub(crate) type Names<'n> = &'n [&'n str];

pub(crate) const CRITERIA: Names = &["acceptance", "success criteria", "验收标准", "通过标准", "验收条件"];
pub(crate) const NON_GOALS: Names = &[
    "non goal",
    "nongoal",
    "out of scope",
    "not in scope",
    "what this is not",
    "exclusion",
    "排除项",
    "这不是什么",
    "非目标",
    "不包括",
    "不做",
    "范围外",
];
pub(crate) const BOUNDARIES: Names = &["boundar", "constraint", "边界", "约束"];
pub(crate) const CONTRACT: Names = &["contract", "契约"];
pub(crate) const LEFT_OUT: Names = &[
    "excluded",
    "omitted",
    "left out",
    "dropped",
    "not carried",
    "recorded exclusion",
    "exclusion reason",
    "排除",
    "未纳入",
];
pub(crate) const CONFIRMED_DESIGNS: Names = &["confirmed design", "已确认设计", "确认的设计"];
pub(crate) const HUMAN_DECISIONS: Names =
    &["human decisions", "human confirmation", "authoriz", "authoris", "人工决策", "人类决策", "人工确认", "授权"];
pub(crate) const SOURCES: Names = &["source", "来源"];
pub(crate) const OBJECTIVE: Names = &["objective", "目标与", "目标和", "目标及"];
pub(crate) const DESIGN: Names = &["design", "interface", "设计", "接口"];
pub(crate) const DEPENDENCIES: Names = &["dependenc", "依赖"];
pub(crate) const PLANNED_FILES: Names = &["files", "impact area", "文件", "影响范围", "影响区域"];
pub(crate) const SURVEY: Names = &["codebase findings", "codebase survey", "代码库"];
pub(crate) const REUSABLE: Names = &["reusable", "reuse", "复用"];
pub(crate) const DEVIATIONS: Names = &["deviation", "偏差", "偏离"];
pub(crate) const DEFERRED: Names = &["deferred", "follow up", "后续", "遗留"];
pub(crate) const FILES_CHANGED: Names = &["files changed", "changed files", "变更文件", "文件变更"];
pub(crate) const COMMANDS: Names = &["command", "命令"];
pub(crate) const MANUAL: Names = &["manual", "手动", "人工验证"];
pub(crate) const GAPS: Names = &[
    "gap",
    "not run",
    "limitation",
    "缺口",
    "未运行",
    "未覆盖",
    "未执行",
    "差距",
    "已知问题",
    "known issue",
    "局限",
    "限制",
];
pub(crate) const RESULT: Names = &["result", "status", "outcome", "结果", "状态"];
pub(crate) const PLACE: Names = &["implement", "location", "where", "实现", "位置"];
pub(crate) const CRITERION: Names = &["criteri", "quote", "verbatim", "text", "标准", "原文"];
pub(crate) const VERDICT: Names = &["verdict", "结论"];
pub(crate) const FINDINGS: Names = &["finding", "发现"];
pub(crate) const TITLE: Names = &["title", "标题"];
pub(crate) const SUMMARY: Names = &["summary", "overview", "摘要", "概要", "概述", "总结", "实现说明"];
pub(crate) const TEST_EVIDENCE: Names = &["test", "evidence", "测试", "证据"];
pub(crate) const CONTRIBUTIONS: Names = &["contribut", "贡献"];
pub(crate) const SCREENS: Names = &["screen", "pages", "页面", "界面", "屏幕"];
pub(crate) const COMPONENTS: Names = &["component", "组件"];
pub(crate) const VIEWPORTS: Names = &["viewport", "breakpoint", "responsive", "视口", "断点"];
pub(crate) const STATES: Names = &["state", "状态"];

pub(crate) fn is_called(heading: &str, names: Names) -> bool {
    let heading = heading.to_lowercase().replace(['-', '_', '‑'], " ").split_whitespace().collect::<Vec<_>>().join(" ");
    names.iter().any(|name| heading.contains(name))
}
