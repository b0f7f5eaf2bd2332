//! The raw snapshot of the issue: `issue.json` and `comments/`.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::document::Document;
use super::folder::Folder;
use crate::vapa::secrets::masked;

pub(crate) const FILE: &str = "issue.json";

pub(crate) struct Issue {
    pub(crate) number: Option<u64>,
    pub(crate) body: Document,
    /// Oldest first.
    pub(crate) comments: Vec<Document>,
    /// Its `status:` labels, without the prefix.
    pub(crate) statuses: Vec<String>,
    /// The numbers of its native sub-issues, when the snapshot asked for them.
    pub(crate) children: Option<Vec<String>>,
}

impl Issue {
    pub(crate) fn read(folder: &Folder) -> Result<Option<Self>> {
        let Some(text) = folder.text(FILE) else { return Ok(None) };
        let raw: Value = serde_json::from_str(text).context("it is not JSON")?;
        ensure!(raw["body"].is_string(), "it has no `body`");
        let list = |value: &Value| value.as_array().or(value["nodes"].as_array()).cloned();
        let body = |holder: &Value, path: &str| Some(Document::parse(path, &masked(holder["body"].as_str()?)));
        let path = folder.path_to(FILE);
        let inline = list(&raw["comments"]).unwrap_or_default();
        let mut comments: Vec<Document> =
            inline.iter().filter(|it| it["isMinimized"] != true).filter_map(|it| body(it, &path)).collect();
        for (name, file) in folder.below("comments") {
            let as_json = file.text.as_deref().and_then(|text| serde_json::from_str(text).ok());
            let comment =
                as_json.and_then(|json| body(&json, &folder.path_to(name))).unwrap_or_else(|| folder.page(name));
            if comment.exists()
                && !comments.iter().any(|known| known.exists() && comment.text.contains(known.text.trim()))
            {
                comments.push(comment);
            }
        }
        let status = |label: &Value| {
            let name = label["name"].as_str().or(label.as_str())?.to_lowercase();
            Some(name.strip_prefix("status")?.trim_start_matches([':', ' ']).trim().to_owned())
        };
        Ok(Some(Self {
            number: raw["number"].as_u64(),
            body: body(&raw, &path).unwrap_or_default(),
            comments,
            statuses: list(&raw["labels"]).unwrap_or_default().iter().filter_map(status).collect(),
            children: list(&raw["subIssues"]).map(|all| all.iter().map(|it| it["number"].to_string()).collect()),
        }))
    }

    pub(crate) fn pages(&self) -> impl Iterator<Item = &Document> {
        std::iter::once(&self.body).chain(&self.comments)
    }
}
