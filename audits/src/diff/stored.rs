//! The fields that a file stores or writes out: columns of models, schemas and migrations, and serialised fields.

use std::sync::LazyLock;

use auditscan_grammars::{Kind, Node, Role};
use regex::Regex;

use super::surface::{Addition, Opening};
use super::{Site, Version};

pub(super) fn fields(version: &Version) -> Vec<Addition> {
    // A rollback only restores what was stored before.
    if version.path.rsplit(['/', '.', '_']).take(2).eq(["sql", "down"]) {
        return Vec::new();
    }
    let mut fields: Vec<Addition> = version.nodes().filter_map(|node| declared(version, node)).collect();
    if version.model.is_some() || version.path.ends_with(".sql") || version.path.ends_with(".prisma") {
        fields.extend(columns(version));
    }
    fields
}

fn declared(version: &Version, node: Node) -> Option<Addition> {
    let stored = |owner: &str, name: &str| Some(Addition::new(Opening::StoredField, owner, name, version.site(node)));
    if node.is(Kind::Call) {
        let first = node.arguments().next()?;
        return match node.last_name() {
            "setItem" => stored(node.receiver()?.last_name(), first.constant_string()?),
            "Column" => {
                let migration = node.parent().filter(|it| matches!(it.last_name(), "add_column" | "create_table"))?;
                stored(migration.arguments().next()?.constant_string()?, first.constant_string()?)
            }
            _ => None,
        };
    }
    let class = Some(node).filter(|node| matches!(node.kind(), Kind::Member | Kind::Assign))?.class()?;
    let (owner, name) = (class.name()?, node.name()?);
    let marks = |node: Node| node.decorators().chain(node.children_as(Role::Base)).map(Node::text).collect::<String>();
    let (own, inherited) = (marks(node) + node.text(), marks(class));
    let has = |text: &str, words: &[&str]| words.iter().any(|word| text.contains(word));
    let is_column = has(&own, &["Column(", "mapped_column(", "= models.", "gorm:\"", "db:\"", "bson:\"", "@Prop("])
        || has(&inherited, &["FromRow", "DeriveEntityModel", "Queryable", "Insertable", "table=True"]);
    if is_column {
        return stored(owner, name);
    }
    let is_serialised = has(&own, &["json:\"", "yaml:\""])
        || has(&inherited, &["Serialize", "Deserialize", "BaseModel", "BaseSettings", "dataclass", "TypedDict"]);
    (is_serialised && node.child(Role::Type).is_some())
        .then(|| Addition::new(Opening::SerialisedField, owner, name, version.site(node)))
}

/// SQL, in its own file or in a string, and Prisma's models.
fn columns(version: &Version) -> Vec<Addition> {
    static TABLE: LazyLock<Regex> = LazyLock::new(|| {
        let sql = r#"(?i:(create|alter)\s+table\s+(?:if\s+(?:not\s+)?exists\s+|only\s+)?)["`]?([\w."]+?)["`]?[\s(]"#;
        Regex::new(&format!(r"(?m){sql}|^model\s+(\w+)\s*\{{")).expect("a valid pattern")
    });
    static ADDED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i)\badd\s+(?:column\s+)?(?:if\s+not\s+exists\s+)?["`]?(\w+)"#).expect("a valid pattern")
    });
    const CONSTRAINTS: [&str; 7] = ["primary", "foreign", "unique", "constraint", "check", "index", "key"];
    let text = &version.text;
    let mut columns = Vec::new();
    for table in TABLE.captures_iter(text) {
        let whole = table.get_match();
        let rest = &text[whole.end() - usize::from(whole.as_str().ends_with('('))..];
        let owner = table.get(2).or(table.get(3)).map_or("", |name| name.as_str()).replace('"', "");
        let names: Vec<String> = match table.get(1).map(|verb| verb.as_str().eq_ignore_ascii_case("alter")) {
            Some(true) => {
                let statement = rest.split([';', '\'']).next().unwrap_or_default().split("\")").next();
                ADDED.captures_iter(statement.unwrap_or_default()).map(|added| added[1].to_owned()).collect()
            }
            Some(false) => definitions(rest).iter().filter_map(|definition| first_word(definition)).collect(),
            None => rest.lines().take_while(|line| line.trim() != "}").filter_map(first_word).collect(),
        };
        let site = Site::at_line(&version.path, text[..whole.start()].matches('\n').count() as u32 + 1);
        let names = names.iter().filter(|name| !CONSTRAINTS.contains(&&*name.to_ascii_lowercase()));
        columns.extend(names.map(|name| Addition::new(Opening::StoredField, &owner, name, site.clone())));
    }
    columns
}

/// The comma-separated parts of the parenthesis that `text` starts with.
fn definitions(text: &str) -> Vec<String> {
    let Some(inside) = text.trim_start().strip_prefix('(') else { return Vec::new() };
    let (mut parts, mut part, mut depth) = (Vec::new(), String::new(), 0);
    for character in inside.lines().flat_map(|line| line.split("--").next().unwrap_or_default().chars().chain([' '])) {
        match character {
            ')' if depth == 0 => break,
            ',' if depth == 0 => parts.push(std::mem::take(&mut part)),
            _ => part.push(character),
        }
        depth += i32::from(character == '(') - i32::from(character == ')');
    }
    parts.push(part);
    parts
}

fn first_word(line: &str) -> Option<String> {
    let word =
        line.trim().trim_start_matches(['"', '`']).split(|it: char| !it.is_alphanumeric() && it != '_').next()?;
    (!word.is_empty()).then(|| word.to_owned())
}
